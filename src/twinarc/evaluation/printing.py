"""The results of evaluating, comparing and reviewing, as text, JSON or a page."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from twinarc.evaluation.results import Result
from twinarc.evaluation.review import Doubt
from twinarc.scoring import Score
from twinarc.scoring.bootstrap import Comparison
from twinarc.scoring.breakdowns import Breakdowns, break_down
from twinarc.views.report import Section, report_html, report_sections
from twinarc.views.tables import table
from twinarc.views.text import printable

_PERCENTAGES, _COUNTS = ("precision", "recall", "f1"), ("correct", "gold", "system")


class ScoreSheet:
    """The scores of an evaluation. ``report`` adds the breakdowns, which a page always has."""

    def __init__(self, result: Result, *, counts: bool, report: bool) -> None:
        self._result, self._report = result, report
        fields = _PERCENTAGES + _COUNTS * counts
        self._figures = _figures(result.scores, fields)
        self._rows = [["Metric", *map(str.capitalize, fields)]]
        self._rows += [[name, *map(_shown, own.values())] for name, own in self._figures.items()]

    @cached_property
    def _breakdowns(self) -> Breakdowns:
        return break_down(list(self._result.verdicts()))

    def _sections(self) -> Iterator[Section]:
        return report_sections(self._breakdowns, self._result.metrics)

    def text(self) -> str:
        sections = self._sections() if self._report else ()
        return "\n\n".join([table(self._rows), *(f"{s.title}\n{table(s.rows)}" for s in sections)])

    def html(self, title: str) -> Iterator[str]:
        return report_html(title, [Section("Overall", self._rows), *self._sections()])

    def json(self) -> str:
        extra = {"report": _report_figures(self._breakdowns)} if self._report else {}
        return json.dumps({**self._figures, **extra}, indent=2)


def _figures(
    scores: Mapping[str, Score], fields: Sequence[str] = _PERCENTAGES + _COUNTS
) -> dict[str, dict[str, float]]:
    return {name: {f: getattr(score, f) for f in fields} for name, score in scores.items()}


def _shown(figure: float) -> str:
    return str(figure) if isinstance(figure, int) else f"{figure:.2f}"


def _report_figures(found: Breakdowns) -> dict[str, object]:
    return {
        "relations": _figures(found.relations),
        "arc_lengths": _figures(found.arc_lengths),
        "sentence_lengths": {name: _figures(both) for name, both in found.sentence_lengths.items()},
        "confusions": [confusion._asdict() for confusion in found.confusions],
    }


def comparison_table(results: Mapping[str, Comparison]) -> str:
    rows = [["Metric", "A", "B", "B-A", "95% interval", "p"]]
    for name, each in results.items():
        interval = "[{:+.2f}, {:+.2f}]".format(*each.interval)
        p = "<0.0001" if each.p_value < 0.0001 else f"{each.p_value:.4f}"
        rows += [[name, f"{each.a:.2f}", f"{each.b:.2f}", f"{each.difference:+.2f}", interval, p]]
    return table(rows)


def doubt_line(doubt: Doubt) -> str:
    return printable(
        f"{doubt.source}:{doubt.line}: {doubt.form!r} is {_cells_text(doubt.given)}, but the model "
        f"says {_cells_text(doubt.suggested)} [{doubt.strength:.1f}]"
    )


def _cells_text(cells: Mapping[str, object]) -> str:
    if "head" not in cells:
        return " ".join(f"{column.upper()} {value}" for column, value in cells.items())
    head = f"{cells['head']} {cells['head_form']!r}" if cells["head"] else "0"
    return f"{cells['deprel'] or '_'} of {head}"
