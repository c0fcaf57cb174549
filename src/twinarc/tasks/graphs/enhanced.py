"""Enhanced Universal Dependencies, written to DEPS, as changes to the basic tree.

The graph decoder finds the edges that the tree lacks. A basic arc only has its label refined, or
is dropped, so DEPS agrees with HEAD and DEPREL, and is as accurate as they are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from twinarc.arrays import Backend, Floats, Ints
from twinarc.batch import Batch, Column
from twinarc.document import Sentence
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    TaskData,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.edges import (
    ROOT,
    Arc,
    EdgeScores,
    edge_targets,
    joined_arcs,
    network_names,
    parted_arcs,
)
from twinarc.tasks.graphs.enhanced_labels import Markers, leads_to_marker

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
    words = sentence.words
    markers = Markers([word.form for word in words], [word.lemma for word in words], arcs)
    return joined_arcs((w, head, markers.generalised(w, label)) for w, head, label in arcs)


def deps_column(batch: Batch, arcs: Sequence[Arc], plain: Column | None = None) -> Column:
    """DEPS for any edges, whose labels may be joined or have placeholders.

    The edges count from 1 through all the batch's words, and a root is 0. A word whose only edge
    is its basic arc, with a label that is neither, may have that label in ``plain`` instead.
    """
    plain = plain or Column(np.zeros(batch.packing.words, np.int64), (None,))
    heads, firsts = np.maximum(batch.heads(), 0), batch.packing.firsts
    arcs = parted_arcs(arcs)
    if any("[" in label for _, _, label in arcs):
        leads = _basic_arcs(plain.where(leads_to_marker).nonzero()[0], heads, firsts, plain)
        filled = Markers(batch["form"].values(), batch["lemma"].values(), [*arcs, *leads]).filled
        arcs = [(*arc[:2], filled(arc[0], arc[2])) if "[" in arc[2] else arc for arc in arcs]
    cells: dict[int, str] = {}
    for word, head, label in sorted(set(arcs)):
        edge = f"{head and head - firsts.item(word - 1)}:{label}"
        cells[word - 1] = f"{cells[word - 1]}|{edge}" if word - 1 in cells else edge
    column = Column.derive(_plain_cell, Column.of_heads(heads), plain)
    if cells:
        column.numbers[list(cells)] = len(column.labels) + np.arange(len(cells))
    return Column(column.numbers, [*column.labels, *cells.values()])


def _plain_cell(head: int, label: str | None) -> str:
    return f"{head}:{label}" if label else ""


def _needs_work(label: str) -> bool:
    return "[" in label or "|" in label


def _basic_arcs(words: Ints, heads: Ints, firsts: Ints, labels: Column) -> list[Arc]:
    governors = _through_batch(heads[words], firsts[words])
    return list(zip((words + 1).tolist(), governors, labels[words].values(), strict=True))


def _split(sentence: Sentence) -> tuple[list[str | None], list[Arc]]:
    """The label of each word's basic arc, if it is annotated, and the other edges."""
    labels = {(word, head): label for word, head, label in gold_arcs(sentence)}
    basic = [
        labels.pop((word.id, word.head), DROPPED) if word.deps and word.head is not None else None
        for word in sentence.words
    ]
    return basic, [(*pair, label) for pair, label in labels.items()]


def connected(arcs: Sequence[Arc], deprels: Sequence[str | None]) -> list[Arc]:
    """Without the dropped arcs, but for those of words that the root would not reach."""
    kept = [arc for arc in arcs if arc[2] != DROPPED]
    reached, before = {0}, 0
    while len(reached) > before:
        before = len(reached)
        reached |= {word for word, head, _ in kept if head in reached}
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

    def scores(self, encoded: Encoded, backend: Backend) -> EdgeScores:
        return EdgeScores.of(encoded, backend, network_names(ENHANCED), self.relations)

    def decode(self, scores: EdgeScores, batch: Batch, options: Options = PLAIN) -> Batch:
        """DEPS for each sentence's tree, and for each of its k best."""
        deps = self._deps(scores, batch)
        if options.keep:
            deps = deps.replaced(batch["deps"].filled(), batch["deps"])
        batch = batch.with_columns({"deps": deps})
        if not any(header.trees for header in batch.headers):
            return batch
        sentences = batch.sentences()
        for index, sentence in enumerate(sentences):
            cells = [tuple(word.deps for word in sentence.words)]
            if others := Batch.of(sentence.alternatives()[1:]):
                found = self._deps(scores.take(np.full(len(others), index)), others).values()
                cells += [tuple(found[words]) for words in others.packing.slices]
            pairs = zip(sentence.trees, cells, strict=False)
            sentence.trees = tuple(replace(tree, deps=own) for tree, own in pairs)
        return Batch.of(sentences)

    def _deps(self, scores: EdgeScores, batch: Batch) -> Column:
        packing, heads = batch.packing, np.maximum(batch.heads(), 0)
        labels, added = self._edges(scores, batch["deprel"], heads)
        drops = packing.any_word(labels.where(DROPPED.__eq__))
        is_listed = labels.where(_needs_work) | drops[packing.owners]
        for word, _, _ in added:
            is_listed[word - 1] = True
        basic = _basic_arcs(is_listed.nonzero()[0], heads, packing.firsts, labels)
        arcs: list[Arc] = []
        dropping: dict[int, list[Arc]] = defaultdict(list)
        owners = np.where(drops[packing.owners], packing.owners, -1).tolist()
        for arc in (*basic, *added):
            (arcs if (owner := owners[arc[0] - 1]) < 0 else dropping[owner]).append(arc)
        if dropping:
            by_word, deprels = {arc[0]: arc for arc in basic}, batch["deprel"].values()
            for own in dropping.values():
                arcs += connected(self._with_antecedents(own, by_word, deprels), deprels)
        plain = Column(np.where(is_listed, 0, labels.numbers + 1), [None, *labels.labels])
        return deps_column(batch, arcs, plain)

    def _edges(self, scores: EdgeScores, deprels: Column, heads: Ints) -> tuple[Column, list[Arc]]:
        """The label of each word's basic arc, and the edges to add."""
        packing, choices = scores.packing, deprels.renumbered(self._choices, -1)
        settled = deprels.map(lambda deprel: self._settled.get(deprel) or deprel or ROOT)
        wanted = scores.arcs > 0
        wanted[packing.word_pairs + packing.ids] = False
        wanted[packing.word_pairs + heads] = (choices >= 0) & (heads > 0)
        words, governors = packing.edges(wanted)
        if not len(words):
            return settled, []
        is_basic = governors == heads[words]
        barred = self._barred[np.where(is_basic, choices[words], self._choices[None])]
        best = (scores.label_scores(words, governors) + barred).argmax(axis=1)
        chosen = Column.of([self.relations[number] for number in best[is_basic].tolist()])
        numbers = settled.numbers.copy()
        numbers[words[is_basic]] = len(settled.labels) + chosen.numbers
        words, governors, best = words[~is_basic], governors[~is_basic], best[~is_basic]
        through = _through_batch(governors, packing.firsts[words])
        added = [
            (word + 1, head, self.relations[number] if head else ROOT)
            for word, head, number in zip(words.tolist(), through, best.tolist(), strict=True)
        ]
        return Column(numbers, [*settled.labels, *chosen.labels]), added

    def _with_antecedents(
        self, arcs: list[Arc], basic: Mapping[int, Arc], deprels: Sequence[str | None]
    ) -> list[Arc]:
        """Where a relative pronoun has become ``ref``, its antecedent takes its role."""
        for pronoun, antecedent, _ in [arc for arc in arcs if arc[2] == _REFERENT]:
            (_, head, label), deprel = basic[pronoun], deprels[pronoun - 1] or ROOT
            roles = {arc[1] for arc in arcs if arc[0] == antecedent and arc[2] != DROPPED}
            if label == DROPPED and head not in (0, antecedent, *roles):
                labels = (own for own in self.refinements.get(deprel, ()) if own != DROPPED)
                arcs.append((antecedent, head, next(labels, deprel)))
        return arcs

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deps": self.relations[1:]}

    def metrics(self) -> Sequence[str]:
        return ["ELAS"]


def _through_batch(heads: Ints, firsts: Ints) -> list[int]:
    """Heads that count through all of a batch's words, and not from their own sentence's first."""
    return list(np.where(heads > 0, heads + firsts, 0).tolist())
