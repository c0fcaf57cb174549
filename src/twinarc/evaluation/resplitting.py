"""Taking another model's words for a sentence, except where a person has touched the old ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from twinarc.document import NO_SPACE, PREDICTED_CELLS, Sentence, Token, Word, spell
from twinarc.entities import EntitySpan, entity_spans
from twinarc.evaluation.boundaries import Stretch, assemble, set_spacing
from twinarc.evaluation.entity_edits import has_own_entities
from twinarc.graph import Span
from twinarc.hand_marks import marked_cells

_HIDDEN = "\0"
_VISIBLE_RUN = re.compile(r"[^\0\s]+")


def resplit(sentence: Sentence, tokens: Sequence[Token], offset: int = 0) -> Sentence:
    """The sentence with ``tokens``, which were cut from its spelling at ``offset`` of some text.

    A token stays if it has a mark, or is the head or in the entities that a person chose. If any
    other changes, only the marked cells and those entities are left.
    """
    sentence, text = sentence.copy(), spell(sentence.tokens)
    kept = {word.head for word in sentence.words if "head" in marked_cells(word)}
    entities = entity_spans(sentence.tokens) if has_own_entities(sentence) else []
    kept.update(id for start, stop, _ in entities for id in range(start + 1, stop + 1))
    old = dict(zip(_ranges(sentence.tokens), sentence.tokens, strict=True))
    placed = {
        span: token
        for span, token in old.items()
        if any(marked_cells(word) or word.id in kept for word in token.words)
    }
    free = list(text)
    for start, end in placed:
        free[start:end] = _HIDDEN * (end - start)
    placed |= _free_tokens(tokens, offset, "".join(free))
    if {s: _forms(t) for s, t in placed.items()} == {s: _forms(t) for s, t in old.items()}:
        return sentence

    origins = [span for token in sentence.tokens for span in _character_spans(token)]
    spaced = text + " " if sentence.tokens[-1].space_after else text
    for (start, end), token in placed.items():
        set_spacing(token, [] if spaced[end : end + 1].isspace() else [NO_SPACE])
        first, last = origins[start], origins[end - 1]
        token.span = (first[0], last[1]) if first and last else None
        for word in token.words:
            for cell in set(PREDICTED_CELLS) - marked_cells(word):
                setattr(word, cell, None)
    ordered = [placed[span] for span in sorted(placed)]
    ids = [word.id for token in ordered for word in token.words]
    moved = [EntitySpan(ids.index(a + 1), ids.index(b) + 1, label) for a, b, label in entities]
    return assemble([Stretch(ordered, entities=moved)], sentence.comments, set()).sentence


def _forms(token: Token) -> list[str]:
    return [word.form for word in token.words]


def _ranges(tokens: Sequence[Token]) -> Iterator[Span]:
    """Where each token stands in the tokens' spelling."""
    start = 0
    for token in tokens:
        yield start, start + len(token.form)
        start += len(token.form) + token.space_after


def _free_tokens(tokens: Sequence[Token], offset: int, free: str) -> dict[Span, Token]:
    """Bare tokens by their place in ``free``. One that is partly hidden there is cut short."""
    found = {}
    for token in tokens:
        assert token.span
        start, end = token.span[0] - offset, token.span[1] - offset
        if _HIDDEN not in free[start:end]:
            found[start, end] = Token(token.form, [Word(0, form) for form in _forms(token)])
            continue
        for rest in _VISIBLE_RUN.finditer(free, start, end):
            found[rest.span()] = Token(rest[0], [Word(0, rest[0])])
    return found


def _character_spans(token: Token) -> list[Span | None]:
    """Where in the input each character of the token came from, and then any space after it."""
    spans: list[Span | None] = [token.span] * len(token.form)
    if token.span and token.span[1] - token.span[0] == len(token.form):
        spans = [(start, start + 1) for start in range(*token.span)]
    return [*spans, None] if token.space_after else spans
