"""The extension attributes: confidence, and enhanced dependencies.

They are stored by character offset and looked up when read, so they follow merges and splits.
"""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from twinarc.document import Sentence, Word
from twinarc.integrations.spacy.words import word_tokens

_SPARE_PREFIX = "twinarc_"  # for a name that the program has taken for itself
_WORD = "twinarc_word"


def data_key(name: str, start: int, end: int | None = None) -> Any:
    """A key of ``doc.user_data`` in the shape whose offsets spaCy moves when it joins docs."""
    return "._.", name, start, end


class _ParsedWord(NamedTuple):
    """A word as it was parsed. A head is its distance in characters, which is 0 for the root."""

    length: int
    head: int
    confidence: float | None
    edges: tuple[tuple[int, str], ...]


def store_sentence(span: Span, sentence: Sentence) -> None:
    """Keep what the extensions need of a sentence's parse."""
    tokens, data = word_tokens(span), span.doc.user_data
    if sentence.confidence is not None:
        data[data_key(_own_name(Span, "confidence"), span.start_char, span.end_char)] = (
            sentence.confidence
        )
    for token, word in zip(tokens, sentence.words, strict=True):
        edges = tuple(
            (_distance(token, head, tokens), label)
            for head, label in word.enhanced
            if isinstance(head, int)
        )
        head = _distance(token, word.head, tokens)
        data[data_key(_WORD, token.idx)] = len(token), head, word.confidence, edges


def _distance(token: Token, head: int | None, tokens: list[Token]) -> int:
    return tokens[head - 1].idx - token.idx if head else 0


def forget_parse(doc: Doc) -> None:
    """Remove what an earlier parse stored."""
    for key in list(doc.user_data):
        match key:
            case ("._.", name, int(), end):
                if name == _WORD or _is_ours(Token if end is None else Span, name):
                    del doc.user_data[key]


def _parsed_words(token: Token) -> Iterator[tuple[int, _ParsedWord]]:
    """The parsed words that overlap a token, each with its offset."""
    for offset in range(_word_start(token), token.idx + len(token)):
        if word := _word_at(token.doc, offset):
            yield offset, word


def _word_at(doc: Doc, offset: int) -> _ParsedWord | None:
    stored = doc.user_data.get(data_key(_WORD, offset))
    return _ParsedWord(*stored) if stored else None


def _word_start(token: Token) -> int:
    """The offset of the word that a token was split from or, if it was not, its own."""
    for place in range(token.i, -1, -1):
        piece = token.doc[place]
        if piece != token and (piece.whitespace_ or piece.is_space):
            break
        if word := _word_at(token.doc, piece.idx):
            return piece.idx if piece.idx + word.length > token.idx else token.idx
    return token.idx


def _token_confidence(token: Token) -> float | None:
    """That of the word whose arc the token has. A piece of a split word has none."""
    inside = range(token.idx, token.idx + len(token))
    for offset, word in _parsed_words(token):
        is_whole = offset in inside and offset + word.length <= inside.stop
        if is_whole and (not word.head or offset + word.head not in inside):
            return word.confidence
    return None


def _current_edges(token: Token, words: list[Token]) -> set[tuple[int, str]]:
    """A token's enhanced heads, counted from 1 among ``words``, which are its sentence's."""
    starts = [word.idx for word in words]

    def stand_in(offset: int) -> int | None:
        """The id of the token that the word there was merged into, or of the top of its pieces."""
        word, first = _word_at(token.doc, offset), bisect_right(starts, offset) - 1
        if not word or first < 0 or offset >= starts[first] + len(words[first]):
            return None
        last = bisect_left(starts, offset + word.length) - 1
        return bisect_right(starts, token.doc[words[first].i : words[last].i + 1].root.idx)

    own, edges = bisect_right(starts, token.idx), set()
    for offset, word in _parsed_words(token):
        if (
            word.edges and stand_in(offset) != own
        ):  # a lesser piece of a split word has only its basic arc
            return {(bisect_right(starts, token.head.idx), token.dep_ or "dep")}
        for distance, label in word.edges:
            head = stand_in(offset + distance) if distance else 0
            if head is not None and head != own:
                edges.add((head, label))
    return edges


def _deps(token: Token) -> str | None:
    if not token.doc.has_annotation("SENT_START"):
        return None
    edges = _current_edges(token, word_tokens(token.sent))
    return "|".join(f"{head}:{label}" for head, label in sorted(edges)) or None


def _enhanced(token: Token) -> list[tuple[Token, str]]:
    """``token._.deps`` as (head, label) pairs. A root is its own head, as everywhere in spaCy."""
    if not (deps := token._.get(_own_name(Token, "deps"))):
        return []
    words = word_tokens(token.sent)
    return [
        (words[head - 1] if head else token, label)
        for head, label in Word(0, token.text, deps=deps).enhanced
        if isinstance(head, int)
    ]


@dataclass(frozen=True)
class _Extension:
    """An attribute that has the value that was assigned to it or, with none, a derived one."""

    name: str
    derive: Callable[[Token], Any] | None

    def __call__(self, owner: Token | Span) -> Any:
        if (key := self._key(owner)) in owner.doc.user_data:
            return owner.doc.user_data[key]
        return self.derive(owner) if self.derive and isinstance(owner, Token) else None

    def assign(self, owner: Token | Span, value: Any) -> None:
        owner.doc.user_data[self._key(owner)] = value

    def _key(self, owner: Token | Span) -> Any:
        if isinstance(owner, Token):
            return data_key(self.name, owner.idx)
        return data_key(self.name, owner.start_char, owner.end_char)


_EXTENSIONS: dict[tuple[Any, str], Callable[[Token], Any] | None] = {
    (Token, "confidence"): _token_confidence,
    (Span, "confidence"): None,
    (Token, "deps"): _deps,
    (Token, "enhanced"): _enhanced,
}


def add_extensions(*, confidence: bool) -> None:
    """Register those that are missing. ``confidence`` says whether that one will be filled."""
    for (owner, wanted), derive in _EXTENSIONS.items():
        name = _own_name(owner, wanted)
        if owner.has_extension(name):
            continue
        extension = _Extension(name, derive)
        owner.set_extension(name, getter=extension, setter=extension.assign)
        if name != wanted and (confidence or wanted != "confidence"):
            place = f"{owner.__name__.lower()}._"
            warnings.warn(
                f"{place}.{wanted} is taken, so twinarc's is {place}.{name}.", stacklevel=2
            )


def _own_name(owner: Any, name: str) -> str:
    is_taken = owner.has_extension(name) and not _is_ours(owner, name)
    return _SPARE_PREFIX + name if is_taken else name


def _is_ours(owner: Any, name: str) -> bool:
    return any(isinstance(part, _Extension) for part in owner.get_extension(name) or ())
