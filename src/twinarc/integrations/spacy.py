"""The spaCy component: ``nlp.add_pipe("twinarc")`` finds it through an entry point."""

# spaCy checks a config against the factory's annotations, so they may not be postponed.
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from twinarc.api import load
from twinarc.document import Document, Word
from twinarc.formats.files import StrPath
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder, bundled_models
from twinarc.model.spec import TOKENS
from twinarc.runtime.parser import Parser

_LONGEST_SENTENCE = 500
_TASKS = {"tags", "lemmas", "tree"}  # a Doc has no place for graphs
_ROOT = "ROOT"  # what spaCy's own pipelines, UD ones too, call it


class Component:
    """Annotates spaCy's own tokens. The model loads at first use, in the process that uses it."""

    def __init__(self, model: StrPath, tasks: list[str] | None, threads: int) -> None:
        self._model, self._tasks, self._threads = model, tasks, threads

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self._model, self._tasks, self._threads)

    @cached_property
    def _parser(self) -> Parser:
        return load(self._model, tasks=self._tasks, threads=self._threads)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        tasks = [name for name in self._parser.tasks if name in _TASKS]
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            split = list(map(_sentences, batch, self._sentence_offsets(batch)))
            parsed = self._parser.pipe(map(_forms, split), tasks=tasks or None)
            for doc, sentences, document in zip(batch, split, parsed, strict=True):
                _annotate(doc, sentences, document, tasks)
                yield doc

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

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline holds its model, unless twinarc itself does."""
        if self._model not in bundled_models():
            ModelFolder.open(self._model).copy_to(Path(path))

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        if self._model not in bundled_models() and Path(path).is_dir():
            self._model = Path(path).absolute()
            vars(self).pop("_parser", None)
        return self


@Language.factory(
    "twinarc",
    default_config={"model": DEFAULT_MODEL, "tasks": None, "threads": 1},
    assigns=[
        *(f"token.{name}" for name in ("pos", "tag", "morph", "lemma", "head", "dep")),
        *("token.is_sent_start", "doc.sents"),
    ],
)
def make_component(
    nlp: Language, name: str, model: str, tasks: list[str] | None, threads: int
) -> Component:
    return Component(model, tasks, threads)


def _words(tokens: Doc | Span) -> list[Token]:
    return [token for token in tokens if token.text.strip()]


def _sentences(doc: Doc, offsets: list[int]) -> list[Span]:
    """Where ``is_sent_start`` is set it decides. Elsewhere the offsets do."""
    words = _words(doc)
    places = [word.idx for word in words]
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
        has_words |= bool(token.text.strip())
    return [doc[start:end] for start, end in pairwise([*starts, len(doc)])]


def _forms(sentences: list[Span]) -> list[list[str]]:
    """A merged token may hold a line break, and a sentence may be all whitespace."""
    words = filter(None, map(_words, sentences))
    return [[" ".join(token.text.split()) for token in tokens] for tokens in words]


def _annotate(doc: Doc, sentences: list[Span], parsed: Document, tasks: list[str]) -> None:
    words = {token.i: word for token, word in zip(_words(doc), parsed.words, strict=True)}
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
    elif not doc.has_annotation("DEP"):
        starts = {sentence.start for sentence in sentences}
        _set(doc, SENT_START=[1 if token.i in starts else -1 for token in doc])


def _set(doc: Doc, **columns: list[int]) -> None:
    unsigned = [[value % 2**64 for value in column] for column in columns.values()]
    doc.from_array([*columns], np.array(unsigned, np.uint64).T)  # type: ignore[arg-type]


def _arcs(sentence: Span, words: dict[int, Word]) -> Iterator[tuple[int, str]]:
    """Each token's head and label. Whitespace hangs on the word before it, as in spaCy."""
    places = [token.i for token in _words(sentence)]
    nearest = places[0] if places else sentence.start
    for token in sentence:
        if word := words.get(token.i):
            nearest = token.i
            yield (places[word.head - 1], word.deprel or "dep") if word.head else (token.i, _ROOT)
        else:
            yield nearest, _ROOT if nearest == token.i else "dep"
