"""``doc.ents``: twinarc's entities, beside those of the pipeline's other components."""

from spacy.language import Language
from spacy.tokens import Doc, Span

from twinarc.document import Document
from twinarc.integrations.spacy.words import word_tokens

_RECOGNISERS = ("ner", "beam_ner")
_MISSING, _OUTSIDE = 0, 2  # values of ``ent_iob``


def leaves_entities_to_others(nlp: Language, component: object) -> bool:
    """Whether the pipeline has spaCy's recogniser, or sets entities after this component.

    The first has types of its own. A later one would have to give way to what it finds there.
    """
    is_later = False
    for name, other in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        sets_entities = "doc.ents" in meta.assigns and not isinstance(other, type(component))
        if meta.factory in _RECOGNISERS or (is_later and sets_entities):
            return True
        is_later = is_later or other is component
    return False


def add_entities(doc: Doc, sentences: list[Span], parsed: Document) -> None:
    """Add the entities that overlap none of the ``Doc``'s own, and mark the rest as outside."""
    found, outside = [], []
    worded = (span for span in sentences if word_tokens(span))
    for span, sentence in zip(worded, parsed.sentences, strict=True):
        if not sentence.entities_sought:  # as where it went to a pack that has no entities
            continue
        places, taken = [token.i for token in word_tokens(span)], set[int]()
        for entity in sentence.entities:
            start, stop = places[entity.words[0].id - 1], places[entity.words[-1].id - 1] + 1
            if all(token.ent_iob in (_MISSING, _OUTSIDE) for token in doc[start:stop]):
                found.append(Span(doc, start, stop, entity.label))
                taken.update(range(start, stop))
        outside += [doc[t.i : t.i + 1] for t in span if t.ent_iob == _MISSING and t.i not in taken]
    if found or outside:
        doc.set_ents(found, outside=outside, default="unmodified")
