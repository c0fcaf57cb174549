"""Patterns that vary the segmenter's training text, with names, numbers and abbreviations.

In a pattern, a space or ``|`` separates tokens, and ``{slot}`` stands for a random member of a
class or a choice, or for a word with that UPOS tag. ``{Slot}`` capitalises it. A line break
ends a sentence, with no space after it if ``|`` stands before.
"""

from __future__ import annotations

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from unicodedata import category

import msgspec

from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.segmentation.contractions import ANY_START
from twinarc.tasks.segmentation.enclitics import Enclitics
from twinarc.tasks.segmentation.targets import Spelled
from twinarc.tasks.segmentation.word_classes import WordClasses

_SLOT = re.compile(r"\{(\w+)\}")
_TOKEN = re.compile(r"([^\s|]+)([\s|]*)")
_CLAUSE = "CLAUSE"  # the slot for a real sentence without its full stop
_STOPS = (".", "。", "।")
_HOLE = "\0"
_LONGEST_CLAUSE = 20  # tokens
_SHORTEST_VARIED = 5  # tokens; greetings and signatures are known by their very words
_SWAPPED_TAGS = ("PROPN", "NUM")


class Patterns(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The file that ``segmenter.patterns`` names. A string stands for the list of its words."""

    sentences: list[str] = []
    substitutions: dict[str, list[str]] = {}
    classes: dict[str, str | list[str]] = {}
    choices: dict[str, str | list[str]] = {}
    multiword: dict[str, str] = {}
    enclitics: Enclitics | None = None
    keeps_dot: bool = False
    languages: dict[str, Patterns] = {}
    source: str = ""

    @classmethod
    def read(cls, path: str, language: str = "") -> Patterns:
        """The file's top level, under the language's own table. With no path, there are none."""
        if not path:
            return cls()
        file = TextFile(Path(path).expanduser())
        try:
            whole = msgspec.convert(tomllib.loads("".join(file.blocks())), cls)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise InputError(str(error), file.name) from None
        own = whole.languages.get(language, cls())
        return cls(
            own.sentences or whole.sentences,
            whole.substitutions | own.substitutions,
            whole.classes | own.classes,
            whole.choices | own.choices,
            whole.multiword | own.multiword,
            own.enclitics or whole.enclitics,
            own.keeps_dot or whole.keeps_dot,
            source=file.name,
        )

    def multiword_tokens(self) -> dict[str, tuple[str, ...]]:
        found = {lookup_form(f): tuple(lookup_form(w).split()) for f, w in self.multiword.items()}
        for form, words in found.items():
            is_ending = form.startswith(ANY_START)
            if len(words) < 2 or is_ending != words[0].startswith(ANY_START) or form == ANY_START:
                message = f'{form!r} needs two words or more: im = "in dem", or "*-se" = "* se".'
                raise InputError(message, self.source)
        return found

    @property
    def class_words(self) -> dict[str, list[str]]:
        return _as_lists(self.classes)


def _as_lists(table: Mapping[str, str | list[str]]) -> dict[str, list[str]]:
    return {name: own.split() if isinstance(own, str) else own for name, own in table.items()}


class Augmenter:
    """Fills patterns with the words of some sentences.

    Without any patterns it still swaps names, numbers and abbreviations for others of their kind.
    """

    def __init__(
        self, patterns: Patterns, sentences: Sequence[Spelled], classes: WordClasses | None
    ) -> None:
        self._patterns = patterns
        self._slots = _words_by_tag(sentences)
        swaps = {tag: [f"{{{tag}}}"] for tag in _SWAPPED_TAGS if tag in self._slots}
        self._substitutions = {
            tag: own for tag, own in (swaps | patterns.substitutions).items() if own
        }
        class_words = {name.replace(" ", "_"): own for name, own in patterns.class_words.items()}
        if classes and not classes.keeps_dot:
            class_words = {n: [*map(_with_dot_apart, own)] for n, own in class_words.items()}
        self._slots |= class_words | _as_lists(patterns.choices)
        self._clauses = [s.without_stop() for s in sentences if _is_clause(s)]
        if self._clauses:
            self._slots[_CLAUSE] = [_HOLE]
        self._class_of = classes.abbreviations if classes and classes.keeps_dot else {}
        self._abbreviations = defaultdict(list)
        for form, name in self._class_of.items():
            self._abbreviations[name].append(form)
        checked: set[str] = set()
        for own in (patterns.sentences, *self._substitutions.values()):
            self._check(own, (), checked)

    def _check(self, patterns: Sequence[str], within: tuple[str, ...], checked: set[str]) -> None:
        for slot in {slot for pattern in patterns for slot in _SLOT.findall(pattern)} - checked:
            problem = "contains itself" if slot in within else None
            if not self._members(slot):
                problem = "has no words. Define it under [choices], or use a tag of the treebank"
            if problem:
                raise InputError(f"the slot {{{slot}}} {problem}.", self._patterns.source)
            self._check(self._members(slot), (*within, slot), checked)
            checked.add(slot)

    def _members(self, slot: str) -> list[str]:
        slots = self._slots
        return slots.get(slot) or slots.get(slot.lower()) or slots.get(slot.upper()) or []

    def varied(
        self, sentences: Sequence[Spelled], random: Random, *, substitution: float, ratio: float
    ) -> list[Spelled]:
        """The sentences, some with a token replaced, and with ``ratio`` new ones for each."""
        varied = []
        for sentence in sentences:
            changes = random.random() < substitution and len(sentence.tags) >= _SHORTEST_VARIED
            varied.append(self._substituted(sentence, random) if changes else sentence)
            # Inside a paragraph, so that a new sentence has neighbours on both sides.
            for _ in range(int(ratio + random.random()) if self._patterns.sentences else 0):
                for line in random.choice(self._patterns.sentences).split("\n"):
                    if new := self._filled(line, random, True):
                        varied.append(new._replace(space_after=not line.endswith("|")))
        return varied

    def _substituted(self, sentence: Spelled, random: Random) -> Spelled:
        places = defaultdict(list)
        forms = sentence.forms()
        for index, (form, tag) in enumerate(zip(forms, sentence.tags, strict=True)):
            spaced = not index or sentence.text[sentence.token_ends[index - 1]] == " "
            if tag and form in self._class_of:
                places[form].append(index)
            elif tag in self._substitutions and (spaced or tag in _SWAPPED_TAGS):
                places[tag].append(index)
        if not places:
            return sentence
        kind = random.choice(list(places))
        index = random.choice(places[kind])
        choices = self._substitutions.get(kind) or self._abbreviations[self._class_of[kind]]
        new = self._filled(random.choice(choices), random, not index and forms[0][0].isupper())
        if new is None:
            return sentence
        # An abbreviation's dot serves as the full stop too.
        if new.text.endswith(".") and forms[index + 1 :] == ["."]:
            sentence = sentence.without_stop()
        return sentence.replaced(index, new)

    def _filled(self, pattern: str, random: Random, capitalised: bool) -> Spelled | None:
        """``None`` if the pattern comes out empty."""
        text, ends = "", []
        for form, gap in _TOKEN.findall(self._expanded(pattern, random, capitalised)):
            ends.append(len(text) + len(form))
            text += form + " " * gap.isspace()
        if not ends:
            return None
        filled = Spelled(text.rstrip(), tuple(ends), (), (), False, True, ("",) * len(ends))
        holes = [index for index, form in enumerate(filled.forms()) if form == _HOLE]
        for index in reversed(holes):
            filled = filled.replaced(index, random.choice(self._clauses))
        return filled

    def _expanded(self, pattern: str, random: Random, capitalised: bool) -> str:
        def member(slot: re.Match[str]) -> str:
            chosen = random.choice(self._members(slot[1]))
            return self._expanded(chosen, random, slot[1] not in self._slots)

        text = _SLOT.sub(member, pattern)
        return text[:1].upper() + text[1:] if capitalised else text


def _with_dot_apart(word: str) -> str:
    return f"{word[:-1]}|." if word.endswith(".") else word


def _is_clause(sentence: Spelled) -> bool:
    text = sentence.text
    opens = text[0].isalpha() and not text[0].islower()
    plain = (
        opens
        and _is_word(text[:-1].rstrip()[-1:])
        and '"' not in text
        and sentence.forms()[-1] in _STOPS
    )
    return plain and 2 < len(sentence.token_ends) <= _LONGEST_CLAUSE


def _is_word(form: str) -> bool:
    """Whether it has only letters and their marks, such as the vowel signs of Hindi."""
    return form.isalpha() or (bool(form) and all(category(c)[0] in "LM" for c in form))


def _words_by_tag(sentences: Sequence[Spelled]) -> dict[str, list[str]]:
    """Each word is repeated by the root of its count, so that rare ones are drawn too."""
    counts = Counter(
        pair for s in sentences for pair in zip(s.tags[1:], s.forms()[1:], strict=True)
    )
    words: dict[str, list[str]] = defaultdict(list)
    for (tag, form), count in counts.items():
        if tag and (_is_word(form) or re.fullmatch(r"\d+(?:[.,]\d+)*", form)):
            words[tag] += [form] * round(count**0.5)
    return dict(words)
