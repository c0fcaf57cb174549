"""Finding the edit scripts that fit a form, without trying each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import or_

import numpy as np

from twinarc.arrays import Bools
from twinarc.tasks.lemmas.edit_scripts import CACHED_FORMS, LONGEST_EDITED, EditScript
from twinarc.tasks.quotes import lookup_form, plain_quotes


class ScriptIndex:
    """Which scripts fit a form. A set of scripts is an integer, with a bit for each."""

    def __init__(self, scripts: Sequence[EditScript]) -> None:
        self._prefixes = _by_start(plain_quotes(s.old_prefix) for s in scripts)
        self._suffixes = _by_start(plain_quotes(s.old_suffix)[::-1] for s in scripts)
        # A script that leaves nothing of the form must add something.
        shortest = [
            len(s.old_prefix + s.old_suffix) + (not (s.new_prefix or s.new_suffix)) for s in scripts
        ]
        needing = [0] * (max(1, *shortest) + 1)
        for number, length in enumerate(shortest):
            needing[max(length, 1)] |= 1 << number
        self._by_length: list[int] = list(accumulate(needing, or_))
        self._by_growth: dict[int, int] = defaultdict(int)
        for number, s in enumerate(scripts):
            growth = len(s.new_prefix + s.new_suffix) - len(s.old_prefix + s.old_suffix)
            self._by_growth[growth] |= 1 << number
        self._scripts, self._count = scripts, len(scripts)
        self._size = len(scripts) // 8 + 1
        self._cached_row = lru_cache(CACHED_FORMS)(self._row)

    def applicable(self, forms: Sequence[str]) -> Bools:
        """``[word, script]``: whether the script fits the form."""
        short = [form if len(form) <= LONGEST_EDITED else "" for form in forms]
        packed = np.frombuffer(b"".join(map(self._cached_row, short)), np.uint8)
        rows = packed.reshape(len(forms), self._size)
        return np.unpackbits(rows, axis=1, count=self._count, bitorder="little").view(bool)

    def giving(self, form: str, lemma: str) -> list[int]:
        """The numbers of the scripts that fit the form and turn it into this lemma."""
        fits, found = int.from_bytes(self._cached_row(form), "little"), []
        if form.isascii():  # recasing other letters may change their number
            fits &= self._by_growth.get(len(lemma) - len(form), 0)
        while fits:
            number = fits.bit_length() - 1
            fits ^= 1 << number
            if self._scripts[number].apply(form) == lemma:
                found.append(number)
        return found

    def _row(self, form: str) -> bytes:
        key = lookup_form(form)
        fits = _starting(key, self._prefixes) & _starting(key[::-1], self._suffixes)
        fits &= self._by_length[min(len(key), len(self._by_length) - 1)]
        return (fits | 1).to_bytes(self._size, "little")


def _by_start(starts: Iterable[str]) -> dict[str, int]:
    """Each start's own scripts. Its beginnings are keys too, so that a search knows to go on."""
    found: dict[str, int] = {}
    for number, start in enumerate(starts):
        for cut in range(len(start) + 1):
            found.setdefault(start[:cut], 0)
        found[start] |= 1 << number
    return found


def _starting(text: str, by_start: dict[str, int]) -> int:
    scripts = 0
    for cut in range(len(text) + 1):
        if (own := by_start.get(text[:cut])) is None:
            break
        scripts |= own
    return scripts
