"""The few rules that overrule the learned segmenter: addresses and data stay whole."""

from __future__ import annotations

import re
from collections.abc import Iterator

_NOT_IN_URL = r"\s<>\"“”«»…\u2014\u3000-\u303f\uff00-\uffef"
_LABEL = r"[0-9A-Za-z\u00c0-\u024f\u0300-\u052f_-]{1,63}"
_LOCAL = r"0-9A-Za-z\u00c0-\u024f\u0300-\u052f_+%"
_PATH = rf"(?::[0-9]{{1,5}})?(?:[/?#][^{_NOT_IN_URL}]*)?"
# Only endings that are not also common words: "end.it" and "so.no" are missing spaces.
_ENDINGS = "com|org|net|edu|gov|mil|int|info|biz|io|dev|app|ai|co|eu|uk|ca|au|fr|ch|nl|cn|jp|ru|vn"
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
      | [0-9A-Za-z+/_-]{{80,}}={{0,2}}
    )""",
    re.VERBOSE,
)
_TRAILING = frozenset(".,;:!?'*\u2019")
_OPENERS = {")": "(", "]": "[", "}": "{"}


def whole_spans(text: str) -> Iterator[tuple[int, int]]:
    """The spans of URLs, mail addresses, domain names and long runs of encoded data."""
    for match in _WHOLE.finditer(text):
        found = _without_closing_punctuation(match[0]) if match["address"] else match[0]
        yield match.start(), match.start() + len(found)


def _without_closing_punctuation(address: str) -> str:
    unopened = {c: address.count(c) - address.count(o) for c, o in _OPENERS.items()}
    end = len(address)
    while (last := address[end - 1]) in _TRAILING or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        end -= 1
    return address[:end]
