"""Print a treebank with the entities that Universal NER marks in the same sentences.

The two may cut a word differently, so entities are placed by their characters.
"""

import argparse
import sys
from itertools import accumulate

import twinarc
from twinarc.entities import EntitySpan, entity_spans, set_entity_spans


def word_starts(sentence: twinarc.Sentence) -> list[int]:
    return list(accumulate((len(word.form) for word in sentence.words), initial=0))


def copy_entities(marked: twinarc.Sentence, sentence: twinarc.Sentence) -> None:
    theirs, ours = word_starts(marked), word_starts(sentence)
    spans = [
        EntitySpan(ours.index(theirs[start]), ours.index(theirs[stop]), label)
        for start, stop, label in entity_spans(marked.tokens)
        if theirs[start] in ours and theirs[stop] in ours
    ]
    set_entity_spans(sentence.tokens, spans)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("entities")
    options = parser.parse_args()
    by_id = {each.comment("sent_id"): each for each in twinarc.read(options.entities).sentences}
    for sentence in twinarc.read(options.treebank).sentences:
        copy_entities(by_id[sentence.comment("sent_id")], sentence)
        sys.stdout.buffer.write(sentence.to_conllu().encode())
