"""Hyphenated words, which DM keeps whole and which a UD tokeniser cuts at each hyphen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.formats.graph_words import empty_graph, graph_sentence, hyphenated_runs, word_spans
from twinarc.graph import GraphToken
from twinarc.tasks.base import Encoded

_HYPHENATED = re.compile(r"\w[-‐‑]\w")


def keeps_hyphens(sentences: Iterable[Sentence]) -> bool:
    """Whether a corpus has more hyphenated words whole than cut."""
    lead = 0
    for sentence in sentences:
        text, spans = word_spans(sentence)
        for run in hyphenated_runs(text, spans) if _HYPHENATED.search(text) else ():
            lead += -1 if len(run) > 1 else bool(_HYPHENATED.search(text, *spans[run[0]]))
    return lead > 0


def with_whole_words(encoded: Encoded) -> tuple[list[Sentence], Encoded]:
    """Stand-ins, encoded afresh, for the sentences that have a hyphenated word in parts."""
    given = encoded.batch.sentences()
    sentences = list(map(_rejoined, given))
    changed = [index for index, sentence in enumerate(sentences) if sentence is not given[index]]
    if not changed:
        return sentences, encoded
    fresh = encoded.encode(Batch.of([sentences[index] for index in changed]))
    vectors = np.split(encoded.vectors, encoded.batch.packing.node_offsets[1:-1])
    fresh_vectors = np.split(fresh.vectors, fresh.batch.packing.node_offsets[1:-1])
    for index, own in zip(changed, fresh_vectors, strict=True):
        vectors[index] = own
    return sentences, replace(encoded, batch=Batch.of(sentences), vectors=np.concatenate(vectors))


def _rejoined(sentence: Sentence) -> Sentence:
    if not any(hyphen in word.form for word in sentence.words for hyphen in "-‐‑"):
        return sentence
    graph, spans = empty_graph(sentence, "")
    runs = hyphenated_runs(graph.input, spans)
    if len(runs) == len(spans):
        return sentence
    tokens = graph.tokens or []
    whole = [
        tokens[run[0]] if len(run) == 1 else GraphToken((spans[run[0]][0], spans[run[-1]][1]))
        for run in runs
    ]
    return graph_sentence(graph, whole)
