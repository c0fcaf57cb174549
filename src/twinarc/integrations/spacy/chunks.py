"""``doc.noun_chunks`` for UD's labels.

spaCy takes its chunker from a ``Doc``'s vocabulary, and stores none with the ``Doc``. So a parsed
``Doc`` carries a mark that a ``DocBin`` keeps, and each language's own chunker defers to that mark.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeAlias

import spacy.language
from spacy.tokens import Doc, Span, Token

from twinarc.document import Word
from twinarc.entities import with_mark
from twinarc.errors import UsageError
from twinarc.integrations.spacy.words import word_tokens
from twinarc.phrases import noun_chunks

Chunks: TypeAlias = Iterator[tuple[int, int, int]]

_MARK = "twinarc"  # an empty group in ``doc.spans``
_NAMES = ("PER", "ORG", "LOC")  # such an entity stays whole at an "and", unlike spaCy's dates


def chunk_ranges(doclike: Doc | Span) -> Chunks:
    """spaCy's hook for ``noun_chunks``. It reads the tokens, so it follows any later change."""
    doc = doclike.doc
    if len(doc) and not doc.has_annotation("DEP"):
        raise UsageError("noun_chunks needs a parse. Run the pipeline, with the task tree.")
    label = doc.vocab.strings.add("NP")
    for sentence in doclike.sents if len(doclike) else ():  # type: ignore[union-attr]
        tokens = word_tokens(sentence)
        ids = {token.i: id for id, token in enumerate(tokens, 1)}
        words = [
            Word(ids[t.i], t.text, upos=t.pos_ or None, head=_head(t, ids), deprel=t.dep_)
            for t in tokens
        ]
        for word, token in zip(words, tokens, strict=True):
            if token.ent_type_ in _NAMES:
                word.misc = with_mark(None, f"{token.ent_iob_}-{token.ent_type_}")
        for chunk in noun_chunks(words):
            yield tokens[chunk.words[0].id - 1].i, tokens[chunk.words[-1].id - 1].i + 1, label


def _head(token: Token, ids: dict[int, int]) -> int:
    return 0 if token.head.i == token.i else ids.get(token.head.i, 0)


def mark_as_parsed(doc: Doc) -> None:
    doc.spans[_MARK] = []
    doc.noun_chunks_iterator = chunk_ranges  # type: ignore[attr-defined]


@dataclass(frozen=True)
class _DeferringChunker:
    """A language's ``own`` chunker, except on a ``Doc`` that twinarc parsed."""

    own: Callable[[Doc | Span], Chunks]

    def __call__(self, doclike: Doc | Span) -> Chunks:
        return chunk_ranges(doclike) if _MARK in doclike.doc.spans else self.own(doclike)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the language's own, so that other programs' pickles never need twinarc."""
        return copy, (self.own,)


def defer_chunkers_to_mark() -> None:
    """Wrap the chunker of each vocabulary that spaCy makes from now on."""
    language: Any = spacy.language
    make_vocab = language.create_vocab

    @wraps(make_vocab)
    def make_deferring_vocab(*arguments: Any, **options: Any) -> Any:
        vocab = make_vocab(*arguments, **options)
        if vocab.get_noun_chunks:
            vocab.get_noun_chunks = _DeferringChunker(vocab.get_noun_chunks)
        return vocab

    language.create_vocab = make_deferring_vocab
