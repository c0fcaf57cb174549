"""From the segmenter's scores to tokens and sentences."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from twinarc.arrays import Floats, Ints, offsets_of
from twinarc.batch import NOWHERE, Batch, Column, Header, Range
from twinarc.document import NO_SPACE, PREDICTED_CELLS
from twinarc.packing import Packing
from twinarc.tasks.quotes import lookup_form, plain_letters
from twinarc.tasks.segmentation.characters import Characters, Gap, run_lengths
from twinarc.tasks.segmentation.multiword import cased_like
from twinarc.tasks.segmentation.rules import BREAK_RULES, TOKEN_RULES, Decisions
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

MAX_SENTENCE_TOKENS = 250
_MIN_FORCED_TOKENS = 20
_CLOSING_QUOTES = "\"'\u2019”»"


class Cuts:
    """The tokens of some passages, numbered from 0. Every character is in exactly one.

    ``break_scores`` adds evidence for sentence breaks, given each token's last character.
    """

    def __init__(
        self,
        task: SegmentationTask,
        characters: Characters,
        inputs: Mapping[str, Ints],
        scores: Floats,
        break_scores: Callable[[Ints], Floats],
    ) -> None:
        self._task, self._characters, self._scores = task, characters, scores
        self._found = found = Decisions(task, characters, inputs, scores)
        for rule in TOKEN_RULES:
            rule(found)
        self._lasts = lasts = found.cut.nonzero()[0]
        found.breaks[lasts] = scores[lasts, Decision.SENTENCE] + break_scores(lasts)
        for rule in BREAK_RULES:
            rule(found)
        self._sentence_scores = found.breaks[lasts]
        self._breaks: list[int] = ((self._sentence_scores > 0).nonzero()[0] + 1).tolist()
        self._bounds: list[int] = lasts.searchsorted(characters.bounds).tolist()

    def sentences(self, passage: int, *, one_sentence: bool) -> Iterator[range]:
        """The token numbers of each sentence in a passage."""
        start, end = self._bounds[passage : passage + 2]
        if start == end:
            return
        if one_sentence:
            yield range(start, end)
            return
        breaks = self._breaks[bisect_right(self._breaks, start) : bisect_left(self._breaks, end)]
        for stop in [*breaks, end]:
            # Text with no sign of a sentence's end is cut where one is least unlikely.
            while stop - start > MAX_SENTENCE_TOKENS:
                earliest = start + _MIN_FORCED_TOKENS
                choices = self._sentence_scores[earliest : start + MAX_SENTENCE_TOKENS]
                forced = earliest + int(choices.argmax()) + 1
                yield range(start, forced)
                start = forced
            yield range(start, stop)
            start = stop

    def batch(self, sentences: Sequence[range]) -> Batch:
        """The words of all the sentences, with offsets into the passages' joined text."""
        characters, found = self._characters, self._found
        stops = np.array([numbers.stop for numbers in sentences], np.int64)
        dots = self._final_dots(sentences)
        lasts = np.sort(np.concatenate([self._lasts, dots - 1])) if len(dots) else self._lasts
        bounds = np.concatenate([[0], lasts.searchsorted(self._lasts[stops - 1]) + 1])
        firsts = np.concatenate([[0], lasts + 1])[:-1]
        places, text = np.empty((len(lasts), 3), np.int64), characters.text
        places[:, 0], places[:, 1], places[:, 2] = (
            characters.starts[firsts],
            characters.ends[lasts],
            NOWHERE,
        )
        forms = [text[start:end] for start, end in zip(*places.T[:2].tolist(), strict=True)]
        is_tight = characters.gaps[lasts] == Gap.NONE
        tokens = Column.of(forms)

        expands = found.multiword[lasts]
        if contractions := self._task.contractions:
            expands |= tokens.where(contractions.has) & ~found.kept[lasts]
        for dot in lasts.searchsorted(dots).tolist():  # an abbreviation without it is one word
            expands[dot - 1 : bounds[bounds.searchsorted(dot, "right")]] = False
        headers = [Header([], from_raw_text=True) for _ in sentences]
        sizes, expansions = np.ones(len(forms), np.int64), {}
        for token in expands.nonzero()[0].tolist():
            if words := self._expansion(forms[token], int(firsts[token]), int(lasts[token])):
                sizes[token], expansions[token] = len(words), words
        offsets = offsets_of(sizes)
        for token, words in expansions.items():
            sentence = bounds.searchsorted(token, "right") - 1
            cells = (*["_"] * len(PREDICTED_CELLS), NO_SPACE if is_tight[token] else "_")
            place = int(offsets[token] - offsets[bounds[sentence]])
            headers[sentence].ranges[place] = Range(len(words), forms[token], cells)
        if expansions:
            tokens = Column.of([w for n, f in enumerate(forms) for w in expansions.get(n, (f,))])

        miscs = Column((is_tight & (sizes == 1)).astype(np.int64).repeat(sizes), (None, NO_SPACE))
        packing = Packing(offsets[bounds[1:]] - offsets[bounds[:-1]])
        return Batch(
            headers, packing, {"form": tokens, "misc": miscs}, places.repeat(sizes, axis=0)
        )

    def _final_dots(self, sentences: Sequence[range]) -> Ints:
        """The dots that abbreviations give up to be full stops, by their characters."""
        characters, lasts, dots = self._characters, self._lasts, []
        is_loose = self._found.loose_dot[lasts - 1] & (run_lengths(lasts) > 1)
        loose = set(is_loose.nonzero()[0].tolist())
        for numbers in sentences if loose else ():
            final = numbers[-1]
            if len(numbers) > 1:
                opening = characters.text[characters.starts[lasts[final - 1] + 1]]
                final -= opening in _CLOSING_QUOTES
            if final in loose:
                dots.append(lasts[final])
        return np.array(dots, np.int64)

    def _expansion(self, form: str, first: int, last: int) -> list[str] | None:
        """The words of a multiword token: from the lexicon, or cut at the best split point."""
        characters, key = self._characters, lookup_form(plain_letters(form))
        if characters.gaps[first:last].any():
            return None
        words, contractions = self._task.lexicon.get(key), self._task.contractions
        words = words or (contractions.words(key) if contractions else None)
        if words and "".join(words) != key:
            return cased_like(form, words)
        if len(key) != last + 1 - first:  # lowering İ lengthens it
            return cased_like(form, words) if words else None
        if words:
            splits = [first + length - 1 for length in accumulate(map(len, words[:-1]))]
        elif points := self._task.split_points(key, self._scores[first:last, Decision.WORD]):
            splits = [first + point - 1 for point in points]
        else:
            return None
        if self._found.whole[splits].any():
            return None
        offsets = [characters.starts[first], *characters.ends[[*splits, last]]]
        return [characters.text[start:end] for start, end in pairwise(offsets)]
