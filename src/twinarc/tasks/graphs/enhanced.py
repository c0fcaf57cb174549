"""Enhanced Universal Dependencies, written to DEPS, as changes to the basic tree.

The graph decoder finds the edges that the tree lacks. A basic arc only has its label refined, or
is dropped, so DEPS agrees with HEAD and DEPREL, and is as accurate as they are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np

from twinarc.arrays import Array, Backend, Floats, Ints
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
    words = sentence.words
    markers = Markers([word.form for word in words], [word.lemma for word in words], arcs)
    return joined_arcs((w, head, markers.generalised(w, label)) for w, head, label in arcs)


def deps_column(batch: Batch, arcs: Sequence[Arc]) -> Column:
    """DEPS for any edges, whose labels may be joined or have placeholders.

    The edges count from 1 through all the batch's words, and a root is 0.
    """
    arcs = parted_arcs(arcs) if "|" in "".join([label for _, _, label in arcs]) else arcs
    filled = Markers(batch["form"].values(), batch["lemma"].values(), arcs).filled
    arcs = [(*arc[:2], filled(arc[0], arc[2])) if "[" in arc[2] else arc for arc in arcs]
    cells, firsts = [""] * batch.packing.words, batch.packing.firsts.tolist()
    for word, head, label in sorted(dict.fromkeys(arcs)):  # nearly in order, so this is quick
        edge, before = f"{head and head - firsts[word - 1]}:{label}", cells[word - 1]
        cells[word - 1] = f"{before}|{edge}" if before else edge
    return Column.of(cells)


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
        packing, heads = batch.packing, batch.heads().clip(min=0)
        labels, added = self._edges(scores, batch["deprel"], heads)
        basic = list(zip(count(1), _through_batch(heads, packing.firsts), labels.tolist()))
        arcs: list[Arc] = []
        drops, deprels = packing.any_word(labels == DROPPED).tolist(), batch["deprel"].values()
        for index, words in enumerate(packing.slices):
            own = basic[words] + added.get(index, [])
            if drops[index]:
                own = connected(self._with_antecedents(own, basic, deprels), deprels)
            arcs += own
        return deps_column(batch, arcs)

    def _edges(
        self, scores: EdgeScores, deprels: Column, heads: Ints
    ) -> tuple[Array, dict[int, list[Arc]]]:
        """The label of each word's basic arc, and by sentence the edges to add."""
        packing, choices = scores.packing, deprels.renumbered(self._choices, -1)
        settled = deprels.map(lambda deprel: self._settled.get(deprel) or deprel or ROOT)
        labels = np.array(settled.labels, object)[settled.numbers]
        wanted = scores.arcs > 0
        wanted[packing.word_pairs + packing.ids] = False
        wanted[packing.word_pairs + heads] = (choices >= 0) & (heads > 0)
        words, governors = packing.edges(wanted)
        is_basic = governors == heads[words]
        barred = self._barred[np.where(is_basic, choices[words], self._choices[None])]
        best = self._names[(scores.label_scores(words, governors) + barred).argmax(axis=1)]
        labels[words[is_basic]] = best[is_basic]
        words, governors, best = words[~is_basic], governors[~is_basic], best[~is_basic]
        edges = zip(
            words.tolist(), _through_batch(governors, packing.firsts[words]), best, strict=True
        )
        added: dict[int, list[Arc]] = defaultdict(list)
        for word, head, label in edges:
            added[int(packing.owners[word])].append((word + 1, head, label if head else ROOT))
        return labels, added

    def _with_antecedents(
        self, arcs: list[Arc], basic: Sequence[Arc], deprels: Sequence[str | None]
    ) -> list[Arc]:
        """Where a relative pronoun has become ``ref``, its antecedent takes its role."""
        for pronoun, antecedent, _ in [arc for arc in arcs if arc[2] == _REFERENT]:
            (_, head, label), deprel = basic[pronoun - 1], deprels[pronoun - 1] or ROOT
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
