"""From the segmenter's scores to tokens and sentences."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.document import Token, Word
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.segmentation.characters import Characters, Gap
from twinarc.tasks.segmentation.guards import whole_spans
from twinarc.tasks.segmentation.multiword import cased_like
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

MAX_SENTENCE_TOKENS = 250
_MIN_FORCED_TOKENS = 20
_CLITIC = re.compile(r"['\u2019]\w")
_NO_SPACE = "SpaceAfter=No"
_NO_SPACE_CELLS = ("_",) * 7 + (_NO_SPACE,)


class Cuts:
    """The tokens of some passages, numbered from 0. Every character is in exactly one.

    ``break_scores`` adds evidence for sentence breaks, given each token's last character.
    """

    def __init__(
        self,
        task: SegmentationTask,
        characters: Characters,
        scores: Floats,
        break_scores: Callable[[Ints], Floats],
    ) -> None:
        self._task, self._characters, self._scores = task, characters, scores
        cut = scores[:, Decision.TOKEN] > 0
        multiword = scores[:, Decision.MULTIWORD] > 0
        self._whole = characters.glued.copy()
        for start, end in whole_spans(characters.text):
            before, last = int(characters.last_before(start)), int(characters.last_before(end))
            self._whole[before + 1 : last] = True
            cut[before], multiword[last] = True, False
            # A clitic may still join it: "example.com's".
            cut[last] |= not _CLITIC.match(characters.text, end)
        cut &= ~self._whole
        cut |= characters.gaps >= (Gap.BREAK if task.spaces_in_words else Gap.SPACE)

        lasts = np.flatnonzero(cut)
        firsts = np.concatenate([[0], lasts[:-1] + 1])[: len(lasts)]
        self._sentence_scores = scores[lasts, Decision.SENTENCE] + break_scores(lasts)
        self._bounds: list[int] = np.searchsorted(lasts, characters.bounds).tolist()
        self._tokens: list[tuple[int, int, int, int, bool, bool]] = list(
            zip(
                firsts.tolist(),
                lasts.tolist(),
                characters.starts[firsts].tolist(),
                characters.ends[lasts].tolist(),
                multiword[lasts].tolist(),
                (characters.gaps[lasts] == Gap.NONE).tolist(),
                strict=True,
            )
        )

    def sentences(self, passage: int, *, one_sentence: bool) -> Iterator[range]:
        """The token numbers of each sentence in a passage."""
        start, end = self._bounds[passage : passage + 2]
        if one_sentence:
            yield range(start, end)
            return
        breaks = np.flatnonzero(self._sentence_scores[start : end - 1] > 0) + start + 1
        for stop in [*breaks.tolist(), end]:
            # Text with no sign of a sentence's end is cut where one is least unlikely.
            while stop - start > MAX_SENTENCE_TOKENS:
                earliest = start + _MIN_FORCED_TOKENS
                choices = self._sentence_scores[earliest : start + MAX_SENTENCE_TOKENS]
                forced = earliest + int(choices.argmax()) + 1
                yield range(start, forced)
                start = forced
            yield range(start, stop)
            start = stop

    def tokens(self, numbers: range, shift: int) -> list[Token]:
        """One sentence's tokens. ``shift`` turns offsets in the passages into the input's."""
        text, tokens, words = self._characters.text, [], 0
        for first, last, start, end, multiword, tight in self._tokens[numbers.start : numbers.stop]:
            form, span = text[start:end], (start + shift, end + shift)
            if multiword and (forms := self._expansion(form, first, last)):
                token = Token(form, [Word(n, f) for n, f in enumerate(forms, words + 1)], span)
                if tight:
                    token.cells = _NO_SPACE_CELLS
            else:
                token = Token(
                    form, [Word(words + 1, form, misc=_NO_SPACE if tight else None)], span
                )
            words += len(token.words)
            tokens.append(token)
        return tokens

    def _expansion(self, form: str, first: int, last: int) -> list[str] | None:
        """The words of a multiword token: from the lexicon, or cut at the best split point."""
        characters, key = self._characters, lookup_form(form)
        if characters.gaps[first:last].any():
            return None
        words = self._task.lexicon.get(key)
        if words and "".join(words) != key:
            return cased_like(form, words)
        if len(key) != last + 1 - first:  # lowering İ lengthens it
            return cased_like(form, words) if words else None
        if words:
            splits = [first + length - 1 for length in accumulate(map(len, words[:-1]))]
        elif points := [first + length - 1 for length in self._task.clitics.split_points(key)]:
            splits = [points[self._scores[points, Decision.WORD].argmax()]]
            if self._scores[splits[0], Decision.WORD] <= 0:
                return None
        else:
            return None
        if self._whole[splits].any():
            return None
        offsets = [characters.starts[first], *characters.ends[[*splits, last]]]
        return [characters.text[start:end] for start, end in pairwise(offsets)]
