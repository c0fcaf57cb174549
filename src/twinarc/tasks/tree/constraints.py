"""Decoding a tree that does nothing which its treebank never does.

A pairing is ruled out if it never occurs, although chance alone would have given it several times.
So a small treebank rules out little, and a large one that a verb has two objects, that a noun is
an ``advmod``, or that an auxiliary has a subject.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.columns import column
from twinarc.decode.crossing import crossed_words, projective_heads
from twinarc.document import Sentence
from twinarc.tasks.base import numbered
from twinarc.tasks.tree.counts import Table, TreeCounts, syntactic_tag

_EXPECTED = 4  # the count by chance from which a count of 0 rules a pairing out
_PUNCTUATION, _HARDLY_EVER, _HEADS_TRIED = "PUNCT", 0.02, 30
_OTHER = "X"  # the tag that says nothing, so it rules nothing out
_RULED_OUT = 100.0  # what breaking a constraint costs, in log odds
_STEERING = 2.5  # the weight of the treebank's counts around a corrected tag
_PAIRS_AT_ONCE = 1 << 20
_CACHED_TAGS = 1 << 12


class Constraints:
    """The constraints as arrays. A tag that the treebank lacks has the last number, and none."""

    def __init__(self, counts: TreeCounts, relations: Sequence[str]) -> None:
        tags = [*(tag for tag in counts.crossed if tag != _OTHER), None]
        self._numbers = numbers = numbered(tags)
        self._tag_number = lru_cache(_CACHED_TAGS)(
            lambda upos, feats: numbers.get(syntactic_tag(upos, feats), numbers[None])
        )
        keys = [f"{word} {head} {side}" for word in tags for head in tags for side in "<>"]
        arcs = _counted(counts.arcs, keys, relations).reshape(len(tags), len(tags), 2, -1)
        # ``[tag, side, relation]``
        self._barred = _never(arcs.sum(axis=(1, 2)))[:, None] | _never(arcs.sum(axis=(0, 1)))
        self._chains = _never(_counted(counts.chains, relations, relations))
        self._siblings = _never(_counted(counts.siblings, relations, relations))
        smoothed = arcs + 0.1
        self._label_odds = np.log(smoothed / smoothed.sum(axis=3, keepdims=True))
        crossed = counts.crossed.get(_PUNCTUATION, {})
        self._uncrosses = crossed.get("yes", 0) < _HARDLY_EVER * crossed.get("no", 0)

    def tags(self, sentences: Sequence[Sentence]) -> Ints:
        """``[sentence, node]``, for sentences of one length."""
        root, number = [self._numbers[None]], self._tag_number
        return np.array(
            [[*root, *map(number, column(s, "upos"), column(s, "feats"))] for s in sentences]
        )

    def uncross(self, arcs: Floats, heads: Ints, tags: Ints) -> None:
        """Move punctuation that crosses an arc, unless the treebank's own often does.

        The likelier heads that will not do are forbidden in ``arcs``, so the new tree is the best.
        """
        if not self._uncrosses:
            return
        marks = tags == self._numbers[_PUNCTUATION]
        for index, place in zip(*(crossed_words(heads) & marks[:, 1:]).nonzero(), strict=True):
            own, word, scores = heads[index], place + 1, arcs[index, place + 1]
            if word in own or not own[place]:
                continue
            ranked = np.argsort(-scores)[:_HEADS_TRIED].tolist()
            allowed = [h for h in ranked if h and not marks[index, h] and scores[h] > -np.inf]
            if (head := next(projective_heads(own, word, allowed), None)) is not None:
                scores[scores > scores[head]], own[place] = -np.inf, head

    def relations(
        self, labels: Floats, rows: Ints, heads: Ints, tags: Ints, retagged: Bools | None
    ) -> Ints:
        """``[tree, word]``: the best relations, from scores that ``rows`` finds in ``labels``.

        ``tags`` and ``retagged`` are ``[tree, node]``. The network never sees tags, so around one
        that the user corrected, the treebank's counts have a say.
        """
        trees, words = np.arange(len(heads))[:, None], np.arange(1, heads.shape[1] + 1)
        firsts = np.empty(len(labels), int)  # for each row, a word that has its arc
        firsts[rows.ravel()] = np.arange(rows.size)
        tag, head_tag, side = (
            array.ravel()[firsts] for array in (tags[:, 1:], tags[trees, heads], words > heads)
        )
        scores = labels - _RULED_OUT * self._barred[tag, side.astype(int)]
        if retagged is not None:
            steered = (retagged[:, 1:] | retagged[trees, heads]).ravel()[firsts, None]
            scores += _STEERING * steered * self._label_odds[tag, head_tag, side.astype(int)]
        relations: Ints = scores.argmax(axis=1)[rows]
        step = max(1, _PAIRS_AT_ONCE // heads.shape[1] ** 2)
        for start in range(0, len(heads), step):
            run = slice(start, start + step)
            for tree in start + np.flatnonzero(self._clashes(heads[run], relations[run]).any(1)):
                self._relabel(heads[tree], relations[tree], scores[rows[tree]])
        return relations

    def _clashes(self, heads: Ints, relations: Ints) -> Bools:
        """``[tree, word]``: whether its relation clashes with its head's or a sibling's."""
        above = relations[np.arange(len(heads))[:, None], heads - 1]
        clashes: Bools = self._chains[above, relations] & (heads > 0)
        tree, word, other = np.nonzero(heads[:, :, None] == heads[:, None, :])
        bad = self._siblings[relations[tree, word], relations[tree, other]] & (word != other)
        clashes[tree[bad], word[bad]] = True
        return clashes

    def _relabel(self, heads: Ints, relations: Ints, scores: Floats) -> None:
        """End one tree's clashes in place, each time by the change that costs least."""
        places = np.arange(len(heads))
        for _ in range(min(len(heads), 20)):
            clashing = np.flatnonzero(self._clashes(heads[None], relations[None])[0])
            changes = [(_RULED_OUT / 2, 0, relations[0])]
            for place in {*clashing.tolist(), *(heads[clashing] - 1).tolist()}:
                siblings = relations[(heads == heads[place]) & (places != place)]
                barred = self._siblings[siblings].any(axis=0)
                barred |= self._chains[:, relations[heads == place + 1]].any(axis=1)
                barred |= self._chains[relations[heads[place] - 1]] & (heads[place] > 0)
                if barred[relations[place]]:
                    left = np.where(barred, -np.inf, scores[place])
                    changes.append(
                        (scores[place, relations[place]] - left.max(), place, left.argmax())
                    )
            _, place, relation = min(changes)
            if relations[place] == relation:
                return
            relations[place] = relation


def _counted(table: Table, rows: Sequence[str | None], columns: Sequence[str]) -> Floats:
    counts, numbers = np.zeros((len(rows), len(columns))), numbered(columns)
    for own, row in zip(counts, rows, strict=True):
        for name, count in table.get(row or "", {}).items():
            if name in numbers:
                own[numbers[name]] = count
    return counts


def _never(counts: Floats) -> Bools:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(1, counts.sum())
    return np.asarray((counts == 0) & (expected >= _EXPECTED))
