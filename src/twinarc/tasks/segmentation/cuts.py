"""From the segmenter's scores to tokens and sentences."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.document import Token, Word
from twinarc.tasks.quotes import lookup_form, plain_letters
from twinarc.tasks.segmentation.characters import Characters, Gap, Kind, following
from twinarc.tasks.segmentation.guards import whole_spans
from twinarc.tasks.segmentation.layout import Layout
from twinarc.tasks.segmentation.multiword import cased_like
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

MAX_SENTENCE_TOKENS = 250
_MIN_FORCED_TOKENS = 20
_CLITIC = re.compile(r"['\u2019]\w")
_CLOSING_QUOTES = "\"'\u2019”»"
# With no space to show it, the networks may give these to the next sentence.
_STOP_AND_CLOSERS = re.compile(r"[。\uff01\uff1f][”\u2019」』》】\uff09]+")
_NO_SPACE = "SpaceAfter=No"
_NO_SPACE_CELLS = ("_",) * 7 + (_NO_SPACE,)
# A token's first and last character, its span, and whether it is multiword and has no space after.
_Cut: TypeAlias = tuple[int, int, int, int, bool, bool]


class Cuts:
    """The tokens of some passages, numbered from 0. Every character is in exactly one.

    ``break_scores`` adds evidence for sentence breaks, given each token's last character. The
    networks are overruled for addresses, abbreviations, unseen scripts, lists and the user's
    exceptions.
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
        self._cut = cut = scores[:, Decision.TOKEN] > 0
        self._multiword = multiword = scores[:, Decision.MULTIWORD] > 0
        self._whole = characters.glued | task.scripts.inside_unseen_words(characters)
        in_word = (characters.kinds >= Kind.LOWER) & (characters.kinds <= Kind.IDEOGRAPH)
        self._kept = np.zeros(len(characters), bool)  # at the end of an address or an exception
        spaced = characters.gaps >= Gap.SPACE
        if task.spaces_in_words:  # but no word goes on with a sign after its space
            spaced &= ~following(in_word)
        cut |= spaced | (characters.gaps >= Gap.BREAK)
        in_abbreviation = task.inside_abbreviations(inputs)
        # True before a dot that becomes a token if its abbreviation ends the sentence.
        self._loose_dot = in_abbreviation & (cut | task.splits_final_dot)
        cut &= ~in_abbreviation
        layout = Layout(characters)
        cut[layout.bullets] = True
        for start, end in whole_spans(characters):
            # A clitic may still join it: "example.com's".
            self._keep_whole(start, end, closed=not _CLITIC.match(characters.text, end))
        listed = list(task.exceptions.spans(characters.text)) if task.exceptions else []
        for start, end in listed:
            self._keep_whole(start, end, closed=True)
        cut &= ~self._whole
        cut |= characters.gaps >= Gap.BREAK

        lasts = np.flatnonzero(cut)
        firsts = np.concatenate([[0], lasts[:-1] + 1])[: len(lasts)]
        # By character, though only a token's last one counts.
        breaks = np.full(len(characters), -np.inf, np.float32)
        breaks[lasts] = scores[lasts, Decision.SENTENCE] + break_scores(lasts)
        breaks[in_word & (characters.gaps == Gap.SPACE)] -= task.unmarked_cost
        for _, end in listed:
            last = int(characters.last_before(end))
            if characters.text[end - 1] in ".!?" and not self._opens_sentence(inputs, last + 1):
                breaks[last] = -np.inf
        for closed in _STOP_AND_CLOSERS.finditer(characters.text):
            stop, last = (
                int(characters.last_before(n)) for n in (closed.start() + 1, closed.end())
            )
            if cut[last]:
                breaks[last], breaks[stop:last] = breaks[stop : last + 1].max(), -np.inf
        layout.adjust(breaks)
        self._sentence_scores = breaks[lasts]
        self._breaks: list[int] = (np.flatnonzero(self._sentence_scores > 0) + 1).tolist()
        self._bounds: list[int] = np.searchsorted(lasts, characters.bounds).tolist()
        self._tokens: list[_Cut] = list(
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

    def _keep_whole(self, start: int, end: int, *, closed: bool) -> None:
        """Make one word of a span of the text. Unless ``closed``, what follows may join it."""
        before, last = (int(self._characters.last_before(offset)) for offset in (start, end))
        self._whole[before + 1 : last] = True
        self._loose_dot[before + 1 : last + 1] = self._multiword[last] = False
        self._cut[before] = self._kept[last] = True
        self._cut[last] |= closed

    def _opens_sentence(self, inputs: Mapping[str, Ints], first: int) -> bool:
        """Whether a word such as "The" starts at this character. Only word classes can tell."""
        classes, kinds = self._task.word_classes, self._characters.kinds[first : first + 2]
        if classes is None or kinds.tolist() != [Kind.UPPER, Kind.LOWER]:
            return False
        return not self._cut[first] and classes.is_function_word(inputs["classes"][first])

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

    def tokens(self, numbers: range, shift: int) -> list[Token]:
        """One sentence's tokens. ``shift`` turns offsets in the passages into the input's."""
        text, tokens, words = self._characters.text, [], 0
        sure = self._task.contractions
        for first, last, start, end, multiword, tight in self._with_final_dot(numbers):
            form, span = text[start:end], (start + shift, end + shift)
            multiword = multiword or (sure is not None and sure.has(form) and not self._kept[last])
            if multiword and (forms := self._expansion(form, first, last)):
                token = Token(form, [Word(n, f) for n, f in enumerate(forms, words + 1)], span)
                if tight:
                    token.cells = _NO_SPACE_CELLS
                words += len(forms)
            else:
                words += 1
                token = Token(form, [word := Word(words, form)], span)
                if tight:
                    word.misc = _NO_SPACE
            tokens.append(token)
        return tokens

    def _with_final_dot(self, numbers: range) -> list[_Cut]:
        """A sentence's tokens. A final abbreviation may give up its dot to be the full stop."""
        characters, cuts = self._characters, self._tokens[numbers.start : numbers.stop]
        index = len(cuts) - 1
        if index and characters.text[cuts[index][2]] in _CLOSING_QUOTES:
            index -= 1
        first, dot, start, end, _, tight = cuts[index]
        if dot > first and self._loose_dot[dot - 1]:
            word = first, dot - 1, start, int(characters.ends[dot - 1]), False, True
            stop = dot, dot, int(characters.starts[dot]), end, False, tight
            cuts[index : index + 1] = [word, stop]
        return cuts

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
