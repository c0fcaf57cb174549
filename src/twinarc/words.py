"""The parts of a sentence: words, tokens and phrases. A cell that CoNLL-U writes as _ is None."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import Protocol

from twinarc.errors import InputError
from twinarc.graph import Span

NO_SPACE = "SpaceAfter=No"
_ENHANCED_EDGE = re.compile(r"([0-9]{1,9})(\.[0-9]+)?:(.+)")
_PROBABILITY = re.compile(r"0(\.[0-9]+)?|1(\.0+)?")
_BRACKETS = tuple(zip("([“‘«„「『《（\"'", ")]”’»“」』》）\"'", strict=True))
_CONFIDENCE = "Confidence="


class SentenceOfWord(Protocol):
    """What a word knows of its sentence."""

    tokens: list[Token]
    words: list[Word]
    source: str | None

    @property
    def id(self) -> str | None: ...


@dataclass(eq=False)
class Word:
    """A syntactic word, equal only to itself. ``id`` counts from 1, and the root's ``head`` is 0.

    Its dataclass fields are its row in a data frame.
    """

    id: int
    form: str
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None
    head: int | None = None
    deprel: str | None = None
    deps: str | None = None
    misc: str | None = None
    line: int | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # As a field, the sentence would lead pandas in a circle.
        self.sentence: SentenceOfWord | None = None

    @property
    def token(self) -> Token | None:
        """The token that this word is or is part of; ``None`` outside a sentence."""
        tokens = self.sentence.tokens if self.sentence else []
        # Multiword tokens only ever move a word's token to the left of its id.
        for index in reversed(range(min(self.id, len(tokens)))):
            if tokens[index].words[0].id <= self.id:
                return tokens[index]
        return None

    @property
    def span(self) -> Span | None:
        """``(start, end)`` in the input; see ``Token.word_spans``."""
        token = self.token
        return token.word_spans[self.id - token.words[0].id] if token else None

    @property
    def features(self) -> dict[str, str]:
        """``feats`` as a mapping, such as ``{"Number": "Sing"}``."""
        items = (item.partition("=") for item in self.feats.split("|")) if self.feats else ()
        return {name: value for name, _, value in items}

    @property
    def enhanced(self) -> list[tuple[int | str, str]]:
        """``deps`` as (head, label) pairs. An empty node's id stays a string, such as ``5.1``."""
        edges: list[tuple[int | str, str]] = []
        for item in self.deps.split("|") if self.deps else ():
            match = _ENHANCED_EDGE.fullmatch(item)
            if not match or (self.sentence and int(match[1]) > len(self.sentence.words)):
                message = f"DEPS has {item!r:.40}, not a word's ID, a colon and a relation."
                raise InputError(
                    message, self.sentence.source if self.sentence else None, self.line
                )
            edges.append((match[1] + match[2] if match[2] else int(match[1]), match[3]))
        return edges

    @property
    def confidence(self) -> float | None:
        """The chance that head and label are both right, kept in MISC as ``Confidence``."""
        items = self.misc.split("|") if self.misc else ()
        given = (item.removeprefix(_CONFIDENCE) for item in items if item.startswith(_CONFIDENCE))
        return read_probability(next(given, None))

    @confidence.setter
    def confidence(self, value: float | None) -> None:
        items = self.misc.split("|") if self.misc else ()
        others = [item for item in items if not item.startswith(_CONFIDENCE)]
        own = [] if value is None else [f"{_CONFIDENCE}{value:.3f}"]
        self.misc = "|".join(own + others) or None

    @property
    def parent(self) -> Word | None:
        """The head word; ``None`` for the root's word and before parsing."""
        return self.sentence.words[self.head - 1] if self.sentence and self.head else None

    @property
    def children(self) -> list[Word]:
        """The words whose head this is, in sentence order."""
        words = self.sentence.words if self.sentence else []
        return [word for word in words if word.head == self.id]

    @property
    def subtree(self) -> list[Word]:
        """This word and all its descendants, in sentence order."""
        found = {self.id: self}
        waiting = [self]
        while waiting:
            # Annotation read from a file may hold a cycle.
            fresh = [child for child in waiting.pop().children if child.id not in found]
            found.update((child.id, child) for child in fresh)
            waiting += fresh
        return [found[number] for number in sorted(found)]

    @property
    def phrase(self) -> Phrase:
        """The phrase that this word heads: its subtree, less outer punctuation and an "and"."""
        words = self.subtree
        inner = [w.id for w in words if w is self or w.deprel not in ("punct", "cc")]
        run = range(inner[0], inner[-1] + 1)
        run = close_brackets(self.sentence.words, run) if self.sentence else run
        return Phrase([word for word in words if word.id in run], self)


@dataclass(slots=True, eq=False)
class Token:
    """A stretch of the text: one word, or several (``didn't`` is ``did`` and ``n't``).

    ``span`` is ``(start, end)`` in the input as given, counted in code points; CoNLL-U input
    has none. ``cells`` holds the LEMMA to MISC cells of a multiword token's range line. Like a
    word, a token is equal only to itself.
    """

    form: str
    words: list[Word]
    span: Span | None = None
    cells: tuple[str, ...] = ("_",) * 8

    @property
    def word_spans(self) -> list[Span | None]:
        """Each word's span: its own letters where the words spell the token, as in ``didn't``.

        Otherwise each has the whole token's, as French ``du`` has no place where ``de`` ends.
        """
        if self.span is None or len(self.words) == 1 or not self.is_concatenation:
            return [self.span] * len(self.words)
        cuts = accumulate((len(word.form) for word in self.words), initial=self.span[0])
        return list(pairwise(cuts))

    @property
    def is_concatenation(self) -> bool:
        """Whether the words, put together, spell the token."""
        spelled = "".join(word.form for word in self.words)
        return len(spelled) == len(self.form) and spelled.lower() == self.form.lower()

    @property
    def misc(self) -> str | None:
        """The token's MISC cell: its one word's, or that of its range line."""
        if len(self.words) == 1:
            return self.words[0].misc
        return None if self.cells[-1] == "_" else self.cells[-1]

    @property
    def space_after(self) -> bool:
        misc = self.misc
        return misc is None or NO_SPACE not in misc.split("|")


@dataclass(init=False, repr=False, eq=False)
class Phrase:
    """Some ``words`` of one sentence, in order, and the ``root`` that heads them.

    The words need not be adjacent: the verb of "pick it up" is ``pick up``. The dataclass fields
    are the phrase's row in a data frame.
    """

    text: str  # the words as they are written and spaced
    lemma: str  # their lemmas with spaces between them, such as "give up" for "gave up"
    start: int | None
    end: int | None

    def __init__(self, words: list[Word], root: Word) -> None:
        self.words, self.root = words, root
        self.text = "".join(_spelling(words)).rstrip(" ")
        self.lemma = " ".join(word.lemma or word.form for word in words)
        first, last = words[0].span, words[-1].span
        self.start, self.end = (first[0], last[1]) if first and last else (None, None)

    @property
    def span(self) -> Span | None:
        """``(start, end)`` in the input, from the first word to the last."""
        return None if self.start is None or self.end is None else (self.start, self.end)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and (self.words, self.root) == (other.words, other.root)

    def __hash__(self) -> int:
        return hash(tuple(self.words))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Phrase {self.text!r}>"


def _spelling(words: list[Word]) -> Iterator[str]:
    """The forms and spaces that spell these words, which may leave out part of a token."""
    ids = {word.id for word in words}
    for token, group in groupby(words, lambda word: word.token):
        own = list(group)
        if token and len(own) == len(token.words):
            yield token.form
        else:
            yield ("" if token and token.is_concatenation else " ").join(w.form for w in own)
        if not token or token.space_after or own[-1].id + 1 not in ids:
            yield " "


def close_brackets(words: list[Word], run: range) -> range:
    """The run of ids, with the neighbouring bracket or quotation mark whose mate is inside."""
    start, stop = run.start, run.stop
    forms = [words[id - 1].form for id in run]
    for opening, closing in _BRACKETS if len(forms) > 1 else ():
        unclosed = forms.count(opening) - forms.count(closing)
        odd = opening == closing and forms.count(opening) % 2
        if (unclosed > 0 or odd) and _is_mark(words, stop, closing):
            stop += 1
        elif (unclosed < 0 or odd) and _is_mark(words, start - 1, opening):
            start -= 1
    return range(start, stop)


def _is_mark(words: list[Word], id: int, form: str) -> bool:
    return 0 < id <= len(words) and words[id - 1].form == form


def read_probability(text: str | None) -> float | None:
    """The text as a probability, or ``None`` for a treebank's own use, as ``Confidence=High``."""
    return float(text) if text and _PROBABILITY.fullmatch(text) else None
