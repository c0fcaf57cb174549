"""Lemmas: the dictionary proposes them, and a classifier of edit scripts chooses among rivals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.document import Sentence, Word
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import read_lexicon
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    TaskData,
    check_label_count,
    inventory,
    log_softmax,
    node_targets,
    numbered,
    row_runs,
)
from twinarc.tasks.lemmas.applicable import ScriptIndex
from twinarc.tasks.lemmas.dictionary import Dictionary, Tag
from twinarc.tasks.lemmas.edit_scripts import (
    CACHED_FORMS,
    IDENTITY,
    LONGEST_EDITED,
    EditScript,
    edit_script,
)
from twinarc.tasks.quotes import lookup_form, plain_letters

Cell: TypeAlias = str | None
Rival: TypeAlias = tuple[str, float, list[int]]  # a lemma, its log odds, the scripts that give it

_READ = ("form", "upos", "xpos", "feats")
# The classifier cannot see spelling, so its say is limited. Both are chosen on English dev data.
_CONTEXT_WEIGHT = 0.7
_LEAST_CHANCE = -8.0  # as a logarithm
_KNOWN_LEAD = 4.0  # in log odds
_SHORTEST_CUT = 3  # almost any two letters are some word of a treebank


class LemmaTask(BaseTask, frozen=True, dict=True, tag="lemmas"):
    """Lemmatisation. ``scripts[0]`` leaves a form alone, so every word has a candidate.

    ``exceptions`` has the user's own lemmas, by lookup form or by that, a tab and a UPOS tag.
    Models of format 1 have no ``dictionary``. They take the best script's lemma or, if that is not
    in ``known``, a close rival's that is.
    """

    head = "heads.LemmaHead"
    cells = ("lemma",)
    scripts: tuple[EditScript, ...]
    known: tuple[str, ...] = ()
    dictionary: Dictionary | None = None
    exceptions: dict[str, str] = {}  # noqa: RUF012

    @classmethod
    def learn(cls, data: TaskData) -> LemmaTask | None:
        if not (task := cls.of_scripts(data.words)):
            return None
        path, tags = data.settings.lemmas.lexicon, {word.upos for word in data.words}
        lexicon = read_lexicon(TextFile(Path(path).expanduser()), tags) if path else ()
        return replace(task, dictionary=Dictionary.learn(data.words, lexicon, "tags" in data.tasks))

    @classmethod
    def of_scripts(cls, words: Sequence[Word]) -> LemmaTask | None:
        """A classifier alone, with no dictionary."""
        scripts = inventory(_gold(word.form, word.lemma) for word in words)
        return cls((IDENTITY, *(s for s in scripts if s != IDENTITY))) if scripts else None

    def extended(self, learned: LemmaTask) -> LemmaTask:
        """A dictionary of a few sentences would know far less than a model of format 1 does."""
        both = super().extended(learned)
        if not (self.dictionary and learned.dictionary):
            taught = learned.dictionary.lemmas.values() if learned.dictionary else ()
            if sum(map(len, taught)) < len(self.known):
                return replace(both, dictionary=self.dictionary)
        elif self.dictionary.tagged != learned.dictionary.tagged:
            return replace(both, dictionary=learned.dictionary)
        return replace(both, known=())

    def shared(self) -> LemmaTask:
        return LemmaTask(self.scripts)

    def within(self, shared: LemmaTask) -> LemmaTask:
        return replace(self, exceptions=shared.exceptions, corpora=shared.corpora)

    def requires(self) -> tuple[str, ...]:
        by_tag = any("\t" in key for key in self.exceptions)
        return ("tags",) if by_tag or (self.dictionary and self.dictionary.tagged) else ()

    def with_exceptions(self, lemmas: Mapping[str, str]) -> LemmaTask:
        return replace(self, exceptions=self.exceptions | dict(lemmas))

    @cached_property
    def _numbers(self) -> dict[EditScript | None, int]:
        return numbered(self.scripts)

    @cached_property
    def _index(self) -> ScriptIndex:
        return ScriptIndex(self.scripts)

    def applicable(self, forms: Sequence[str]) -> Bools:
        return self._index.applicable(forms)

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        return self.word_targets(sentence.words)

    def word_targets(self, words: Sequence[Word]) -> dict[str, Ints]:
        scripts = (_gold(word.form, word.lemma) for word in words)
        return {"scripts": node_targets(self._numbers.get(s, NO_TARGET) for s in scripts)}

    def masks(self, forms: Sequence[str]) -> dict[str, Bools]:
        return {"applicable": self.applicable(forms)}

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        forms, upos, xpos, feats = map(encoded.column, _READ)
        lemmas: list[str] = []
        for run in row_runs(len(forms)):

            def scores(asked: list[int], rows: Ints = encoded.word_rows[run]) -> Floats:
                return backend.run("lemmas", {"vectors": encoded.vectors[rows[asked]]})["scripts"]

            lemmas += self._lemmas(forms[run], [upos[run], xpos[run], feats[run]], scores)
        if self.exceptions:
            listed = map(self.exception, forms, upos)
            lemmas = [own or lemma for own, lemma in zip(listed, lemmas, strict=True)]
        encoded.fill("lemma", lemmas)

    def exception(self, form: str, upos: str | None) -> str | None:
        """The user's own lemma for a form under a tag, or else for the form under any."""
        key = lookup_form(plain_letters(form))
        return self.exceptions.get(f"{key}\t{upos}") or self.exceptions.get(key)

    def lemmas(self, words: Sequence[Word], scores: Callable[[list[int]], Floats]) -> list[str]:
        """Each word's lemma. ``scores`` runs the classifier on some of the words, by index."""
        forms, *tags = ([getattr(word, cell) for word in words] for cell in _READ)
        return self._lemmas(forms, tags, scores)

    def _lemmas(
        self, written: list[str], tags: list[list[Cell]], scores: Callable[[list[int]], Floats]
    ) -> list[str]:
        # A form that stays as it is may be enormous, so it is kept out of the caches.
        rivals = self._rivals
        found: list[Any] = [
            rivals(form, upos, xpos, feats) if len(form) <= LONGEST_EDITED else form
            for form, upos, xpos, feats in zip(written, *tags, strict=True)
        ]
        if not (rows := [row for row, own in enumerate(found) if not isinstance(own, str)]):
            if written and not self._checked:  # or a damaged model would fail only in mid-job
                self._checked.append(len(check_label_count(scores([0]), self.scripts)))
            return found
        forms = [plain_letters(written[row]) for row in rows]
        logits = check_label_count(scores(rows), self.scripts)
        logits = np.where(self.applicable(forms), logits, -np.inf)
        if self.dictionary:
            for row, chances in zip(rows, log_softmax(logits), strict=True):
                found[row] = _likeliest(found[row], chances)
            return found
        best = map(self._known_lemma, forms, logits.argmax(axis=1).tolist())
        for place, (row, lemma) in enumerate(zip(rows, best, strict=True)):
            found[row] = lemma or self._by_script(forms[place], logits[place])
        return found

    @cached_property
    def _rivals(self) -> Callable[..., str | list[Rival]]:
        dictionary, giving = self.dictionary, self._index.giving

        def rivals(form: str, upos: Cell, xpos: Cell, feats: Cell) -> str | list[Rival]:
            """The lemma if there is just one, and with no dictionary an empty list."""
            if dictionary is None:
                return []
            form = plain_letters(form)
            found = dictionary.candidates(form, Tag(upos or "", xpos or "", feats or ""))
            if len(found) == 1:
                return next(iter(found))
            return [(lemma, odds, giving(form, lemma)) for lemma, odds in found.items()]

        return lru_cache(CACHED_FORMS)(rivals)

    @cached_property
    def _known_lemma(self) -> Callable[[str, int], str | None]:
        def known_lemma(form: str, script: int) -> str | None:
            lemma = self.scripts[script].apply(form)
            return lemma if lemma in self._known else None

        return lru_cache(CACHED_FORMS)(known_lemma)

    @cached_property
    def _checked(self) -> list[int]:
        """Empty until the classifier is known to have an output for each script."""
        return []

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.known)

    def _by_script(self, form: str, logits: Floats) -> str:
        close = (logits > logits.max() - _KNOWN_LEAD).nonzero()[0].tolist()
        ranked = (self.scripts[n].apply(form) for n in sorted(close, key=lambda n: -logits[n]))
        best, *others = (normalize("NFC", lemma or form) for lemma in ranked)
        if best in self._known or not best.islower():
            return best
        shortest = min(_SHORTEST_CUT, len(best))
        return next((r for r in others if r in self._known and len(r) >= shortest), best)

    def cell_labels(self) -> dict[str, tuple[EditScript, ...]]:
        return {"lemma": self.scripts}

    def labels(self) -> dict[str, Sequence[str]]:
        return {"lemma scripts": [str(script) for script in self.scripts]}

    def metrics(self) -> Sequence[str]:
        return ["Lemmas"]


def _likeliest(rivals: Sequence[Rival], chances: Floats) -> str:
    totals = [
        odds + _CONTEXT_WEIGHT * max([_LEAST_CHANCE, *map(chances.item, scripts)])
        for _, odds, scripts in rivals
    ]
    return rivals[totals.index(max(totals))][0]


def _gold(form: str, lemma: str | None) -> EditScript | None:
    if lemma is None or len(form) > LONGEST_EDITED:
        return None
    return edit_script(normalize("NFC", form), normalize("NFC", lemma))
