"""What twinarc adds to a ``Doc``: noun chunks for UD's labels, and extension attributes."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

from twinarc.document import Word
from twinarc.errors import UsageError
from twinarc.phrases import noun_chunks


def word_tokens(tokens: Doc | Span) -> list[Token]:
    """The tokens that are words to twinarc: all but whitespace."""
    return [token for token in tokens if token.text.replace("\ufeff", "").strip()]


def chunk_ranges(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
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
        for chunk in noun_chunks(words):
            yield tokens[chunk.words[0].id - 1].i, tokens[chunk.words[-1].id - 1].i + 1, label


def _head(token: Token, ids: dict[int, int]) -> int:
    return 0 if token.head.i == token.i else ids.get(token.head.i, 0)


def enhanced_heads(token: Token) -> list[tuple[Token, str]]:
    """``token._.deps`` as (head, label) pairs. A root is its own head, as everywhere in spaCy."""
    words = word_tokens(token.sent)
    edges = Word(0, token.text, deps=token._.deps).enhanced
    return [
        (words[head - 1] if head else token, label)
        for head, label in edges
        if isinstance(head, int)
    ]


def add_extensions() -> None:
    for owner, name in ((Token, "confidence"), (Span, "confidence"), (Token, "deps")):
        if not owner.has_extension(name):
            owner.set_extension(name, default=None)
    if not Token.has_extension("enhanced"):
        Token.set_extension("enhanced", getter=enhanced_heads)
