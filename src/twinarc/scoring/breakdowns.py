"""Where the errors are: scores by relation and by length, and the commonest confusions."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from twinarc.scoring.score import Score
from twinarc.scoring.verdicts import Link, Verdict, labelled_score, unlabelled_score

_ARC_LENGTHS = (1, 2, 3, 4, 7, 11)  # where each bin starts
_SENTENCE_LENGTHS = (1, 11, 21, 31, 41, 51)
_ROOT, _HEADLESS = "root", "no head"
_CONFUSIONS, _EXAMPLES = 15, 3
_EXAMPLE_WORDS = 10  # enough for context, and few enough to read at a glance


class Confusion(NamedTuple):
    """A gold label taken for another. Of the ``total``, ``attached`` had the right head."""

    gold: str
    system: str
    total: int
    attached: int


@dataclass(frozen=True)
class Breakdowns:
    """Labelled scores, except that sentence lengths have ``unlabelled`` and ``labelled`` ones."""

    relations: dict[str, Score]
    arc_lengths: dict[str, Score]
    sentence_lengths: dict[str, dict[str, Score]]
    confusions: list[Confusion]
    examples: dict[Confusion, list[Verdict]]


def break_down(verdicts: Sequence[Verdict]) -> Breakdowns:
    relations = _scores_by_group(verdicts, lambda link: link.relation)
    lengths = _scores_by_group(verdicts, _length_name)
    sentences = defaultdict(list)
    for verdict in verdicts:
        sentences[_bin(verdict.sentence_length, _SENTENCE_LENGTHS)].append(verdict)
    confusions = _confusions(verdicts)
    return Breakdowns(
        dict(sorted(relations.items(), key=lambda item: (-item[1].gold, item[0]))),
        {n: lengths[n] for n in (_ROOT, *_bins(_ARC_LENGTHS), _HEADLESS) if n in lengths},
        {
            name: {"unlabelled": unlabelled_score(share), "labelled": labelled_score(share)}
            for name in _bins(_SENTENCE_LENGTHS)
            if (share := sentences[name])
        },
        confusions,
        _examples(verdicts, confusions),
    )


def _scores_by_group(verdicts: Iterable[Verdict], name: Callable[[Link], str]) -> dict[str, Score]:
    """A score for each group: recall over gold's arcs in it, and precision over the system's."""
    scores: dict[str, Score] = defaultdict(Score)
    for verdict in verdicts:
        # Where tokens differ, a right arc can have another length than gold's.
        right = int(verdict.labelled)
        if verdict.gold:
            scores[name(verdict.gold)] += Score(right, 1, right)
        if verdict.system and not right:
            scores[name(verdict.system)] += Score(system=1)
    return dict(scores)


def _confusions(verdicts: Iterable[Verdict]) -> list[Confusion]:
    totals, attached = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for verdict in verdicts:
        gold, system = verdict.gold, verdict.system
        # What gold leaves unannotated is confused with nothing.
        if gold and system and gold.relation not in (system.relation, "_"):
            pair = gold.relation, system.relation
            totals[pair] += 1
            attached[pair] += verdict.attached
    commonest = sorted(totals, key=lambda pair: (-totals[pair], pair))[:_CONFUSIONS]
    return [Confusion(*pair, totals[pair], attached[pair]) for pair in commonest]


def _examples(
    verdicts: Iterable[Verdict], confusions: Iterable[Confusion]
) -> dict[Confusion, list[Verdict]]:
    """For each confusion, its cases in a few sentences of a readable length."""
    cases: dict[tuple[str, str], dict[int, Verdict]] = defaultdict(dict)
    for each in sorted(verdicts, key=lambda each: abs(each.sentence_length - _EXAMPLE_WORDS)):
        if each.example and each.gold and each.system:
            cases[each.gold.relation, each.system.relation].setdefault(each.sentence, each)
    return {c: list(cases[c.gold, c.system].values())[:_EXAMPLES] for c in confusions}


def _length_name(link: Link) -> str:
    if link.length is None:
        return _HEADLESS
    return _bin(link.length, _ARC_LENGTHS) if link.length else _ROOT


def _bin(length: int, starts: Sequence[int]) -> str:
    return _bins(starts)[max(bisect_right(starts, length) - 1, 0)]


def _bins(starts: Sequence[int]) -> list[str]:
    closed = (str(a) if b == a + 1 else f"{a}-{b - 1}" for a, b in pairwise(starts))
    return [*closed, f"{starts[-1]}+"]
