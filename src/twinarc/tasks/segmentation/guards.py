"""Addresses and encoded data, which stay whole whatever the network says."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from twinarc.tasks.segmentation.characters import Characters, Gap, run_lengths

_NOT_IN_URL = r"\s<>\"`|“”«»…\u2014\u3000-\u303f\uff00-\uffef"
_LABEL = r"[0-9A-Za-z\u00c0-\u024f\u0300-\u052f_-]{1,63}"
_LOCAL = r"0-9A-Za-z\u00c0-\u024f\u0300-\u052f_+%"
_PATH = rf"(?::[0-9]{{1,5}})?(?:[/?#][^{_NOT_IN_URL}]*)?"
# Only endings that are not also common words: "end.it" and "so.no" are missing spaces.
_ENDINGS = "com|org|net|edu|gov|mil|int|info|biz|io|dev|app|ai|co|eu|uk|ca|au|fr|ch|nl|cn|jp|ru|vn"
_SHORTEST_DATA = 80
_SEARCHED_UNREAD = 500
_WHOLE = re.compile(
    rf"""(?<![0-9A-Za-z])(?:
        (?P<address>
            (?i:[a-z][a-z0-9+]{{1,15}}://)
                (?:[\w.:%+-]{{1,128}}@)?
                (?:\[[0-9a-fA-F:.]{{2,45}}\]|{_LABEL}(?:\.{_LABEL})*)? {_PATH}
          | (?i:mailto:)?[{_LOCAL}](?:[{_LOCAL}-]|[.'](?![.'])){{0,63}}
                (?:\.\.\.)?@{_LABEL}(?:\.{_LABEL}){{1,8}}
          | (?i:www)(?:\.{_LABEL}){{2,8}} {_PATH}
          | @?(?=[0-9A-Za-z])(?:{_LABEL}\.){{1,8}}(?:{_ENDINGS}|COM|ORG|NET)
                (?![0-9A-Za-z\u00c0-\u036f@]) (?:\.[a-z]{{2}}\b)? {_PATH}
        )
      | data:[\w/+.;=-]{{1,80}},[0-9A-Za-z+/=%_-]+
      | [0-9A-Za-z][0-9A-Za-z+/_-]{{{_SHORTEST_DATA - 1},}}={{0,2}}
    )""",
    re.VERBOSE,
)
_SIGN = re.compile(r"[.:@]\S")  # every address has one
_TRAILING = frozenset(".,;:!?'*\u2019")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKET = re.compile(r"[][(){}]")
# A quoted list, a footnote mark, or prose in a script that has no spaces.
_TEXT_RESUMES = re.compile(r"'[,;:]|[.,;]\[|(?<=[0-9A-Za-z])[\u3040-\u9fff]")


def whole_spans(characters: Characters) -> Iterator[tuple[int, int]]:
    """The spans of URLs, mail addresses, domain names and long runs of encoded data."""
    # The pattern is slow, so it searches only the stretches between spaces that could match.
    if len(characters.text) < _SHORTEST_DATA and not _SIGN.search(characters.text):
        return
    codes, tight = characters.folded, characters.gaps == Gap.NONE
    lasts = np.flatnonzero(~tight)
    firsts = lasts - run_lengths(lasts) + 1
    starts, ends = characters.starts[firsts], characters.ends[lasts]
    likely = ends - starts >= _SHORTEST_DATA
    signs = tight & ((codes == ord(".")) | (codes == ord(":")) | (codes == ord("@")))
    likely[np.searchsorted(lasts, np.flatnonzero(signs))] = True
    # Of a long run, which is whole already, only the start is read or searched.
    columns = starts[likely], ends[likely], (lasts - firsts)[likely] + _SEARCHED_UNREAD
    for start, end, reach in zip(*(column.tolist() for column in columns), strict=True):
        yield from _spans_between(characters.text, start, end, reach)


def _spans_between(text: str, end: int, stop: int, reach: int) -> Iterator[tuple[int, int]]:
    while match := _WHOLE.search(text, end, min(stop, end + reach)):
        if stop > end + reach:
            match = _WHOLE.match(text, match.start(), stop) or match
        end = _address_end(text, *match.span()) if match["address"] else match.end()
        yield match.start(), end


def _address_end(text: str, start: int, end: int) -> int:
    """Before any bracket that it did not open, and any punctuation of the sentence."""
    if resumes := _TEXT_RESUMES.search(text, start, end):
        end = resumes.start()
    unclosed: Counter[str] = Counter()
    for bracket in _BRACKET.finditer(text, start, end):
        opener = _OPENERS.get(bracket[0], bracket[0])
        unclosed[opener] += 1 if opener == bracket[0] else -1
        if unclosed[opener] < 0:
            end = bracket.start()
            break
    while text[end - 1] in _TRAILING:
        end -= 1
    return end
