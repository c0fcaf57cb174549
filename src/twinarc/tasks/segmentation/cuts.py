"""From the segmenter's scores to tokens and sentences."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.columns import Columns
from twinarc.document import NO_SPACE
from twinarc.graph import Span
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
_MISCS = np.array([None, NO_SPACE], object)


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
        self._firsts, self._lasts = firsts, lasts
        self._starts, self._ends = characters.starts[firsts], characters.ends[lasts]
        spans = map(slice, self._starts.tolist(), self._ends.tolist())
        self._forms = list(map(characters.text.__getitem__, spans))
        tight = characters.gaps[lasts] == Gap.NONE
        self._miscs: list[str | None] = _MISCS[tight.astype(int)].tolist()
        expands = multiword[lasts]
        if sure := task.contractions:
            found = set(filter(sure.has, set(self._forms)))
            expands |= np.array([form in found for form in self._forms], bool) & ~self._kept[lasts]
        self._expanding: list[int] = np.flatnonzero(expands).tolist()
        self._loose = set(np.flatnonzero(self._loose_dot[lasts - 1] & (lasts > firsts)).tolist())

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

    def columns(self, numbers: range, shift: int) -> Columns:
        """One sentence's tokens. ``shift`` turns offsets in the passages into the input's."""
        start, stop = numbers.start, numbers.stop
        forms, miscs = self._forms[start:stop], self._miscs[start:stop]
        starts, ends = ((own[start:stop] + shift).tolist() for own in (self._starts, self._ends))
        # A final abbreviation may give up its dot to be the full stop, and is then one word.
        final = stop - 1 - (len(forms) > 1 and forms[-1][0] in _CLOSING_QUOTES)
        limit = final if final in self._loose else stop
        first, last = bisect_left(self._expanding, start), bisect_left(self._expanding, limit)
        multiword = {
            n - start: words
            for n in self._expanding[first:last]
            if (words := self._expansion(self._forms[n], int(self._firsts[n]), int(self._lasts[n])))
        }
        if final in self._loose:
            own, spans = slice(final - start, final - start + 1), self._word_and_dot(final)
            forms[own] = [self._characters.text[a:b] for a, b in spans]
            starts[own], ends[own] = zip(*((a + shift, b + shift) for a, b in spans), strict=True)
            miscs.insert(own.start, NO_SPACE)
        return Columns(forms, starts, ends, miscs, multiword)

    def _word_and_dot(self, token: int) -> list[Span]:
        """The spans of an abbreviation without its last dot, and of that dot."""
        characters, dot = self._characters, self._lasts[token]
        return [
            (int(self._starts[token]), int(characters.ends[dot - 1])),
            (int(characters.starts[dot]), int(self._ends[token])),
        ]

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
