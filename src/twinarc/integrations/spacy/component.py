"""The spaCy component: ``nlp.add_pipe("twinarc")`` finds it through an entry point."""

# spaCy checks a config against the factory's annotations, so they may not be postponed.
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias

from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span
from spacy.util import minibatch, raise_error

from twinarc.document import Document, Sentence, Token, Word
from twinarc.errors import UsageError
from twinarc.formats.files import StrPath
from twinarc.integrations.spacy.chunks import chunk_ranges, mark_as_parsed
from twinarc.integrations.spacy.entities import add_entities, leaves_entities_to_others
from twinarc.integrations.spacy.extensions import add_extensions, forget_parse, store_sentence
from twinarc.integrations.spacy.recutting import (
    cuts_characters,
    has_default_tokens,
    token_offsets,
    with_tokens,
)
from twinarc.integrations.spacy.saving import NO_LANGUAGE, ModelUser
from twinarc.integrations.spacy.tokenizer import Tokenizer, is_own_start, word_spans
from twinarc.integrations.spacy.words import mark_sentences, set_columns, word_tokens
from twinarc.model.spec import TOKENS
from twinarc.tasks.entities import ENTITIES

ErrorHandler: TypeAlias = Callable[[str, Any, list[Doc], Exception], object]

_LONGEST_SENTENCE = 500
# A Doc has no place for semantic graphs.
_TASKS = {"tags", "lemmas", "tree", "enhanced", ENTITIES}
_ROOT = "ROOT"  # what spaCy's own pipelines, UD ones too, call it


class Component(ModelUser):
    """Writes tags, lemmas, trees, entities and sentences onto a ``Doc``'s tokens."""

    def __init__(
        self,
        nlp: Language,
        model: StrPath | None,
        tasks: list[str] | None,
        threads: int,
        confidence: bool = False,
        name: str = "twinarc",
    ) -> None:
        super().__init__(model, tasks, threads, nlp.lang or "")
        self.name, self._nlp, self._confidence = name, nlp, confidence
        add_extensions(confidence=confidence)
        self._error_handler: ErrorHandler = raise_error

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate([doc])[0]

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate in batches. A ``Doc`` that fails goes to the error handler, and is left out."""
        _ = self._parser  # a model that does not load is no document's fault
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            try:
                batch = self._annotate(batch)
            except Exception:
                batch = self._one_by_one(batch)
            yield from batch

    def _one_by_one(self, docs: list[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                annotated = self._annotate([doc])
            except Exception as error:
                self._error_handler(self.name, self, [doc], error)
            else:
                yield from annotated

    def _annotate(self, docs: list[Doc]) -> list[Doc]:
        add_extensions(confidence=self._confidence)  # again, for a copy in another process
        tasks = [name for name in self._parser.tasks if name in _TASKS]
        if self._tasks is None and leaves_entities_to_others(self._nlp, self):
            tasks = [name for name in tasks if name != ENTITIES]
        cuts = list(self._segment(docs))
        docs = list(map(self._with_fitting_tokens, docs, cuts))
        split = list(map(_sentences, docs, cuts))
        given = map(_as_document, split)
        parsed = list(self._parser.pipe(given, tasks=tasks or None, confidence=self._confidence))
        for doc, sentences, document in zip(docs, split, parsed, strict=True):
            _annotate(doc, sentences, document, tasks)
            if "tree" in tasks or "enhanced" in tasks:
                _store_parse(doc, sentences, document)
            if ENTITIES in tasks:
                add_entities(doc, sentences, document)
            if not doc.has_annotation("DEP") and {TOKENS, "enhanced"} & set(self._parser.tasks):
                mark_sentences(doc, {sentence.start for sentence in sentences})
        return docs

    def _segment(self, docs: list[Doc]) -> Iterator[Document]:
        """Each text in twinarc's own tokens and sentences, or nothing where neither is of use."""
        if TOKENS not in self._parser.spec.task_names:
            if cuts_characters(self._nlp) and any(has_default_tokens(d, self._nlp) for d in docs):
                raise UsageError(
                    "spaCy cuts this text into single characters, and the model cannot find its "
                    "words. Give the pipeline a word segmenter, or name a model with tokens."
                )
            return (Document([]) for _ in docs)
        may_recut = self._lacks_any_rules() or self._leaves_text_to_packs()
        may_recut &= not isinstance(self._nlp.tokenizer, Tokenizer)
        texts = (
            doc.text
            if may_recut or not doc.has_annotation("SENT_START", require_complete=True)
            else ""
            for doc in docs
        )
        return self._parser.pipe(texts, tasks=TOKENS)

    def _with_fitting_tokens(self, doc: Doc, cut: Document) -> Doc:
        """The ``Doc``, or a copy with twinarc's tokens if spaCy has no rules for its text."""
        if not (cut.sentences and (self._lacks_any_rules() or self._went_to_pack(cut))):
            return doc
        if doc.has_annotation("DEP") or not has_default_tokens(doc, self._nlp):
            return doc
        words = [span for sentence in cut.sentences for span in word_spans(sentence)]
        is_same = words == list(map(token_offsets, word_tokens(doc)))
        return doc if is_same else with_tokens(doc, words)

    def _went_to_pack(self, cut: Document) -> bool:
        own = (None, *self._parser.languages)
        return any(sentence.model_language not in own for sentence in cut.sentences)

    def _lacks_any_rules(self) -> bool:
        """Whether the pipeline's tokenizer knows the words of no language."""
        return cuts_characters(self._nlp) or self._nlp.lang in NO_LANGUAGE


@Language.factory(
    "twinarc",
    default_config={"model": None, "tasks": None, "threads": 1, "confidence": False},
    assigns=[
        *(f"token.{name}" for name in ("pos", "tag", "morph", "lemma", "head", "dep")),
        *("token.is_sent_start", "doc.sents"),
        *("doc.ents", "token.ent_iob", "token.ent_type"),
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
    component = Component(nlp, model, tasks, threads, confidence, name)
    component.set_error_handler(nlp.default_error_handler)
    return component


def _sentences(doc: Doc, cut: Document) -> list[Span]:
    """Where ``is_sent_start`` is set it decides. Elsewhere ``cut`` does, outside entities."""
    offsets = [span[0] for sentence in cut.sentences if (span := sentence.tokens[0].span)]
    words = word_tokens(doc)
    places = [word.idx for word in words]
    is_word = {word.i for word in words}
    predicted = {words[i].i for at in offsets if (i := bisect_left(places, at)) < len(words)}
    starts: list[int] = []
    has_words = False
    for token in doc:
        given = token.is_sent_start
        if token.ent_iob_ == "I" and (given is None or is_own_start(token)):
            given = False
        # spaCy may cut into thousands of tokens what twinarc would keep as one.
        wanted = token.i in predicted or (starts and token.i - starts[-1] >= _LONGEST_SENTENCE)
        if given or not token.i or (given is None and has_words and wanted):
            starts.append(token.i)
            has_words = False
        has_words |= token.i in is_word
    return [doc[start:end] for start, end in pairwise([*starts, len(doc)])]


def _as_document(sentences: list[Span]) -> Document:
    """The sentences that have words, each with its text, by which its language is told."""
    given = []
    for sentence in sentences:
        forms = [_one_line(token.text) for token in word_tokens(sentence)]
        if tokens := [Token(form, [Word(id, form)]) for id, form in enumerate(forms, 1)]:
            given.append(Sentence(tokens, [f"# text = {_one_line(sentence.text)}"]))
    return Document(given)


def _one_line(text: str) -> str:
    """A sentence or a merged token may hold a line break."""
    return " ".join(text.split())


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
        # This also marks the sentences.
        set_columns(doc, HEAD=heads, DEP=[doc.vocab.strings.add(label) for _, label in arcs])
        mark_as_parsed(doc)


def _store_parse(doc: Doc, sentences: list[Span], parsed: Document) -> None:
    forget_parse(doc)
    worded = (span for span in sentences if word_tokens(span))
    for span, sentence in zip(worded, parsed.sentences, strict=True):
        store_sentence(span, sentence)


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
