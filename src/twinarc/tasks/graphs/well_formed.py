"""Choosing the edges and tops of a graph over words, so that it obeys its framework's rules."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import islice, takewhile

from twinarc.arrays import Floats
from twinarc.document import Word
from twinarc.frameworks import Rules
from twinarc.graph import reached
from twinarc.tasks.graphs.edges import ScoredEdges, WeighedArc

_LEAST_RIVAL = 0.1  # a second-best label that is less likely than this does not save an edge


class WellFormedArcs:
    """One sentence's arcs, which grow with no cycle and no single role or link twice.

    ``parts`` has, for each word in the graph, the list of all words that are connected to it.
    """

    def __init__(
        self,
        labels: tuple[str, ...],
        single_roles: tuple[str, ...],
        single_links: Container[str] = (),
    ) -> None:
        self.arcs: list[WeighedArc] = []
        self.parts: dict[int, list[int]] = {}
        self._labels, self._single = labels, _by_label(labels, single_roles)
        self._below: dict[int, list[int]] = defaultdict(list)
        self._roles: set[tuple[int, str]] = set()
        self._single_links, self._linked = single_links, set[int]()

    @property
    def is_connected(self) -> bool:
        return len(next(iter(self.parts.values()), ())) == len(self.parts)

    def add_word(self, word: int) -> None:
        self.parts.setdefault(word, [word])

    def take(self, scored: ScoredEdges, least_extra: float) -> None:
        """Take edges from the likeliest down.

        An edge whose role is taken gets its next label if that is plausible, and is otherwise
        dropped. One between words that are already connected needs the chance ``least_extra``.
        """
        ranked = sorted(enumerate(scored.best(self._labels)), key=lambda each: -each[1][3])
        for index, (word, head, label, chance) in ranked:
            if self._clashes(word, head, label):
                label, of_label = self.free_label(word, head, scored.labels[index])
                if of_label < _LEAST_RIVAL:
                    continue
                chance = float(scored.chances[index]) * of_label
            if self.links(word, head) and (
                chance < least_extra or head in reached(self._below, word)
            ):
                continue
            self.add((word, head, label, chance))

    def links(self, word: int, other: int) -> bool:
        """Whether the two words are in one part."""
        part = self.parts.get(word)
        return part is not None and part is self.parts.get(other)

    def free_label(self, word: int, head: int, chances: Floats) -> tuple[str, float]:
        """The likeliest label that the pair may still have, and its chance, or 0 if none."""
        for number in (-chances).argsort().tolist():
            if not self._clashes(word, head, self._labels[number]):
                return self._labels[number], float(chances[number])
        return "", 0.0

    def add(self, arc: WeighedArc) -> None:
        word, head, label, _ = arc
        self.arcs.append(arc)
        self._below[head].append(word)
        for role in self._single[label]:
            self._roles.add((head, role))
        if label in self._single_links:
            self._linked.add(word)
        small, large = self.parts.setdefault(word, [word]), self.parts.setdefault(head, [head])
        if small is not large:
            if len(small) > len(large):
                small, large = large, small
            large += small
            for moved in small:
                self.parts[moved] = large

    def _clashes(self, word: int, head: int, label: str) -> bool:
        for role in self._single[label]:
            if (head, role) in self._roles:
                return True
        return word in self._linked and label in self._single_links


def seed_tops(
    words: Sequence[Word], linked: Container[int], scores: Sequence[float], rules: Rules
) -> list[int]:
    """The ids of the best word and then, where there may be several tops, the others above 0.

    Bare punctuation cannot be a top.
    """
    ranked = sorted(range(len(words)), key=scores.__getitem__, reverse=True)
    able = (i for i in ranked if i + 1 in linked or any(map(str.isalnum, words[i].form)))
    seeds = list(islice(able, 1))
    if rules.members:
        seeds += takewhile(lambda index: scores[index] > 0, able)
    return [index + 1 for index in seeds]


def final_tops(seeds: Sequence[int], arcs: Iterable[WeighedArc], rules: Rules) -> list[int]:
    """The best seed, with those of its fellow conjuncts and other seeds that depend on no word.

    A conjunction is never a top: its conjuncts stand for it.
    """
    if not (rules.members and seeds):
        return list(seeds)
    conjuncts: dict[int, list[int]] = defaultdict(list)
    fellows: dict[int, list[int]] = defaultdict(list)
    governed = set()
    for word, head, label, _ in arcs:
        if rules.members.fullmatch(label):
            conjuncts[head].append(word)
            fellows[head].append(word)
            fellows[word].append(head)
        else:
            governed.add(word)
    free = (reached(fellows, seeds[0]) | set(seeds)) - governed
    return sorted((free | reached(conjuncts, seeds[0])) - conjuncts.keys())


def roles_matching(pattern: re.Pattern[str] | None, labels: Iterable[str]) -> tuple[str, ...]:
    """The roles in a corpus's labels that a rule covers."""
    roles = {role for label in labels for role in label.split("|")}
    return tuple(sorted(filter(pattern.fullmatch, roles))) if pattern else ()


@lru_cache(16)
def _by_label(labels: tuple[str, ...], single: tuple[str, ...]) -> dict[str, list[str]]:
    """Each label's single roles. ``|`` joins the labels of parallel edges."""
    return {label: [role for role in label.split("|") if role in single] for label in labels}
