"""Lemmas: a classifier chooses among the edit scripts that apply to the word."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    TaskData,
    check_label_count,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.lemmas.edit_scripts import IDENTITY, EditScript, edit_script
from twinarc.tasks.quotes import lookup_form, plain_quotes

_CACHED_FORMS = 1 << 15
_LONGEST_EDITED = 100  # anything longer is an address or data, and is its own lemma
_KNOWN_LEAD = 4.0  # in log odds, chosen on English dev data
_SHORTEST_CUT = 3  # almost any two letters are some word of a treebank
_WITHOUT_JOINERS = str.maketrans("", "", "'’-")


class _Candidates:
    """Which scripts fit a form. A set of scripts is an integer, with a bit for each."""

    def __init__(self, scripts: Sequence[EditScript]) -> None:
        self._prefixes = _by_start(plain_quotes(s.old_prefix) for s in scripts)
        self._suffixes = _by_start(plain_quotes(s.old_suffix)[::-1] for s in scripts)
        # A script that leaves nothing of the form must add something.
        shortest = [
            len(s.old_prefix + s.old_suffix) + (not (s.new_prefix or s.new_suffix)) for s in scripts
        ]
        self._by_length = [
            sum(1 << number for number, own in enumerate(shortest) if max(own, 1) <= length)
            for length in range(max(shortest) + 1)
        ]
        self.size = len(scripts) // 8 + 1
        self.row = lru_cache(_CACHED_FORMS)(self._row)

    def _row(self, form: str) -> bytes:
        key = lookup_form(form)
        fits = _starting(key, self._prefixes) & _starting(key[::-1], self._suffixes)
        fits &= self._by_length[min(len(key), len(self._by_length) - 1)]
        return (fits | 1).to_bytes(self.size, "little")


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


class LemmaTask(BaseTask, frozen=True, dict=True, tag="lemmas"):
    """``scripts[0]`` leaves a form alone, so every word has a candidate.

    The network does not see what a script spells, and may make "chas" of "chased". So a lower-case
    lemma that is not in ``known`` gives way to one that is, if its script scores nearly as well.
    """

    head = "heads.LemmaHead"
    cells = ("lemma",)
    scripts: tuple[EditScript, ...]
    known: tuple[str, ...] = ()

    @classmethod
    def learn(cls, data: TaskData) -> LemmaTask | None:
        task = cls.of_scripts(data.words)
        return task and task.knowing(data.words)

    @classmethod
    def of_scripts(cls, words: Sequence[Word]) -> LemmaTask | None:
        scripts = inventory(_gold(word.form, word.lemma) for word in words)
        return cls((IDENTITY, *(s for s in scripts if s != IDENTITY))) if scripts else None

    def knowing(self, words: Iterable[Word]) -> LemmaTask:
        """With these words' lemmas, but for names, numbers and addresses."""
        lemmas = {normalize("NFC", word.lemma) for word in words if word.lemma}
        return replace(self, known=tuple(sorted(filter(_is_plain, lemmas))))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.known)

    @cached_property
    def _numbers(self) -> dict[EditScript | None, int]:
        return numbered(self.scripts)

    @cached_property
    def _candidates(self) -> _Candidates:
        return _Candidates(self.scripts)

    def applicable(self, forms: Sequence[str]) -> Bools:
        """``[word, script]``: whether the script fits the form."""
        short = [form if len(form) <= _LONGEST_EDITED else "" for form in forms]
        packed = np.frombuffer(b"".join(map(self._candidates.row, short)), np.uint8)
        rows = packed.reshape(len(forms), self._candidates.size)
        return np.unpackbits(rows, axis=1, count=len(self.scripts), bitorder="little").view(bool)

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
        scores = np.where(self.applicable(forms), check_label_count(scores, self.scripts), -np.inf)
        chosen = scores.argmax(axis=1).tolist()
        # A form that stays as it is may be enormous, so it is kept out of the cache.
        lemmas = [self._lemma(f, n) if n else f for f, n in zip(forms, chosen, strict=True)]
        if known := self._known:
            for row, lemma in enumerate(lemmas):
                if lemma not in known and lemma.islower() and len(lemma) <= _LONGEST_EDITED:
                    lemmas[row] = self._known_rival(forms[row], lemma, scores[row]) or lemma
        return lemmas

    def _known_rival(self, form: str, lemma: str, scores: Floats) -> str | None:
        close = np.flatnonzero(scores > scores.max() - _KNOWN_LEAD)
        rivals = (self._lemma(form, n) for n in sorted(close.tolist(), key=lambda n: -scores[n]))
        shortest = min(_SHORTEST_CUT, len(lemma))
        return next((r for r in rivals if r in self._known and len(r) >= shortest), None)

    @cached_property
    def _lemma(self) -> Callable[[str, int], str]:
        def lemma(form: str, script: int) -> str:
            return normalize("NFC", self.scripts[script].apply(form) or form)

        return lru_cache(_CACHED_FORMS)(lemma)

    def cell_labels(self) -> dict[str, tuple[EditScript, ...]]:
        return {"lemma": self.scripts}

    def labels(self) -> dict[str, Sequence[str]]:
        return {"lemma scripts": [str(script) for script in self.scripts]}

    def metrics(self) -> Sequence[str]:
        return ["Lemmas"]


def _is_plain(lemma: str) -> bool:
    return lemma.islower() and lemma.rstrip(".").translate(_WITHOUT_JOINERS).isalpha()


@lru_cache(_CACHED_FORMS)
def _gold(form: str, lemma: str | None) -> EditScript | None:
    if lemma is None or len(form) > _LONGEST_EDITED:
        return None
    return edit_script(normalize("NFC", form), normalize("NFC", lemma))
