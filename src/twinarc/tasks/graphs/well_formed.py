"""Choosing edges and a top so that a graph obeys DM's rules."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest

import numpy as np

from twinarc.document import Word
from twinarc.tasks.graphs.edges import ScoredEdges, WeighedArc

OTHER_ROLES = ("BV", "neg")
_ARGUMENT = re.compile(r"ARG\d")
_LEAST_RIVAL = 0.1  # a second-best label that is less likely than this does not save an edge


def well_formed_arcs(
    scored: ScoredEdges, labels: Sequence[str], other_roles: tuple[str, ...] = ()
) -> list[WeighedArc]:
    """Take edges from the likeliest down, with no cycle and no predicate that has a role twice.

    An edge whose role is taken gets its next label if that is plausible, and is otherwise dropped.
    """
    kept: list[WeighedArc] = []
    below: dict[int, list[int]] = defaultdict(list)
    roles: set[tuple[int, str]] = set()
    for index, (word, head, label, chance) in sorted(
        enumerate(scored.best(labels)), key=lambda each: -each[1][3]
    ):
        if (word in below or word == head) and _reaches(below, word, head):
            continue
        if _clashes(roles, head, label):
            own = scored.labels[index]
            rivals = (n for n in np.argsort(-own).tolist() if own[n] >= _LEAST_RIVAL)
            rival = next((n for n in rivals if not _clashes(roles, head, labels[n])), None)
            if rival is None:
                continue
            label, chance = labels[rival], float(scored.chances[index] * own[rival])
        below[head].append(word)
        for role in _single_roles(label, other_roles):
            roles.add((head, role))
        kept.append((word, head, label, chance))
    return sorted(kept)


def single_top(words: Sequence[Word], linked: Container[int], scores: Sequence[float]) -> list[int]:
    """The index of the best word that can be a predicate, which bare punctuation cannot."""
    able = (i for i, word in enumerate(words) if i in linked or any(map(str.isalnum, word.form)))
    return nlargest(1, able, key=scores.__getitem__)


def _clashes(roles: set[tuple[int, str]], head: int, label: str) -> bool:
    if "|" not in label:
        return (head, label) in roles
    return any((head, part) in roles for part in label.split("|"))


@lru_cache(1 << 10)
def _single_roles(label: str, others: tuple[str, ...]) -> list[str]:
    return [part for part in label.split("|") if part in others or _ARGUMENT.fullmatch(part)]


def _reaches(below: Mapping[int, Sequence[int]], start: int, goal: int) -> bool:
    seen, waiting = {start}, [start]
    while waiting and goal not in seen:
        fresh = [word for word in below.get(waiting.pop(), ()) if word not in seen]
        seen.update(fresh)
        waiting += fresh
    return goal in seen
