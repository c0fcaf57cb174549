"""What the lines of plain text say about sentences: list items, speakers' turns and headings.

The networks read a line break as a space, since most text is hard-wrapped. These rules look for
the line breaks that a writer made on purpose.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from twinarc.arrays import Floats
from twinarc.formats.line_lists import SPEAKER
from twinarc.tasks.segmentation.characters import Characters, Gap, Kind

_BULLETS = "•◦‣⁃∙·▪▫■□●○◆◇❖►▶▸➢➤✓✔✗✘☐☑☒★☆・\uf0a7\uf0b7"  # the last two are Word's, from a PDF
_LABEL = r"\d{1,3}|[^\W\d_]|[ivx]{2,5}|[IVX]{2,5}"
# No space need follow these, before a word: "-item", "1)item" or "1.item", but not "*word*".
_TIGHT = r"(?: (?<=[-+)\u2013]) | (?<=\d\.) | (?<=\*)(?!.*\*) ) (?P<tight>) (?=\w)(?<!\.(?=\d))"
_MARKER = re.compile(
    rf"""(?P<bullet>[{_BULLETS}])
      | (?: (?P<sign>[-*+\u2013\u2014→]|\#{{1,6}}) (?:[ ]\[[ xX]\])?
          | [(\[]? (?P<label>{_LABEL}) (?:\.?[)\]]|\.)
          | (?:\d{{1,2}}\.)+ (?P<section>\d{{1,2}}) \.?
        ) (?: (?=[^\S\r\n]+\S) | {_TIGHT} )
      | (?P<ideographic>\d{{1,3}}|[一二三四五六七八九十]) 、""",
    re.VERBOSE,
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_RULE = re.compile(r"([-=_*~])\1{2,}")
_LINE_BREAK = re.compile(r"[\n\r\x0b\x0c\x85\u2028\u2029]")
_CONTINUES = frozenset(",;-\u2013\u2014/&([")

_NEIGHBOURS = 3  # lines on each side, whose longest is taken for the width of the page
_SIBLING_LINES = 12  # how far the next item of a list may be
_TIGHT_SIBLING_LINES = 3
_NARROWEST_PAGE = 40
_WIDEST_PAGE = 200
_FULL = 0.75  # of the page's width, since proportional type makes lines uneven
_EVIDENCE = 6.0  # in log odds, for a break after a line that ends early
_OPEN_EVIDENCE = 0.0  # where its last word needs more
_SURE = 100.0


class _Line(NamedTuple):
    """``first`` and ``last`` number its characters. ``start`` and ``end`` are offsets."""

    first: int
    last: int
    start: int
    end: int
    marker: re.Match[str] | None
    speaker: re.Match[str] | None


class Layout:
    """The lines of some passages. ``bullets`` has the characters that are a line's bullet."""

    def __init__(self, characters: Characters) -> None:
        self._characters = characters
        text, starts, ends = characters.text, characters.starts, characters.ends
        self._passages: list[list[_Line]] = [[]]
        first = 0
        for last in (characters.gaps >= Gap.BREAK).nonzero()[0].tolist():
            start, end, at_edge = (
                int(starts[first]),
                int(ends[last]),
                characters.gaps[last] == Gap.EDGE,
            )
            if at_edge or _LINE_BREAK.search(text, end, starts[last + 1]):
                openings = _MARKER.match(text, start, end), SPEAKER.match(text, start, end)
                self._passages[-1].append(_Line(first, last, start, end, *openings))
                first = last + 1
            if at_edge:
                self._passages.append([])
        lines = (line for passage in self._passages for line in passage)
        self.bullets = [line.first for line in lines if line.marker and line.marker["bullet"]]

    def adjust(self, breaks: Floats, needs_more: Callable[[int], bool]) -> None:
        """Change, in place, the log odds that a sentence ends at each character.

        ``needs_more`` says whether the word that ends at a character is one such as "the" or "of".
        """
        for lines in self._passages:
            items: list[int] = []
            turns: list[int] = []
            if lines:
                breaks[lines[0].first - 1] = _SURE
            for index, line in enumerate(lines):
                if line.marker and self._is_item(lines, index, items, breaks):
                    items.append(index)
                    self._start_sentence(line, line.marker, breaks)
                elif line.speaker and self._is_turn(lines, index, turns):
                    turns.append(index)
                    self._start_sentence(line, line.speaker, breaks)
                if index + 1 < len(lines):
                    evidence = self._evidence(lines, index, breaks)
                    is_open = evidence == _EVIDENCE and needs_more(line.last)
                    breaks[line.last] += _OPEN_EVIDENCE if is_open else evidence

    def _start_sentence(self, line: _Line, label: re.Match[str], breaks: Floats) -> None:
        """Start one at this line, and keep the line's marker or speaker in it."""
        breaks[line.first - 1] = _SURE
        breaks[line.first : self._characters.last_before(label.end()) + 1] = -_SURE

    def _is_item(self, lines: list[_Line], index: int, items: list[int], breaks: Floats) -> bool:
        """Whether a line's marker is one. Wrapped prose may start a line with "12." or a dash."""
        marker = lines[index].marker
        assert marker is not None
        if not index or marker["bullet"] or marker["ideographic"]:
            return True
        text, previous = self._characters.text, lines[index - 1]
        if marker["tight"] is not None:  # it may be a minus, or a suffix such as "-ing"
            if text[marker.end()].isdigit() and self._is_wrapped(lines, index, items):
                return False
            before = (lines[i] for i in items[-1:] if index - i <= _TIGHT_SIBLING_LINES)
            after = lines[index + 1 : index + 1 + _TIGHT_SIBLING_LINES]
            return (
                any(_follows(line, lines[index]) for line in before)
                or any(_follows(lines[index], line) for line in after)
                or (text[previous.end - 1] == ":" and text[marker.end()].isalpha())
            )
        if any(_follows(lines[i], lines[index]) for i in items[-_SIBLING_LINES:]):
            return True
        later = lines[index + 1 : index + 1 + _SIBLING_LINES]
        siblings = sum(_follows(lines[index], line) for line in later)
        capitalised = text[marker.end() : lines[index].end].lstrip()[:1].isupper()
        ending = text[previous.end - 1]
        if breaks[previous.last] > 0 and not ending.isalnum():
            return bool(siblings or capitalised or not marker["section"])
        opens = marker["sign"] or 1 in _positions(marker)
        if ending in ":\uff1a" or index - 1 in items[-1:]:
            return bool(siblings or (opens and (capitalised or ending in ":\uff1a")))
        early = self._ends_early(lines, index - 1, _NARROWEST_PAGE)
        if marker["sign"]:
            return siblings + capitalised + early >= 2
        if marker["section"]:
            return bool(capitalised and (siblings or early))
        return bool(siblings and (opens or early))

    def _is_turn(self, lines: list[_Line], index: int, turns: list[int]) -> bool:
        """Whether a line's speaker is one. Wrapped prose may start a line with "reason: it"."""
        speaker = lines[index].speaker
        assert speaker is not None
        name, first = speaker["name"], max(0, index - _SIBLING_LINES)
        for place, line in enumerate(lines[first : index + 1 + _SIBLING_LINES], first):
            if place != index and line.speaker:
                other = line.speaker["name"]
                is_near = abs(place - index) == 1 or not (min(place, index) or name.islower())
                is_alike = is_near and name.islower() == other.islower()
                if name == other or (is_alike and not self._is_wrapped(lines, index, turns)):
                    return True
        return False

    def _is_wrapped(self, lines: list[_Line], index: int, opened: list[int]) -> bool:
        """Whether a full line runs on into this one, which is full too or else the last.

        ``opened`` has the lines that start an item or a turn, and may be of any length.
        """
        if not index or index - 1 in opened[-1:]:
            return False
        full = range(index - 1, min(index + 1, len(lines) - 1))
        runs_on = self._characters.text[lines[index - 1].end - 1].isalpha()
        return runs_on and not any(self._ends_early(lines, i, _NARROWEST_PAGE) for i in full)

    def _evidence(self, lines: list[_Line], index: int, breaks: Floats) -> float:
        """For a break after a line: a heading, say, or the last item of a list."""
        characters, line, following = self._characters, lines[index], lines[index + 1]
        text = characters.text
        if _RULE.fullmatch(text, following.start, following.end):
            return -_SURE  # an underline stays with its heading
        hashes = line.marker and (line.marker["sign"] or "").startswith("#")
        if _RULE.fullmatch(text, line.start, line.end) or (hashes and _opens(line, breaks)):
            return _SURE
        kind = characters.kinds[following.first]
        if text[line.end - 1] in _CONTINUES or kind in (Kind.LOWER, Kind.DASH):
            return 0
        # A few short lines show no width, so one is assumed for a line that may be a heading.
        heading = _opens(line, breaks) and kind != Kind.DIGIT
        early = self._ends_early(lines, index, _NARROWEST_PAGE if heading else 0)
        return _EVIDENCE if early or line.end - line.start > _WIDEST_PAGE else 0

    def _ends_early(self, lines: list[_Line], index: int, narrowest: int) -> bool:
        """Whether the next line's first word would easily have fitted on this one."""
        near = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]
        width = max(narrowest, *(line.end - line.start for line in near))
        line, following = lines[index : index + 2]
        word = self._characters.text[following.start : following.end][:_WIDEST_PAGE].split()[0]
        return line.end - line.start + 1 + len(word) < _FULL * width


def _opens(line: _Line, breaks: Floats) -> bool:
    """Whether a sentence starts with this line."""
    return bool(breaks[line.first - 1] > 0)


def _positions(marker: re.Match[str]) -> set[int]:
    """The places in a list that a label may stand for: "i" is the first or the ninth."""
    label = (marker["label"] or marker["section"] or "").lower()
    if label.isdecimal():
        return {int(label)}
    letter = {ord(label) - ord("a") + 1} if len(label) == 1 else set()
    return letter | ({_ROMAN.index(label) + 1} if label in _ROMAN else set())


def _follows(earlier: _Line, later: _Line) -> bool:
    """Whether two lines have the same sign, or labels that are one apart."""
    one, other = earlier.marker, later.marker
    if not (one and other) or (one[0][-1] != other[0][-1] and not one["section"]):
        return False
    if one["sign"] or other["sign"]:
        return one["sign"] == other["sign"]
    return any(place + 1 in _positions(other) for place in _positions(one))
