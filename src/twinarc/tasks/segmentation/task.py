"""Segmentation as four decisions about each character."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.document import Sentence, spell
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.contractions import Contractions
from twinarc.tasks.segmentation.exceptions import Exceptions
from twinarc.tasks.segmentation.features import (
    KnownFeatures,
    Words,
    frequent_hashes,
    network_inputs,
    token_inputs,
)
from twinarc.tasks.segmentation.multiword import Clitics, is_concatenation, learn_lexicon
from twinarc.tasks.segmentation.scripts import Scripts
from twinarc.tasks.segmentation.word_classes import WordClasses

_ROWS_PER_RUN = 1024  # more would fall out of the cache


class Decision(IntEnum):
    """What may end at a character. These are the columns of targets and scores."""

    TOKEN = 0
    SENTENCE = 1
    MULTIWORD = 2  # the token that ends here has several words
    WORD = 3  # inside a multiword token


class SegmentationTask(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    """What the segmenter has learned outside its network.

    ``reach`` is how many characters the network sees on each side. ``break_reach`` is how many
    tokens a second network sees, which only weighs sentence breaks; 0 if there is none.
    ``word_classes`` is ``None`` in a model whose networks do not read them. ``exceptions`` are
    the user's, and are no part of a saved model. ``unmarked_cost`` is taken from the log odds of a
    sentence break that has neither punctuation nor a line break. ``most_clitics`` is how many may
    be cut off a token that the lexicon lacks.
    """

    reach: Annotated[int, msgspec.Meta(ge=0)]
    spaces_in_words: bool
    lexicon: dict[str, tuple[str, ...]]
    features: tuple[int, ...]
    break_reach: Annotated[int, msgspec.Meta(ge=0)] = 0
    word_classes: WordClasses | None = None
    exceptions: Exceptions | None = None
    unmarked_cost: float = 0
    contractions: Contractions | None = None
    most_clitics: int = 1

    @classmethod
    def learn(
        cls, sentences: Sequence[Sentence], *, reach: int, features: int, break_reach: int = 0
    ) -> SegmentationTask:
        tokens = [token for sentence in sentences for token in sentence.tokens]
        characters = Characters([" ".join(spell(sentence.tokens) for sentence in sentences)])
        return cls(
            reach=reach,
            spaces_in_words=any(" " in token.form for token in tokens),
            lexicon=learn_lexicon(tokens),
            features=tuple(frequent_hashes(characters, features).tolist()),
            break_reach=break_reach,
            most_clitics=max([1, *(len(t.words) - 1 for t in tokens if is_concatenation(t))]),
        )

    def extended(self, learned: SegmentationTask) -> SegmentationTask:
        """For fine-tuning: the same features, with what a new treebank adds to the rest."""
        old, new = self.word_classes, learned.word_classes
        contractions = self.contractions and self.contractions.extended(learned.contractions)
        return msgspec.structs.replace(
            self,
            spaces_in_words=self.spaces_in_words or learned.spaces_in_words,
            lexicon=self.lexicon | learned.lexicon,
            contractions=contractions or learned.contractions,
            unmarked_cost=learned.unmarked_cost,
            word_classes=old.extended(new) if old and new else old or new,
        )

    def within(self, shared: SegmentationTask) -> SegmentationTask:
        """One treebank's task, with the features of all of them and the user's exceptions."""
        return msgspec.structs.replace(self, features=shared.features, exceptions=shared.exceptions)

    def with_exceptions(
        self, abbreviations: Iterable[str], tokens: Iterable[str]
    ) -> SegmentationTask:
        """A copy that keeps these abbreviations with their dots, and these tokens whole."""
        own = self.exceptions or Exceptions((), ())
        more = Exceptions.of([*own.abbreviations, *abbreviations], [*own.tokens, *tokens])
        return msgspec.structs.replace(self, exceptions=more)

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self._known)

    @cached_property
    def _known(self) -> KnownFeatures:
        return KnownFeatures(self.features)

    @cached_property
    def _clitics(self) -> Clitics:
        return Clitics.of(self.lexicon)

    def split_points(self, key: str, word_scores: Floats) -> list[int]:
        """The offsets at which to cut a multiword token that nothing lists. There may be none."""
        points = self._clitics.split_points(key, word_scores, self.most_clitics)
        enclitics = self.contractions.enclitics if self.contractions else None
        if points and enclitics and not enclitics.may_follow(key[: points[0]], key):
            return []
        return points

    def inputs(self, characters: Characters) -> dict[str, Ints]:
        words = Words(characters)
        inputs = network_inputs(characters, self._known, words)
        if self.word_classes:
            inputs["classes"] = self.word_classes.numbers(characters, words)
        return inputs

    def inside_abbreviations(self, inputs: Mapping[str, Ints]) -> Bools:
        """The characters that the next one joins, since an abbreviation keeps its dot."""
        if self.word_classes is None or not self.word_classes.keeps_dot:
            return np.zeros(len(inputs["features"]), bool)
        return self.word_classes.inside_abbreviations(inputs["classes"])

    @property
    def splits_final_dot(self) -> bool:
        return bool(self.word_classes and self.word_classes.splits_final_dot)

    def scores(self, inputs: Mapping[str, Ints], backend: Backend) -> Floats:
        """Logits ``[character, decision]``."""
        return _in_runs(backend, "segmenter", inputs, self.reach, len(Decision))

    def break_scores(self, inputs: Mapping[str, Ints], backend: Backend, lasts: Ints) -> Floats:
        """What to add to the ``SENTENCE`` logits of the tokens that end at ``lasts``."""
        if not self.break_reach:
            return np.zeros(len(lasts), np.float32)
        return _in_runs(backend, "breaks", token_inputs(inputs, lasts), self.break_reach, 1)[:, 0]


def _in_runs(
    backend: Backend, network: str, inputs: Mapping[str, Ints], reach: int, columns: int
) -> Floats:
    """Runs overlap by the network's reach, so their size changes nothing."""
    if 0 < len(inputs["features"]) <= _ROWS_PER_RUN:
        return backend.run(network, inputs)["ends"]
    scores = np.empty((len(inputs["features"]), columns), dtype=np.float32)
    for start in range(0, len(scores), _ROWS_PER_RUN):
        first, stop = max(0, start - reach), start + _ROWS_PER_RUN
        run = {name: array[first : stop + reach] for name, array in inputs.items()}
        scores[start:stop] = backend.run(network, run)["ends"][start - first : stop - first]
    return scores
