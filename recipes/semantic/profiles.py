"""Read the analysed sentences of a Redwoods profile, with their text freed of markup."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from delphin import tsdb
from delphin.codecs import simplemrs
from delphin.exceptions import PyDelphinException
from delphin.mrs import EP, MRS
from delphin.tokens import YYTokenLattice

from twinarc.formats.graph_words import hyphenated_runs

# Wikipedia's ⌊>link>⌋ and ⌊=heading¦2=⌋, and the blogs' HTML.
_MARKUP = re.compile(
    r"⌊.|(¦\d)?.⌋|[⌊⌋]|</?(a|b|i|em|strong|li|ul|ol|p|title|h\d|blockquote|su[bp]|tt|ref)>"
)
# What stands in for a formula, code, a picture, a transcription or a word in another script.
_PLACEHOLDER = re.compile(r"⌊[×◊]|<(img|code|ipa|foreign)/?>")


class Token(NamedTuple):
    """``source`` is its span in the profile's text, and ``span`` that in the cleaned text."""

    form: str
    tag: str
    source: tuple[int, int]
    span: tuple[int, int]


class Analysis(NamedTuple):
    id: str
    text: str
    tokens: list[Token]
    mrs: MRS

    def properties(self, ep: EP) -> dict[str, str]:
        """The number, tense and so on of what a predication introduces."""
        return dict(self.mrs.variables.get(ep.iv, {}))


def read_profile(folder: Path, skipped: Counter[str]) -> Iterator[Analysis]:
    """Each sentence with its chosen analysis. ``skipped`` counts the others, by reason."""
    profile = tsdb.Database(folder)
    texts = dict(profile.select_from("item", ("i-id", "i-input")))
    chosen: dict[str, str] = {}
    for parse, mrs in profile.select_from("result", ("parse-id", "mrs")):
        chosen.setdefault(parse, mrs)
    for parse, item, lattice in profile.select_from("parse", ("parse-id", "i-id", "p-input")):
        if not (chosen.get(parse) and lattice):
            skipped["no analysis"] += 1
            continue
        text, tokens = _cleaned(texts[item], lattice)
        if _PLACEHOLDER.search(texts[item]) or _PLACEHOLDER.search(text):
            skipped["a placeholder"] += 1
            continue
        try:
            mrs = simplemrs.decode(chosen[parse])
        except (PyDelphinException, StopIteration):  # the latter where it is cut short
            skipped["an unreadable analysis"] += 1
            continue
        yield Analysis(f"{folder.name}-{item}", text, tokens, mrs)


def _cleaned(source: str, lattice: str) -> tuple[str, list[Token]]:
    """The text and its tokens, spaced as in the source."""
    text, tokens, last = "", list[Token](), 0
    for token in YYTokenLattice.from_string(lattice).tokens:
        start, end = token.lnk.data
        form, written = _plain(token.form.replace('\\"', '"')), _plain(source[start:end])
        # The tokeniser curls quotes and joins dashes, which the text should not show.
        if len(written) == len(form) or (form in "–—…“”" and not any(map(str.isalnum, written))):
            form = (form and written) or form
        if not form:
            continue
        if text and re.search(r"\s", source[last : start + 1]):
            text += " "
        tag = token.pos[0][0] if token.pos else ""
        tokens.append(Token(form, tag, (start, end), (len(text), len(text) + len(form))))
        text, last = text + form, end
    return text, _rejoined(text, tokens)


def _rejoined(text: str, tokens: list[Token]) -> list[Token]:
    """The official graphs keep "cutting-edge" as one token, which today's grammar cuts in three."""
    joined = []
    for run in hyphenated_runs(text, [token.span for token in tokens]):
        first, last = tokens[run[0]], tokens[run[-1]]
        source, span = (first.source[0], last.source[1]), (first.span[0], last.span[1])
        joined.append(Token(text[slice(*span)], last.tag, source, span))
    return joined


def _plain(text: str) -> str:
    return "".join(html.unescape(_MARKUP.sub("", text)).split())
