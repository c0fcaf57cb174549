"""Lemmas: a classifier chooses among the edit scripts that apply to the word."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from unicodedata import normalize

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    fitting,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.edit_scripts import IDENTITY, EditScript, edit_script
from twinarc.tasks.quotes import levelled, plain_quotes

_CACHED_FORMS = 1 << 15
_LONGEST_EDITED = 100  # anything longer is an address or data, and is its own lemma


class _Candidates:
    """Which scripts fit a form. Forms with the same removable ends share one answer."""

    def __init__(self, scripts: Sequence[EditScript]) -> None:
        self._by_ends: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, script in enumerate(scripts):
            ends = plain_quotes(script.old_prefix), plain_quotes(script.old_suffix)
            self._by_ends[ends].append(number)
        self._prefixes, self._suffixes = map(frozenset, zip(*self._by_ends, strict=True))
        self._adds = np.array([bool(script.new_prefix or script.new_suffix) for script in scripts])
        self.row = lru_cache(_CACHED_FORMS)(self._row)
        self._shared_row = lru_cache(_CACHED_FORMS // 8)(self._row_for_ends)

    def _row(self, form: str) -> Bools:
        key = levelled(form)
        cuts = range(len(key) + 1 if key else 0)
        prefixes = [key[:cut] for cut in cuts if key[:cut] in self._prefixes]
        return self._shared_row(
            *(
                (prefix, key[cut:], len(prefix) == cut)
                for cut in cuts
                if key[cut:] in self._suffixes
                for prefix in prefixes
                if len(prefix) <= cut and (prefix, key[cut:]) in self._by_ends
            )
        )

    def _row_for_ends(self, *ends: tuple[str, str, bool]) -> Bools:
        row = np.zeros(len(self._adds), dtype=bool)
        for prefix, suffix, leaves_nothing in ends:
            numbers = self._by_ends[prefix, suffix]
            row[numbers] = self._adds[numbers] if leaves_nothing else True
        row[0] = True
        return row


class LemmaTask(BaseTask, frozen=True, dict=True, tag="lemmas"):
    """``scripts[0]`` leaves a form alone, so every word has a candidate."""

    scripts: tuple[EditScript, ...]

    @classmethod
    def learn(cls, words: Sequence[Word]) -> LemmaTask | None:
        scripts = inventory(_gold(word.form, word.lemma) for word in words)
        return cls((IDENTITY, *(s for s in scripts if s != IDENTITY))) if scripts else None

    @cached_property
    def _numbers(self) -> dict[EditScript | None, int]:
        return numbered(self.scripts)

    @cached_property
    def _candidates(self) -> _Candidates:
        return _Candidates(self.scripts)

    def applicable(self, forms: Sequence[str]) -> Bools:
        """``[word, script]``: whether the script fits the form."""
        row = self._candidates.row
        return np.array([row(form if len(form) <= _LONGEST_EDITED else "") for form in forms])

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        return self.word_targets(sentence.words)

    def word_targets(self, words: Sequence[Word]) -> dict[str, Ints]:
        scripts = (_gold(word.form, word.lemma) for word in words)
        return {"scripts": node_targets(self._numbers.get(s, NO_TARGET) for s in scripts)}

    def masks(self, forms: Sequence[str]) -> dict[str, Bools]:
        return {"applicable": self.applicable(forms)}

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        for words, vectors in encoded.word_runs():
            scores = backend.run("lemmas", {"vectors": vectors})["scripts"]
            for word, lemma in zip(words, self.lemmas(words, scores), strict=True):
                word.lemma = lemma

    def lemmas(self, words: Sequence[Word], scores: Floats) -> list[str]:
        forms = [normalize("NFC", word.form) for word in words]
        scores = fitting(scores, self.scripts)
        chosen = np.where(self.applicable(forms), scores, -np.inf).argmax(axis=1).tolist()
        # A form that stays as it is may be enormous, so it is kept out of the cache.
        return [self._lemma(f, n) if n else f for f, n in zip(forms, chosen, strict=True)]

    @cached_property
    def _lemma(self) -> Callable[[str, int], str]:
        def lemma(form: str, script: int) -> str:
            return normalize("NFC", self.scripts[script].apply(form) or form)

        return lru_cache(_CACHED_FORMS)(lemma)

    def labels(self) -> dict[str, Sequence[str]]:
        return {"lemma scripts": [str(script) for script in self.scripts]}

    def metrics(self) -> Sequence[str]:
        return ["Lemmas"]


@lru_cache(_CACHED_FORMS)
def _gold(form: str, lemma: str | None) -> EditScript | None:
    if lemma is None or len(form) > _LONGEST_EDITED:
        return None
    return edit_script(normalize("NFC", form), normalize("NFC", lemma))
