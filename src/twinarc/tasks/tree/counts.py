"""Counts of what a treebank's trees do, from which follows what they never do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from twinarc.decode.crossing import crossed_words
from twinarc.document import Sentence
from twinarc.packing import Packing

Table: TypeAlias = dict[str, dict[str, int]]

_EXTERNAL_TAG = re.compile(r"(?<![^|])ExtPos=([^|]*)")


class TreeCounts(Struct, frozen=True):
    """How often a treebank has each relation in each setting.

    ``arcs`` counts relations by their dependent's tag, their head's and their direction, as in
    ``NOUN VERB <`` for a noun before its verb. ``chains`` counts them by their head's own relation,
    and ``siblings`` by each other relation under the same head. ``crossed`` counts, by tag, the
    words whose arc crosses another, and those whose arc does not. See also ``syntactic_tag``.
    """

    arcs: Table
    chains: Table
    siblings: Table
    crossed: Table

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> TreeCounts:
        counts: list[Counter[tuple[str, str]]] = [Counter() for _ in cls.__struct_fields__]
        arcs, chains, siblings, crossed = counts
        for sentence in sentences:
            words = sentence.words
            if not all(word.head is not None and word.deprel and word.upos for word in words):
                continue
            relations: dict[int | None, list[str]] = {}
            heads = np.array([word.head for word in words], np.int64)
            crossing = crossed_words(heads, Packing([len(words)])).tolist()
            for word, crosses in zip(words, crossing, strict=True):
                tag = str(syntactic_tag(word.upos, word.feats))
                crossed[tag, "yes" if crosses else "no"] += 1
                if (head := word.parent) and word.deprel:
                    head_tag = syntactic_tag(head.upos, head.feats)
                    arcs[f"{tag} {head_tag} {'<>'[word.id > head.id]}", word.deprel] += 1
                    chains[str(head.deprel), word.deprel] += 1
                    relations.setdefault(head.id, []).append(word.deprel)
            for own in relations.values():
                siblings.update(pair for a, b in combinations(own, 2) for pair in ((a, b), (b, a)))
        return cls(*map(_table, counts))


def syntactic_tag(upos: str | None, feats: str | None) -> str | None:
    """UPOS or, for the first word of a fixed expression such as "kind of", the whole one's."""
    whole = _EXTERNAL_TAG.search(feats or "")
    return whole[1] if whole else upos


def _table(counts: Counter[tuple[str, str]]) -> Table:
    table: Table = {}
    for (row, column), count in counts.items():
        table.setdefault(row, {})[column] = count
    return table
