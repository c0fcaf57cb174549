"""The report of ``twinarc evaluate``: tables, and a page that sets a plot beside each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from twinarc.scoring import Score
from twinarc.scoring.breakdowns import Breakdowns, Confusion
from twinarc.scoring.verdicts import Verdict
from twinarc.views.canvas import element
from twinarc.views.pages import page
from twinarc.views.plots import bar_plot, line_plot
from twinarc.views.text import escaped


class Section(NamedTuple):
    """``rows`` are plain text and start with the column names. The other two are markup."""

    title: str
    rows: Sequence[Sequence[str]]
    plot: str = ""
    examples: str = ""


def report_sections(found: Breakdowns, metrics: tuple[str, str]) -> Iterator[Section]:
    """``metrics`` names the unlabelled and the labelled score."""
    bars = [(name, score.f1, f"{score.f1:.1f}") for name, score in found.relations.items()]
    plot = bar_plot("Labelled F1, commonest relation first", bars, 100)
    yield Section("By relation", _score_rows("Relation", found.relations), plot)

    arcs = found.arc_lengths
    series = {
        "Precision": [score.precision for score in arcs.values()],
        "Recall": [score.recall for score in arcs.values()],
    }
    plot = line_plot("arc length in words", list(arcs), series)
    yield Section("By arc length", _score_rows("Length", arcs), plot)

    sentences = found.sentence_lengths
    rows = [
        [name, str(scores["labelled"].gold), *(f"{score.f1:.2f}" for score in scores.values())]
        for name, scores in sentences.items()
    ]
    kinds = zip(metrics, ("unlabelled", "labelled"), strict=True)
    series = {metric: [each[kind].f1 for each in sentences.values()] for metric, kind in kinds}
    plot = line_plot("sentence length in words", list(sentences), series)
    yield Section("By sentence length", [["Length", "Gold", *metrics], *rows], plot)

    if found.confusions:
        named = {f"{each.gold} -> {each.system}": each for each in found.confusions}
        rows = [[name, str(each.total), str(each.attached)] for name, each in named.items()]
        counts = [(name, each.total, str(each.total)) for name, each in named.items()]
        plot = bar_plot("Gold label -> system's label", counts, found.confusions[0].total)
        header = ["Gold -> system", "Count", "Rightly attached"]
        yield Section("Commonest confusions", [header, *rows], plot, _examples_html(found))


def _examples_html(found: Breakdowns) -> str:
    return "\n".join(
        element("h3", escaped(f"{confusion.gold} -> {confusion.system}"))
        + element("ul", "\n".join(_example_html(confusion, case) for case in cases))
        for confusion, cases in found.examples.items()
        if cases
    )


def _example_html(confusion: Confusion, case: Verdict) -> str:
    assert case.example is not None
    id, forms, marked, heads = case.example
    words = (
        element("mark", escaped(form)) if place in marked else escaped(form)
        for place, form in enumerate(forms)
    )
    arcs = [
        f"{side}: {relation} of “{head}”." if head else f"{side}: {relation}."
        for side, relation, head in zip(("Gold", "System"), confusion, heads, strict=False)
    ]
    source = f"Sentence {case.sentence + 1}, id {id}." if id else f"Sentence {case.sentence + 1}."
    note = element("small", escaped(" ".join([*arcs, source])))
    return element("li", f"{element('bdi', ' '.join(words))}<br>{note}")


def _score_rows(heading: str, scores: Mapping[str, Score]) -> list[list[str]]:
    rows = [
        [name, str(s.gold), str(s.system), *(f"{x:.2f}" for x in (s.precision, s.recall, s.f1))]
        for name, s in scores.items()
    ]
    return [[heading, "Gold", "System", "Precision", "Recall", "F1"], *rows]


def report_html(title: str, sections: Sequence[Section]) -> Iterator[str]:
    return page(title, map(_section_html, sections))


def _section_html(section: Section) -> str:
    rows = (
        element("tr", "".join(element("td" if number else "th", escaped(cell)) for cell in row))
        for number, row in enumerate(section.rows)
    )
    table = element("table", "\n".join(rows))
    title = element("h2", escaped(section.title))
    return f"{title}\n<section>{table}\n{section.plot}</section>\n{section.examples}"
