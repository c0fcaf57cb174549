"""Decoding a tree that does nothing which its treebank never does.

A pairing is ruled out if it never occurs, although chance alone would have given it several times.
So a small treebank rules out little, and a large one that a verb has two objects, that a noun is
an ``advmod``, or that an auxiliary has a subject.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.batch import Batch, Column
from twinarc.decode.crossing import crossed_words, projective_heads
from twinarc.packing import Packing
from twinarc.tasks.base import numbered
from twinarc.tasks.tree.counts import Table, TreeCounts, syntactic_tag

_EXPECTED = 4  # the count by chance from which a count of 0 rules a pairing out
_PUNCTUATION, _HARDLY_EVER, _HEADS_TRIED = "PUNCT", 0.02, 30
_OTHER = "X"  # the tag that says nothing, so it rules nothing out
_RULED_OUT = 100.0  # what breaking a constraint costs, in log odds
_STEERING = 2.5  # the weight of the treebank's counts around a corrected tag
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

    def tags(self, batch: Batch) -> Ints:
        """Each node's tag."""
        tags = Column.derive(self._tag_number, batch["upos"], batch["feats"])
        return batch.packing.with_roots(tags.array(int), self._numbers[None])

    def uncross(self, arcs: Floats, heads: Ints, tags: Ints, packing: Packing) -> None:
        """Move punctuation that crosses an arc, unless the treebank's own often does.

        The likelier heads that will not do are forbidden in ``arcs``, so the new tree is the best.
        """
        if not self._uncrosses:
            return
        is_mark = tags == self._numbers[_PUNCTUATION]
        for index in (crossed_words(heads, packing) & is_mark[packing.word_rows]).nonzero()[0]:
            sentence, word = packing.owners[index], int(packing.ids[index])
            own, scores = heads[packing.slices[sentence]], packing.matrix(arcs, sentence)[word]
            if word in own or not heads[index]:
                continue
            ranked, marks = np.argsort(-scores)[:_HEADS_TRIED], is_mark[packing.root_rows[index] :]
            allowed = [h for h in ranked.tolist() if h and not marks[h] and scores[h] > -np.inf]
            if (head := next(projective_heads(own, word, allowed), None)) is not None:
                scores[scores > scores[head]], heads[index] = -np.inf, head

    def relations(
        self, labels: Floats, heads: Ints, trees: Packing, tags: Ints, retagged: Bools | None
    ) -> Ints:
        """The best relation for each word of some trees, from the scores ``[word, relation]``.

        ``tags`` and ``retagged`` are by node. The network never sees tags, so around one that the
        user corrected, the treebank's counts have a say.
        """
        words, governors = trees.word_rows, trees.root_rows + heads
        side = (words > governors).astype(int)
        scores = labels - _RULED_OUT * self._barred[tags[words], side]
        if retagged is not None:
            steered = (retagged[words] | retagged[governors])[:, None]
            scores += _STEERING * steered * self._label_odds[tags[words], tags[governors], side]
        relations: Ints = scores.argmax(axis=1)
        clashes = self._clashes(np.where(heads > 0, trees.firsts + heads, 0), relations)
        for tree in set(trees.owners[clashes].tolist()):
            own = trees.slices[tree]
            self._relabel(heads[own], relations[own], scores[own])
        return relations

    def _clashes(self, heads: Ints, relations: Ints) -> Bools:
        """Whether each word's relation clashes with its head's or a sibling's.

        ``heads`` counts from 1 through all the words, and is 0 for a root.
        """
        clashes: Bools = self._chains[relations[heads - 1], relations] & (heads > 0)
        order = heads.argsort(kind="stable")[np.count_nonzero(heads == 0) :]
        grouped, places = np.concatenate((heads[order], [-1])), np.arange(len(order))
        for distance in count(1):
            places = places[grouped[places] == grouped[places + distance]]
            if not len(places):
                break
            word, other = order[places], order[places + distance]
            ours, theirs = relations[word], relations[other]
            clashes[word[self._siblings[ours, theirs]]] = True
            clashes[other[self._siblings[theirs, ours]]] = True
        return clashes

    def _relabel(self, heads: Ints, relations: Ints, scores: Floats) -> None:
        """End one tree's clashes in place, each time by the change that costs least."""
        places = np.arange(len(heads))
        for _ in range(min(len(heads), 20)):
            clashing = np.flatnonzero(self._clashes(heads, relations))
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
        for name, times in table.get(row or "", {}).items():
            if name in numbers:
                own[numbers[name]] = times
    return counts


def _never(counts: Floats) -> Bools:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(1, counts.sum())
    return np.asarray((counts == 0) & (expected >= _EXPECTED))
