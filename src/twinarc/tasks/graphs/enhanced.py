"""Enhanced Universal Dependencies, written to DEPS, as changes to the basic tree.

The graph decoder finds the edges that the tree lacks. A basic arc only has its label refined, or
is dropped, so DEPS agrees with HEAD and DEPREL, and is as accurate as they are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, repeat

import numpy as np

from twinarc.arrays import Array, Backend, Bools, Floats, Ints
from twinarc.columns import column, fill, word_count
from twinarc.document import Sentence
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    TaskData,
    check_label_count,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.edges import (
    ROOT,
    Arc,
    edge_targets,
    joined_arcs,
    label_scores,
    network_names,
    parted_arcs,
    scored_batches,
)
from twinarc.tasks.graphs.enhanced_labels import Markers

ENHANCED = "enhanced"
_REFERENT = "ref"
DROPPED = "_"  # the label of a basic arc that the graph leaves out, such as a relative pronoun's


def gold_arcs(sentence: Sentence) -> list[Arc]:
    """Empty nodes are too rare to learn, so their dependents get the basic arc instead."""
    arcs = []
    for word in sentence.words:
        for head, label in word.enhanced:
            if isinstance(head, int):
                arcs.append((word.id, head, label))
            elif word.head is not None and word.deprel:
                arcs.append((word.id, word.head, word.deprel))
    markers = Markers(sentence, arcs)
    return joined_arcs((w, head, markers.generalised(w, label)) for w, head, label in arcs)


def write_arcs(sentence: Sentence, arcs: Sequence[Arc]) -> None:
    """Fill DEPS with any edges, whose labels may be joined or have placeholders."""
    labels = "".join([label for _, _, label in arcs])
    arcs = parted_arcs(arcs) if "|" in labels else arcs
    if "[" in labels:
        filled = Markers(sentence, arcs).filled
        arcs = [(*arc[:2], filled(arc[0], arc[2])) if "[" in arc[2] else arc for arc in arcs]
    cells = [""] * word_count(sentence)
    for word, head, label in sorted(dict.fromkeys(arcs)):  # nearly in order, so this is quick
        before = cells[word - 1]
        cells[word - 1] = f"{before}|{head}:{label}" if before else f"{head}:{label}"
    fill(sentence, "deps", cells)


def _write_tree(sentence: Sentence, heads: list[int], labels: list[str]) -> None:
    """``write_arcs`` for the usual graph, which has one edge for each word."""
    if places := [place for place, label in enumerate(labels) if "[" in label]:
        filled = Markers(sentence, zip(count(1), heads, labels)).filled
        for place in places:
            labels[place] = filled(place + 1, labels[place])
    fill(sentence, "deps", [f"{head}:{label}" for head, label in zip(heads, labels, strict=True)])


def _split(sentence: Sentence) -> tuple[list[str | None], list[Arc]]:
    """The label of each word's basic arc, if it is annotated, and the other edges."""
    labels = {(word, head): label for word, head, label in gold_arcs(sentence)}
    basic = [
        labels.pop((word.id, word.head), DROPPED) if word.deps and word.head is not None else None
        for word in sentence.words
    ]
    return basic, [(*pair, label) for pair, label in labels.items()]


def connected(sentence: Sentence, arcs: Sequence[Arc]) -> list[Arc]:
    """Without the dropped arcs, but for those of words that the root would not reach."""
    kept = [arc for arc in arcs if arc[2] != DROPPED]
    if len(kept) == len(arcs):
        return kept
    reached, before = {0}, 0
    while len(reached) > before:
        before = len(reached)
        reached |= {word for word, head, _ in kept if head in reached}
    deprels = column(sentence, "deprel")
    return kept + [
        (word, head, deprels[word - 1] or "dep")
        for word, head, label in arcs
        if label == DROPPED and word not in reached
    ]


class EnhancedTask(BaseTask, frozen=True, dict=True, tag="enhanced"):
    """Enhanced dependencies. ``refinements`` has what each DEPREL was seen to become.

    ``relations[0]`` is ``DROPPED``.
    """

    head = "graph_heads.EnhancedHead"
    cells = ("deps",)
    relations: tuple[str, ...]
    refinements: dict[str, tuple[str, ...]]

    @classmethod
    def learn(cls, data: TaskData) -> EnhancedTask | None:
        if "tree" not in data.tasks:
            return None
        seen: dict[str, list[str]] = defaultdict(list)
        added: list[str] = []
        for sentence in data.sentences:
            basic, others = _split(sentence)
            added += [label for _, _, label in others]
            for word, label in zip(sentence.words, basic, strict=True):
                if label and word.deprel:
                    seen[word.deprel].append(label)
        labels = inventory([*added, *(label for each in seen.values() for label in each)])
        if not (labels := tuple(label for label in labels if label != DROPPED)) or not seen:
            return None
        return cls((DROPPED, *labels), {deprel: inventory(each) for deprel, each in seen.items()})

    def requires(self) -> tuple[str, ...]:
        return ("tree",)

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered(self.relations)

    @cached_property
    def _names(self) -> Array:
        return np.array(self.relations, object)

    @cached_property
    def _settled(self) -> dict[str | None, str]:
        return {deprel: own[0] for deprel, own in self.refinements.items()}

    @cached_property
    def _choices(self) -> dict[str | None, int]:
        """The row of ``_barred`` for a DEPREL that has several labels, or ``None``, a new edge."""
        several = (deprel for deprel, own in self.refinements.items() if len(own) > 1)
        return numbered([None, *several])

    @cached_property
    def _barred(self) -> Floats:
        """``[choice, label]``: 0 for the labels that compete, and -inf for the rest."""
        added = [label for label in self.relations[1:] if label != ROOT] or self.relations[1:]
        rivals = [self.refinements[deprel] if deprel else added for deprel in self._choices]
        allowed = [[label in own for label in self.relations] for own in map(set, rivals)]
        return np.where(allowed, 0, -np.inf).astype(np.float32)

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        words, (basic, others) = sentence.words, _split(sentence)
        edges = edge_targets(others, len(words), self._numbers, root=True, loops=False)
        edges[[word.id for word, label in zip(words, basic, strict=True) if not label]] = NO_TARGET
        labels = (
            self._numbers.get(label, NO_TARGET) if word.deprel in self._choices else NO_TARGET
            for word, label in zip(words, basic, strict=True)
        )
        heads = node_targets(word.head or 0 for word in words)
        return {"edges": edges, "heads": heads, "relations": node_targets(labels)}

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        """Write DEPS for each sentence's tree, and for each of its k best."""
        given = [
            [w.deps if encoded.options.keep else None for w in s.words]
            for s in encoded.sentences
            if s.trees
        ]
        self._annotate_trees(encoded, backend)
        ranked = [index for index, sentence in enumerate(encoded.sentences) if sentence.trees]
        for index, kept in zip(ranked, given, strict=True):
            sentence, start = encoded.sentences[index], encoded.root_rows[index]
            copies = [sentence, *sentence.alternatives()[1:]]
            if copies[1:]:
                vectors = encoded.vectors[start : start + len(sentence.words) + 1]
                repeated = np.tile(vectors, (len(copies) - 1, 1))
                self._annotate_trees(Encoded(copies[1:], repeated, encoded.batch_size), backend)
            for word, deps in zip(sentence.words, kept, strict=True):
                word.deps = deps or word.deps
            sentence.trees = tuple(
                replace(tree, deps=tuple(word.deps for word in copy.words))
                for tree, copy in zip(sentence.trees, copies, strict=True)
            )

    def _annotate_trees(self, encoded: Encoded, backend: Backend) -> None:
        heads, labels, added = self._edges(encoded, backend)
        roots = encoded.root_rows.tolist()
        for sentence, root, size in zip(encoded.sentences, roots, encoded.sizes, strict=True):
            own = slice(root + 1, root + 1 + size)
            if not (root in added or DROPPED in labels[own] or "|" in "".join(labels[own])):
                _write_tree(sentence, heads[own], labels[own])
                continue
            arcs = [*zip(count(1), heads[own], labels[own]), *added.get(root, ())]
            if DROPPED in labels[own]:
                arcs = connected(sentence, self._with_antecedents(sentence, arcs))
            write_arcs(sentence, arcs)

    def _edges(
        self, encoded: Encoded, backend: Backend
    ) -> tuple[list[int], list[str], dict[int, list[Arc]]]:
        """Each node's basic head and its label, and by a root's row the edges to add."""
        deprels, rows, nodes = encoded.column("deprel"), encoded.word_rows, len(encoded.vectors)
        heads, choices, labels = np.zeros(nodes, int), np.full(nodes, -1), np.empty(nodes, object)
        heads[rows] = [head or 0 for head in encoded.column("head")]
        choices[rows] = list(map(self._choices.get, deprels, repeat(-1)))
        settled = {deprel: self._settled.get(deprel) or deprel or ROOT for deprel in set(deprels)}
        labels[rows] = list(map(settled.get, deprels))
        unsettled = (choices >= 0) & (heads > 0)
        (root, word, head), (as_dependent, as_head) = _to_label(encoded, backend, heads, unsettled)
        added: dict[int, list[Arc]] = defaultdict(list)
        if len(root):
            node = root + word
            basic = head == heads[node]
            network = network_names(ENHANCED)[1]
            scores = label_scores(backend, network, as_dependent, as_head, encoded.batch_size)
            barred = self._barred[np.where(basic, choices[node], self._choices[None])]
            best = self._names[(check_label_count(scores, self.relations) + barred).argmax(axis=1)]
            labels[node[basic]] = best[basic]
            others = (own[~basic].tolist() for own in (root, word, head, best))
            for row, dependent, governor, label in zip(*others, strict=True):
                added[row].append((dependent, governor, label if governor else ROOT))
        return heads.tolist(), labels.tolist(), added

    def _with_antecedents(self, sentence: Sentence, arcs: list[Arc]) -> list[Arc]:
        """Where a relative pronoun has become ``ref``, its antecedent takes its role."""
        for pronoun, antecedent, _ in [arc for arc in arcs if arc[2] == _REFERENT]:
            head = column(sentence, "head")[pronoun - 1] or 0
            deprel = column(sentence, "deprel")[pronoun - 1] or ROOT
            roles = {arc[1] for arc in arcs if arc[0] == antecedent and arc[2] != DROPPED}
            if (pronoun, head, DROPPED) in arcs and head not in (0, antecedent, *roles):
                labels = (own for own in self.refinements.get(deprel, ()) if own != DROPPED)
                arcs.append((antecedent, head, next(labels, deprel)))
        return arcs

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deps": self.relations[1:]}

    def metrics(self) -> Sequence[str]:
        return ["ELAS"]


def _to_label(
    encoded: Encoded, backend: Backend, heads: Ints, unsettled: Bools
) -> tuple[Sequence[Ints], Sequence[Floats]]:
    """The basic arcs of the ``unsettled`` nodes, and the edges that the network adds.

    Returns each one's root row, dependent and head, and then the vectors of those two.
    """
    found = []
    for batch, scored in scored_batches(encoded, backend, network_names(ENHANCED)[0]):
        roots, edges = encoded.root_rows[batch], scored["arcs"] > 0
        ids = np.arange(edges.shape[1])
        rows = roots[:, None] + ids
        edges[:, 0] = edges[:, ids, ids] = False
        edges[np.arange(len(batch))[:, None], ids, heads[rows]] = unsettled[rows]
        which, word, head = edges.nonzero()
        roles = scored["as_dependent"][which, word], scored["as_head"][which, head]
        found.append((roots[which], word, head, *roles))
    columns = [np.concatenate(own) for own in zip(*found, strict=True)]
    return columns[:3], columns[3:]
