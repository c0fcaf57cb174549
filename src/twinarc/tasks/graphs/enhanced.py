"""Enhanced Universal Dependencies, written to DEPS, as changes to the basic tree.

The graph decoder finds the edges that the tree lacks. A basic arc only has its label refined, or
is dropped, so DEPS agrees with HEAD and DEPREL, and is as accurate as they are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from twinarc.arrays import Array, Backend, Floats, Ints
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
    markers = Markers(sentence.words, arcs)
    return joined_arcs((w, head, markers.generalised(w, label)) for w, head, label in arcs)


def write_arcs(sentence: Sentence, predicted: Sequence[Arc]) -> None:
    arcs = sorted(parted_arcs(predicted))
    if any("[" in label for _, _, label in arcs):
        fill = Markers(sentence.words, arcs).filled
        arcs = sorted(
            {(w, head, fill(w, label) if "[" in label else label) for w, head, label in arcs}
        )
    cells = [""] * (len(sentence.words) + 1)
    for dependent, head, label in arcs:
        cells[dependent] += f"|{head}:{label}"
    for word, cell in zip(sentence.words, cells[1:], strict=True):
        word.deps = cell[1:]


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
    return kept + [
        (word, head, sentence.words[word - 1].deprel or "dep")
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
        allowed = [np.isin(self.relations, own) for own in rivals]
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
        edge_network, label_network = network_names(ENHANCED)
        found: list[list[Arc]] = [[] for _ in encoded.sentences]
        asked: list[tuple[list[Arc], int, int, int]] = []  # where it goes, word, head, choice
        roles: dict[str, list[Array]] = {"as_dependent": [], "as_head": []}
        choices, settled = self._choices, self._settled
        for batch, scored in scored_batches(encoded, backend, edge_network):
            places: list[int] = []
            for row, word, head, deprel in _edges([encoded.sentences[i] for i in batch], scored):
                if head and deprel in choices:
                    places += row, word, head
                    asked.append((found[batch[row]], word, head, choices[deprel]))
                else:
                    found[batch[row]].append((word, head, settled.get(deprel) or deprel or ROOT))
            rows, words, heads = np.array(places, dtype=np.int64).reshape(-1, 3).T
            roles["as_dependent"].append(scored["as_dependent"][rows, words])
            roles["as_head"].append(scored["as_head"][rows, heads])

        if asked:
            scores = label_scores(backend, label_network, *map(np.concatenate, roles.values()))
            barred = self._barred[[edge[3] for edge in asked]]
            best = (check_label_count(scores, self.relations) + barred).argmax(axis=1).tolist()
            for (arcs, word, head, _), number in zip(asked, best, strict=True):
                arcs.append((word, head, self.relations[number]))
        for sentence, arcs in zip(encoded.sentences, found, strict=True):
            write_arcs(sentence, connected(sentence, self._with_antecedents(sentence, arcs)))

    def _with_antecedents(self, sentence: Sentence, arcs: list[Arc]) -> list[Arc]:
        """Where a relative pronoun has become ``ref``, its antecedent takes its role."""
        for pronoun, antecedent, _ in [arc for arc in arcs if arc[2] == _REFERENT]:
            word = sentence.words[pronoun - 1]
            head, deprel = word.head or 0, word.deprel or ROOT
            roles = {arc[1] for arc in arcs if arc[0] == antecedent and arc[2] != DROPPED}
            if (pronoun, head, DROPPED) in arcs and head not in (0, antecedent, *roles):
                labels = (own for own in self.refinements.get(deprel, ()) if own != DROPPED)
                arcs.append((antecedent, head, next(labels, deprel)))
        return arcs

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deps": self.relations[1:]}

    def metrics(self) -> Sequence[str]:
        return ["ELAS"]


def _edges(
    sentences: Sequence[Sentence], scored: Mapping[str, Array]
) -> Iterator[tuple[int, int, int, str | None]]:
    """Sentence, word, head and DEPREL: the basic arcs, then with ``None`` the edges to add."""
    added = (scored["arcs"] > 0) & ~np.eye(scored["arcs"].shape[1], dtype=bool)
    added[:, 0] = False
    for row, sentence in enumerate(sentences):
        for word in sentence.words:
            yield row, word.id, word.head or 0, word.deprel
    for row, dependent, head in np.argwhere(added).tolist():
        if head != sentences[row].words[dependent - 1].head:
            yield row, dependent, head, None
