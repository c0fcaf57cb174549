"""A grid's figures as Markdown, CSV and LaTeX."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from twinarc.experiments.grid import Cell, Grid
from twinarc.experiments.plot import plot
from twinarc.experiments.runner import Result
from twinarc.experiments.summary import Figure, summarise
from twinarc.formats.files import write_text

_MARKS = {0.005: "‡", 0.05: "†"}
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
} | {character: "\\" + character for character in "&%$#_{}"}


def write_results(grid: Grid, cells: Sequence[Cell], results: Sequence[Result], stem: Path) -> str:
    """Write the figures in every format, and return the Markdown."""
    figures = summarise(cells, results, grid.baseline, mean=grid.mean)
    for suffix, write in ((".md", markdown), (".tex", latex), (".svg", plot)):
        write_text([write(figures, grid.baseline)], stem.with_suffix(suffix))
    write_text([csv_table(figures)], stem.with_suffix(".csv"))
    return markdown(figures, grid.baseline)


def _caption(figures: Sequence[Figure], baseline: str) -> str:
    seeds = len(figures[0].scores)
    runs = "1 seed" if seeds == 1 else f"{seeds} seeds"
    return (
        f"Mean ± standard deviation over {runs}. Against {baseline}, by "
        "bootstrap over sentences and seeds: † p<0.05, ‡ p<0.005."
    )


def _rows(figures: Sequence[Figure], escape: Callable[[str], str]) -> list[list[str]]:
    metrics = list(dict.fromkeys(figure.metric for figure in figures))
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for figure in figures:
        spread = "" if figure.deviation is None else f" ± {figure.deviation:.2f}"
        p_value = 1 if figure.p_value is None else figure.p_value
        mark = next((mark for level, mark in _MARKS.items() if p_value < level), "")
        cell = f"{figure.mean:.2f}{spread}{mark}"
        rows.setdefault((figure.data, figure.variant), {})[figure.metric] = cell
    body = ([*names, *(cells.get(m, "") for m in metrics)] for names, cells in rows.items())
    return [list(map(escape, row)) for row in (["Data", "Variant", *metrics], *body)]


def markdown(figures: Sequence[Figure], baseline: str) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<|&]", r"\\\g<0>", " ".join(text.split()))

    header, *body = _rows(figures, escape)
    rule = ["---"] * 2 + ["--:"] * (len(header) - 2)
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    return "\n".join([*lines, "", escape(_caption(figures, baseline)), ""])


def latex(figures: Sequence[Figure], baseline: str) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    rows = _rows(figures, escape)
    first, *lines = (" & ".join(row) + r" \\" for row in rows)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{ll{'r' * (len(rows[0]) - 2)}}}",
            *(r"\hline", first, r"\hline", *lines, r"\hline"),
            r"\end{tabular}",
            rf"\caption{{{escape(_caption(figures, baseline))}}}",
            "\\end{table}\n",
        ]
    )


def csv_table(figures: Sequence[Figure]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = ("data", "variant", "metric", "mean", "deviation", "difference", "p_value")
    writer.writerow([*columns, "scores"])
    for figure in figures:
        cells = (getattr(figure, column) for column in columns)
        scores = " ".join(f"{score:.4f}" for score in figure.scores)
        writer.writerow([*(round(c, 4) if isinstance(c, float) else c for c in cells), scores])
    return text.getvalue()
