"""Replacing spaCy's tokens with twinarc's, where spaCy has no rules for the text's language."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span, Token

from twinarc.graph import Span as Offsets
from twinarc.integrations.spacy.tokenizer import doc_of_spans
from twinarc.integrations.spacy.words import set_columns


def cuts_characters(nlp: Language) -> bool:
    """Whether the pipeline has spaCy's default for Chinese, which makes each character a token."""
    return getattr(nlp.tokenizer, "segmenter", None) == "char"


def has_default_tokens(doc: Doc, nlp: Language) -> bool:
    """Whether spaCy's rules or characters cut a ``Doc``, and not its maker or a word segmenter."""
    if not (cuts_characters(nlp) or isinstance(nlp.tokenizer, Tokenizer)):
        return False
    default = {token_offsets(token) for token in nlp.tokenizer(doc.text)}
    # An entity may have been merged since.
    return all(token.ent_type or token_offsets(token) in default for token in doc)


def token_offsets(token: Token) -> Offsets:
    return token.idx, token.idx + len(token)


def with_tokens(doc: Doc, words: Iterable[Offsets]) -> Doc:
    """A copy of a ``Doc`` with these words. Its entities, spans and sentence starts stay whole."""
    marked = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
    edges = {edge for span in marked for edge in (span.start_char, span.end_char)}
    edges |= {token.idx for token in doc if token.is_sent_start}
    given = (token for token in doc if token.is_sent_start is not None)
    text, starts = doc.text, {token.idx: 1 if token.is_sent_start else -1 for token in given}
    pieces = [piece for word in words for piece in _cut_at(word, edges, text)]
    copy = doc_of_spans(doc.vocab, text, pieces)
    otherwise = -1 if doc.has_annotation("SENT_START", require_complete=True) else 0
    set_columns(copy, SENT_START=[starts.get(token.idx, otherwise) for token in copy])
    if doc.has_annotation("ENT_IOB"):
        copy.ents = list(_moved_spans(doc.ents, copy))
    for name, group in doc.spans.items():
        copy.spans[name] = list(_moved_spans(group, copy))
        copy.spans[name].attrs = group.attrs
    copy.cats, copy.user_data, copy._context = doc.cats, doc.user_data, doc._context
    return copy


def _cut_at(word: Offsets, edges: set[int], text: str) -> Iterator[Offsets]:
    start, end = word
    for left, right in pairwise([start, *(at for at in range(start + 1, end) if at in edges), end]):
        piece = text[left:right]
        if piece.strip():  # a Vietnamese word has spaces within it
            yield right - len(piece.lstrip()), left + len(piece.rstrip())


def _moved_spans(spans: Iterable[Span], doc: Doc) -> Iterator[Span]:
    for span in spans:
        moved = doc.char_span(
            span.start_char,
            span.end_char,
            span.label,
            kb_id=span.kb_id,
            span_id=span.id,
            alignment_mode="expand",
        )
        if moved is not None:
            yield moved
