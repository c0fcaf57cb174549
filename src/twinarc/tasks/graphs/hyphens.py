"""Hyphenated words, which DM keeps whole and which a UD tokeniser cuts at each hyphen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from twinarc.arrays import ranges
from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.formats.graph_words import empty_graph, graph_sentence, hyphenated_runs, word_spans
from twinarc.graph import GraphToken
from twinarc.tasks.base import Encoded

_HYPHEN = re.compile("[-‐‑]")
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
    hyphens = encoded.batch["form"].where(_HYPHEN.search)
    sentences, changed = list(given), []
    for index in np.flatnonzero(encoded.batch.packing.any_word(hyphens)).tolist():
        sentences[index] = _rejoined(given[index])
        if sentences[index] is not given[index]:
            changed.append(index)
    if not changed:
        return sentences, encoded
    fresh = encoded.encode(Batch.of([sentences[index] for index in changed]))
    order = np.arange(len(given))
    order[changed] = len(given) + np.arange(len(changed))
    both = Batch.join([encoded.batch, fresh.batch])
    nodes = ranges(both.packing.node_offsets[order], both.packing.sizes[order] + 1)
    is_fresh = nodes >= len(encoded.vectors)
    vectors = encoded.vectors.take(nodes, axis=0, mode="clip")
    vectors[is_fresh] = fresh.vectors
    return sentences, replace(encoded, batch=both.take(order), vectors=vectors)


def _rejoined(sentence: Sentence) -> Sentence:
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
