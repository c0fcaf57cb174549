"""Segmentation as four decisions about each character: targets for them, and their scores."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np

from twinarc.arrays import Backend, Floats, Ints
from twinarc.document import Sentence, spell
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.features import frequent_hashes, network_inputs
from twinarc.tasks.segmentation.multiword import Clitics, is_concatenation, learn_lexicon

_CHARACTERS_PER_RUN = 1024


class Decision(IntEnum):
    """What may end at a character. These are the columns of targets and scores."""

    TOKEN = 0
    SENTENCE = 1
    MULTIWORD = 2  # the token that ends here has several words
    WORD = 3  # inside a multiword token


class SegmentationTask(msgspec.Struct, frozen=True, dict=True):
    """What the segmenter has learned outside its network.

    ``reach`` is how many characters the network sees on each side.
    """

    reach: Annotated[int, msgspec.Meta(ge=0)]
    spaces_in_words: bool
    lexicon: dict[str, tuple[str, ...]]
    features: tuple[int, ...]

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], *, reach: int, features: int) -> SegmentationTask:
        tokens = [token for sentence in sentences for token in sentence.tokens]
        characters = Characters([" ".join(spell(sentence.tokens) for sentence in sentences)])
        return cls(
            reach=reach,
            spaces_in_words=any(" " in token.form for token in tokens),
            lexicon=learn_lexicon(tokens),
            features=tuple(frequent_hashes(characters, features).tolist()),
        )

    @cached_property
    def _known(self) -> Ints:
        return np.array(self.features, dtype=np.uint32)

    @cached_property
    def clitics(self) -> Clitics:
        return Clitics.of(self.lexicon)

    def inputs(self, characters: Characters) -> dict[str, Ints]:
        return network_inputs(characters, self._known)

    def scores(self, characters: Characters, backend: Backend) -> Floats:
        """Logits ``[character, decision]``. Runs overlap, so their size changes nothing."""
        inputs = self.inputs(characters)
        scores = np.empty((len(characters), len(Decision)), dtype=np.float32)
        for start in range(0, len(characters), _CHARACTERS_PER_RUN):
            first, stop = max(0, start - self.reach), start + _CHARACTERS_PER_RUN
            run = {name: array[first : stop + self.reach] for name, array in inputs.items()}
            scores[start:stop] = backend.run("segmenter", run)["ends"][start - first : stop - first]
        return scores


def segmentation_targets(
    passages: Sequence[Sequence[tuple[Sentence, str]]],
) -> tuple[Characters, Ints]:
    """For passages of sentences, each with the space that follows it."""
    characters = Characters(["".join(spell(s.tokens) + gap for s, gap in p) for p in passages])
    ends: dict[Decision, list[int]] = {decision: [] for decision in Decision}
    concatenations = []
    for passage, offset in zip(passages, characters.offsets, strict=False):
        for sentence, gap in passage:
            for token in sentence.tokens:
                start, end = offset, offset + len(token.form)
                ends[Decision.TOKEN].append(end)
                if len(token.words) > 1:
                    ends[Decision.MULTIWORD].append(end)
                    if is_concatenation(token):
                        concatenations.append((start, end))
                        ends[Decision.WORD].append(end - len(token.words[-1].form))
                offset = end + token.space_after
            ends[Decision.SENTENCE].append(end)
            offset = end + len(gap)

    last = {d: characters.last_before(np.array(offsets)) for d, offsets in ends.items()}
    targets = np.full((len(characters), len(Decision)), NO_TARGET)
    targets[:, Decision.TOKEN] = 0
    targets[last[Decision.TOKEN], Decision.SENTENCE : Decision.WORD] = 0
    for start, end in concatenations:
        targets[characters.last_before(start) + 1 : characters.last_before(end), Decision.WORD] = 0
    for decision, indices in last.items():
        targets[indices, decision] = 1
    return characters, targets
