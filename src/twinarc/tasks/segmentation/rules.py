"""The rules that overrule the segmenter's networks. Each is a function, and they run in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.graph import Span
from twinarc.tasks.segmentation.characters import Characters, Gap, Kind, following
from twinarc.tasks.segmentation.guards import whole_spans
from twinarc.tasks.segmentation.layout import Layout
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

_CLITIC = re.compile(r"['\u2019]\w")
_STOP_AND_CLOSERS = re.compile(r"[。\uff01\uff1f][”\u2019」』》】\uff09]+")


class Decisions:
    """What ends at each character: first by the networks' scores, and then by the rules.

    ``cut`` ends a token, and ``multiword`` one of several words. Nothing may end at ``whole``.
    ``kept`` ends an address or an exception. ``loose_dot`` stands before a dot that becomes a token
    if its abbreviation ends the sentence. ``breaks`` has the log odds that a sentence ends.
    """

    def __init__(
        self,
        task: SegmentationTask,
        characters: Characters,
        inputs: Mapping[str, Ints],
        scores: Floats,
    ) -> None:
        self.task, self.characters, self.inputs = task, characters, inputs
        self.cut = scores[:, Decision.TOKEN] > 0
        self.multiword = scores[:, Decision.MULTIWORD] > 0
        self.whole, self.kept, self.loose_dot = np.zeros((3, len(characters)), bool)
        self.breaks = np.full(len(characters), -np.inf, np.float32)

    @cached_property
    def in_word(self) -> Bools:
        return (self.characters.kinds >= Kind.LOWER) & (self.characters.kinds <= Kind.IDEOGRAPH)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.characters)

    @cached_property
    def exceptions(self) -> list[Span]:
        """Where the user's own abbreviations and tokens stand."""
        own = self.task.exceptions
        return list(own.spans(self.characters.text)) if own else []

    def last_before(self, offset: int) -> int:
        return int(self.characters.last_before(offset))

    def keep_whole(self, start: int, end: int, *, closed: bool) -> None:
        """Make one word of a span of the text. Unless ``closed``, what follows may join it."""
        before, last = self.last_before(start), self.last_before(end)
        self.whole[before + 1 : last] = True
        self.loose_dot[before + 1 : last + 1] = self.multiword[last] = False
        self.cut[before] = self.kept[last] = True
        self.cut[last] |= closed


def cut_at_spaces(found: Decisions) -> None:
    """Where a treebank has spaces inside words, they stay only before a letter or a digit."""
    spaced = found.characters.gaps >= Gap.SPACE
    if found.task.spaces_in_words:
        spaced &= ~following(found.in_word) | (found.characters.gaps >= Gap.BREAK)
    found.cut |= spaced


def keep_abbreviations_whole(found: Decisions) -> None:
    inside = found.task.inside_abbreviations(found.inputs)
    found.loose_dot = inside & (found.cut | found.task.splits_final_dot)
    found.cut &= ~inside


def cut_after_bullets(found: Decisions) -> None:
    for bullet in found.layout.bullets:
        found.cut[bullet] = True


def keep_addresses_whole(found: Decisions) -> None:
    """A clitic may still join one: "example.com's"."""
    for start, end in whole_spans(found.characters):
        found.keep_whole(start, end, closed=not _CLITIC.match(found.characters.text, end))


def keep_exceptions_whole(found: Decisions) -> None:
    for start, end in found.exceptions:
        found.keep_whole(start, end, closed=True)


def keep_graphemes_whole(found: Decisions) -> None:
    found.whole |= found.characters.glued


def keep_unseen_scripts_whole(found: Decisions) -> None:
    if not found.characters.text.isascii():
        found.whole |= found.task.scripts.inside_unseen_words(found.characters)


def settle_cuts(found: Decisions) -> None:
    """What is whole has no cut, unless a line breaks in it."""
    found.cut &= ~found.whole
    found.cut |= found.characters.gaps >= Gap.BREAK


def doubt_unmarked_breaks(found: Decisions) -> None:
    """A break with neither punctuation nor a line break is less likely than the networks think."""
    found.breaks[found.in_word & (found.characters.gaps <= Gap.SPACE)] -= found.task.unmarked_cost


def continue_after_exceptions(found: Decisions) -> None:
    """The user's abbreviation ends a sentence only before a word such as "The"."""
    for _, end in found.exceptions:
        last = found.last_before(end)
        if found.characters.text[end - 1] in ".!?" and not _opens_sentence(found, last + 1):
            found.breaks[last] = -np.inf


def break_after_closing_quotes(found: Decisions) -> None:
    """With no space to show it, the networks may give a closing quote to the next sentence."""
    breaks = found.breaks
    for closed in _STOP_AND_CLOSERS.finditer(found.characters.text):
        stop, last = found.last_before(closed.start() + 1), found.last_before(closed.end())
        if found.cut[last]:
            breaks[last], breaks[stop:last] = breaks[stop : last + 1].max(), -np.inf


def break_at_items_and_headings(found: Decisions) -> None:
    classes = found.task.word_classes
    found.layout.adjust(
        found.breaks,
        lambda last: bool(classes and classes.needs_more(found.inputs["classes"][last])),
    )


def _opens_sentence(found: Decisions, first: int) -> bool:
    """Whether a capitalised function word starts at this character. Only word classes can tell."""
    classes, kinds = found.task.word_classes, found.characters.kinds[first : first + 2]
    if classes is None or kinds.tolist() != [Kind.UPPER, Kind.LOWER]:
        return False
    return not found.cut[first] and classes.is_function_word(found.inputs["classes"][first])


TOKEN_RULES: list[Callable[[Decisions], None]] = [
    cut_at_spaces,
    keep_abbreviations_whole,
    cut_after_bullets,
    keep_addresses_whole,
    keep_exceptions_whole,
    keep_graphemes_whole,
    keep_unseen_scripts_whole,
    settle_cuts,
]
BREAK_RULES: list[Callable[[Decisions], None]] = [
    doubt_unmarked_breaks,
    continue_after_exceptions,
    break_after_closing_quotes,
    break_at_items_and_headings,
]
