"""Sentences with entities, and the toy treebank with some."""

from twinarc import Document
from twinarc.entities import EntitySpan, set_entity_spans

from support import sentences_of, toy


def marked(*rows):
    """A sentence from each row's id, form and MISC."""
    lines = [f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for id, form, misc in map(str.split, rows)]
    return sentences_of("".join(lines) + "\n")[0]


def found(holder):
    return [(entity.text, entity.label) for entity in holder.entities]


def toy_entities(count, seed, *, name="LOC", farmer="PER"):
    """A name is an entity, and so is a farmer, with the word before if that is "The"."""
    document = Document(sentences_of(toy.treebank(count, seed)))
    for sentence in document:
        spans = [EntitySpan(w.id - 1, w.id, name) for w in sentence if w.upos == "PROPN"]
        for word in (word for word in sentence if word.lemma == "farmer"):
            start = 0 if sentence[word.id - 2].form == "The" else word.id - 1
            spans.append(EntitySpan(start, word.id, farmer))
        set_entity_spans(sentence.tokens, spans)
    return document
