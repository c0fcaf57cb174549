"""The spaCy component: ``nlp.add_pipe("twinarc")`` finds it through an entry point."""

# spaCy checks a config against the factory's annotations, so they may not be postponed.
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span
from spacy.util import minibatch, raise_error

from twinarc.document import Document, Word
from twinarc.formats.files import StrPath
from twinarc.integrations.spacy.attributes import add_extensions, chunk_ranges, word_tokens
from twinarc.integrations.spacy.saving import ModelUser
from twinarc.model.spec import TOKENS

ErrorHandler: TypeAlias = Callable[[str, Any, list[Doc], Exception], object]

_LONGEST_SENTENCE = 500
_TASKS = {"tags", "lemmas", "tree", "enhanced"}  # a Doc has no place for semantic graphs
_ROOT = "ROOT"  # what spaCy's own pipelines, UD ones too, call it

add_extensions()


class Component(ModelUser):
    """Writes tags, lemmas, trees and sentences onto the tokens that a ``Doc`` already has."""

    def __init__(
        self,
        model: StrPath | None,
        tasks: list[str] | None,
        threads: int,
        confidence: bool = False,
        name: str = "twinarc",
        language: str = "",
    ) -> None:
        super().__init__(model, tasks, threads, language)
        self.name, self._confidence = name, confidence
        self._error_handler: ErrorHandler = raise_error

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate in batches. A ``Doc`` that fails goes to the error handler, and is left out."""
        _ = self._parser  # a model that does not load is no document's fault
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            try:
                self._annotate(batch)
            except Exception:
                batch = self._one_by_one(batch)
            yield from batch

    def _one_by_one(self, docs: list[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                self._annotate([doc])
            except Exception as error:
                self._error_handler(self.name, self, [doc], error)
            else:
                yield doc

    def _annotate(self, docs: list[Doc]) -> None:
        tasks = [name for name in self._parser.tasks if name in _TASKS]
        split = list(map(_sentences, docs, self._sentence_offsets(docs)))
        forms = map(_forms, split)
        parsed = list(self._parser.pipe(forms, tasks=tasks or None, confidence=self._confidence))
        for doc, sentences, document in zip(docs, split, parsed, strict=True):
            _annotate(doc, sentences, document, tasks)
            _extend(sentences, document)

    def _sentence_offsets(self, docs: list[Doc]) -> Iterator[list[int]]:
        if TOKENS not in self._parser.spec.task_names:
            return ([] for _ in docs)
        texts = (
            "" if doc.has_annotation("SENT_START", require_complete=True) else doc.text
            for doc in docs
        )
        return (
            [span[0] for sentence in cut.sentences if (span := sentence.tokens[0].span)]
            for cut in self._parser.pipe(texts, tasks=TOKENS)
        )


@Language.factory(
    "twinarc",
    default_config={"model": None, "tasks": None, "threads": 1, "confidence": False},
    assigns=[
        *(f"token.{name}" for name in ("pos", "tag", "morph", "lemma", "head", "dep")),
        *("token.is_sent_start", "doc.sents"),
    ],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    tasks: list[str] | None,
    threads: int,
    confidence: bool,
) -> Component:
    if tasks is None or "tree" in tasks:
        # On the vocabulary, since a Doc that comes back from another process is made anew.
        nlp.vocab.get_noun_chunks = chunk_ranges  # type: ignore[assignment]
    component = Component(model, tasks, threads, confidence, name, nlp.lang or "")
    component.set_error_handler(nlp.default_error_handler)
    return component


def _sentences(doc: Doc, offsets: list[int]) -> list[Span]:
    """Where ``is_sent_start`` is set it decides. Elsewhere the offsets do."""
    words = word_tokens(doc)
    places = [word.idx for word in words]
    is_word = {word.i for word in words}
    predicted = {words[i].i for at in offsets if (i := bisect_left(places, at)) < len(words)}
    starts: list[int] = []
    has_words = False
    for token in doc:
        given = token.is_sent_start
        # spaCy may cut into thousands of tokens what twinarc would keep as one.
        wanted = token.i in predicted or (starts and token.i - starts[-1] >= _LONGEST_SENTENCE)
        if given or not token.i or (given is None and has_words and wanted):
            starts.append(token.i)
            has_words = False
        has_words |= token.i in is_word
    return [doc[start:end] for start, end in pairwise([*starts, len(doc)])]


def _forms(sentences: list[Span]) -> list[list[str]]:
    """A merged token may hold a line break, and a sentence may be all whitespace."""
    words = filter(None, map(word_tokens, sentences))
    return [[" ".join(token.text.split()) for token in tokens] for tokens in words]


def _annotate(doc: Doc, sentences: list[Span], parsed: Document, tasks: list[str]) -> None:
    words = {token.i: word for token, word in zip(word_tokens(doc), parsed.words, strict=True)}
    for token in doc:
        word = words.get(token.i) or Word(0, token.text, token.text, "SPACE", "_SP")
        if "lemmas" in tasks:
            token.lemma_ = word.lemma or token.text
        if "tags" in tasks:
            token.pos_ = word.upos if word.upos and word.upos in UNIVERSAL_TAGS else ""
            token.tag_ = word.xpos or word.upos or ""
            token.set_morph(word.feats or "")  # type: ignore[attr-defined]
    if "tree" in tasks and sentences:
        arcs = [arc for sentence in sentences for arc in _arcs(sentence, words)]
        heads = [head - i for i, (head, _) in enumerate(arcs)]
        # Setting heads one by one takes square time. This also marks the sentences.
        _set(doc, HEAD=heads, DEP=[doc.vocab.strings.add(label) for _, label in arcs])
        doc.noun_chunks_iterator = chunk_ranges  # type: ignore[attr-defined]
    elif not doc.has_annotation("DEP"):
        starts = {sentence.start for sentence in sentences}
        _set(doc, SENT_START=[1 if token.i in starts else -1 for token in doc])


def _extend(sentences: list[Span], parsed: Document) -> None:
    """Fill the extension attributes that the model has values for."""
    worded = (span for span in sentences if word_tokens(span))
    for span, sentence in zip(worded, parsed.sentences, strict=True):
        if sentence.confidence is not None:
            span._.confidence = sentence.confidence
        for token, word in zip(word_tokens(span), sentence.words, strict=True):
            if word.deps:
                token._.deps = word.deps
            if sentence.confidence is not None:
                token._.confidence = word.confidence


def _set(doc: Doc, **columns: list[int]) -> None:
    unsigned = [[value % 2**64 for value in column] for column in columns.values()]
    doc.from_array([*columns], np.array(unsigned, np.uint64).T)  # type: ignore[arg-type]


def _arcs(sentence: Span, words: dict[int, Word]) -> Iterator[tuple[int, str]]:
    """Each token's head and label. Whitespace hangs on the word before it, as in spaCy."""
    places = [token.i for token in word_tokens(sentence)]
    nearest = places[0] if places else sentence.start
    for token in sentence:
        if word := words.get(token.i):
            nearest = token.i
            yield (places[word.head - 1], word.deprel or "dep") if word.head else (token.i, _ROOT)
        else:
            yield nearest, _ROOT if nearest == token.i else "dep"
