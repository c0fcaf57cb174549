"""Lemmas: the dictionary proposes them, and a classifier of edit scripts chooses among rivals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Bools, Floats, Ints, row_runs
from twinarc.batch import Batch, Column
from twinarc.document import Sentence, Word
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import read_lexicon
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    TaskData,
    check_label_count,
    inventory,
    log_softmax,
    node_targets,
    numbered,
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
ScriptScores: TypeAlias = Callable[[Ints], Floats]  # from some words to ``[word, script]``

_READ = ("form", "upos", "xpos", "feats")
# The classifier cannot see spelling, so its say is limited. Both are chosen on English dev data.
_CONTEXT_WEIGHT = 0.7
_LEAST_CHANCE = -8.0  # as a logarithm
_WORDS_PER_RUN = 512  # a treebank may have thousands of scripts


class LemmaTask(BaseTask, frozen=True, dict=True, tag="lemmas"):
    """Lemmatisation. ``scripts[0]`` leaves a form alone, so every word has a candidate.

    ``exceptions`` has the user's own lemmas, by lookup form or by that, a tab and a UPOS tag.
    With no ``dictionary``, as for a graph's nodes, a word takes its best script.
    """

    head = "heads.LemmaHead"
    cells = ("lemma",)
    scripts: tuple[EditScript, ...]
    dictionary: Dictionary | None = None
    exceptions: dict[str, str] = {}  # noqa: RUF012

    @classmethod
    def learn(cls, data: TaskData) -> LemmaTask | None:
        if not (task := cls.of_scripts(data.words)):
            return None
        path, tags = data.lexicon, {word.upos for word in data.words}
        lexicon = read_lexicon(TextFile(Path(path).expanduser()), tags) if path else ()
        dictionary = Dictionary.learn(data.words, lexicon, "tags" in data.tasks, data.known_words)
        return replace(task, dictionary=dictionary)

    @classmethod
    def of_scripts(cls, words: Sequence[Word]) -> LemmaTask | None:
        """A classifier alone, with no dictionary."""
        scripts = inventory(_gold(word.form, word.lemma) for word in words)
        return cls((IDENTITY, *(s for s in scripts if s != IDENTITY))) if scripts else None

    def extended(self, learned: LemmaTask) -> LemmaTask:
        """Of a dictionary with tags and one without, which cannot merge, the larger stays."""
        both, old, new = super().extended(learned), self.dictionary, learned.dictionary
        if old and new and old.tagged != new.tagged:
            larger = max(new, old, key=lambda own: sum(map(len, own.lemmas.values())))
            return replace(both, dictionary=larger)
        return both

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

    def scores(self, encoded: Encoded, backend: Backend, network: str = "lemmas") -> ScriptScores:
        """The classifier, on demand, since the dictionary leaves it few words to decide."""

        def scores(words: Ints) -> Floats:
            found = backend.run(network, encoded.word_vectors(words))["scripts"]
            return check_label_count(found, self.scripts)

        if network not in self._checked_networks:  # or a damaged model would fail only in mid-job
            scores(np.arange(1))
            self._checked_networks.add(network)
        return scores

    @cached_property
    def _checked_networks(self) -> set[str]:
        return set()

    def decode(self, scores: ScriptScores, batch: Batch, options: Options = PLAIN) -> Batch:
        proposals = Column.derive(self._proposal, *(batch[cell] for cell in _READ))
        undecided = proposals.where(lambda own: not isinstance(own, str)).nonzero()[0]
        lemmas = proposals.values()
        for run in row_runs(len(undecided), _WORDS_PER_RUN):
            words = undecided[run]
            forms = batch["form"][words].map(plain_letters).values()
            chances = log_softmax(np.where(self.applicable(forms), scores(words), -np.inf))
            best = chances.argmax(axis=1).tolist()
            for row, (word, form) in enumerate(zip(words.tolist(), forms, strict=True)):
                if rivals := lemmas[word]:
                    lemmas[word] = _likeliest(rivals, chances[row])
                else:
                    lemmas[word] = normalize("NFC", self.scripts[best[row]].apply(form) or form)
        return batch.with_columns({"lemma": Column.of(lemmas)})

    def exception(self, form: str, upos: str | None) -> str | None:
        """The user's own lemma for a form under a tag, or else for the form under any."""
        key = lookup_form(plain_letters(form))
        return self.exceptions.get(f"{key}\t{upos}") or self.exceptions.get(key)

    def _proposal(self, form: str, upos: Cell, xpos: Cell, feats: Cell) -> str | list[Rival]:
        """The lemma if there is just one. Otherwise its rivals, or none if any script may do."""
        if self.exceptions and (listed := self.exception(form, upos)):
            return listed
        if len(form) > LONGEST_EDITED:  # it may be enormous, so it is kept out of the caches
            return form
        return self._rivals(form, upos, xpos, feats) if self.dictionary else []

    @cached_property
    def _rivals(self) -> Callable[..., str | list[Rival]]:
        dictionary, giving = self.dictionary, self._index.giving
        assert dictionary is not None

        def rivals(form: str, upos: Cell, xpos: Cell, feats: Cell) -> str | list[Rival]:
            form = plain_letters(form)
            found = dictionary.candidates(form, Tag(upos or "", xpos or "", feats or ""))
            if len(found) == 1:
                return next(iter(found))
            return [(lemma, odds, giving(form, lemma)) for lemma, odds in found.items()]

        return lru_cache(CACHED_FORMS)(rivals)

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
