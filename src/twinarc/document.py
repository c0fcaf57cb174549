"""Plain data: documents, sentences, tokens and words, as in CoNLL-U.

A cell that CoNLL-U writes as ``_`` is ``None`` here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

from twinarc.errors import InputError, UsageError
from twinarc.graph import Graph, Span
from twinarc.phrases import Phrase, Triple, noun_chunks, triples

PREDICTED_CELLS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
RECORD_COLUMNS = ("document", "sentence", "start", "end", "id", "form", *PREDICTED_CELLS, "misc")
LANGUAGE_KEY = "lang"
NO_SPACE = "SpaceAfter=No"
_ENHANCED_EDGE = re.compile(r"([0-9]{1,9})(\.[0-9]+)?:(.+)")
_PROBABILITY = re.compile(r"0(\.[0-9]+)?|1(\.0+)?")
_CONFIDENCE = "Confidence="

# What the output methods call, by format. ``twinarc.writers`` fills it when twinarc is imported,
# since the formats import this module.
WRITERS: dict[str, Callable[[list[Any]], Iterable[str]]] = {}


@dataclass(slots=True)
class Word:
    """A syntactic word. ``id`` counts from 1, and ``head`` is 0 for the root's word."""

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
    line: int | None = field(default=None, repr=False, compare=False)
    sentence: Sentence | None = field(default=None, init=False, repr=False, compare=False)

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
        return _probability(next(given, None))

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


@dataclass(slots=True)
class Token:
    """A stretch of the text: one word, or several (``didn't`` is ``did`` and ``n't``).

    ``span`` is ``(start, end)`` in the input as given, counted in code points; CoNLL-U input
    has none. ``cells`` holds the LEMMA to MISC cells of a multiword token's range line.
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
        misc = self.words[0].misc if len(self.words) == 1 else self.cells[-1]
        return misc is None or NO_SPACE not in misc.split("|")


@dataclass(frozen=True, slots=True)
class EmptyNode:
    """A node of the enhanced graph that stands for no word, such as ``5.1``."""

    id: str
    cells: tuple[str, ...]  # FORM to MISC

    @property
    def after(self) -> int:
        """The id of the word that it follows."""
        return int(self.id.partition(".")[0])


@dataclass(frozen=True, slots=True)
class Tree:
    """One of a sentence's best trees. ``probability`` is that of its heads, among all trees.

    ``confidences`` has each word's and ``confidence`` the sentence's, if they were asked for.
    ``deps`` has each word's DEPS cell, if an enhanced graph was built on this tree.
    """

    rank: int
    probability: float
    heads: tuple[int, ...]
    deprels: tuple[str, ...]
    confidences: tuple[float, ...] = ()
    confidence: float | None = None
    deps: tuple[str | None, ...] = ()


@dataclass(slots=True)
class Sentence:
    """A sentence: its tokens, their words, and its comment lines, each with its ``#``.

    ``graphs`` holds semantic graphs by name, and ``trees`` the best trees if ``k_best`` asked
    for them. ``surface`` is the sentence as it stood in the input, with the offset where it
    starts. ``from_raw_text`` marks forms that twinarc cut out of running text, which the CoNLL-U
    writer normalises to NFC. ``source`` and ``line`` say where the sentence was read.
    ``notices`` holds what the parser has to tell the user about this sentence, and
    ``model_language`` the language that it was parsed as.
    """

    tokens: list[Token]
    comments: list[str] = field(default_factory=list)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    graphs: dict[str, Graph] = field(default_factory=dict)
    surface: tuple[int, str] | None = field(default=None, repr=False, compare=False)
    from_raw_text: bool = field(default=False, repr=False, compare=False)
    source: str | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, repr=False, compare=False)
    trees: tuple[Tree, ...] = field(default=(), repr=False)
    notices: list[str] = field(default_factory=list, repr=False, compare=False)
    model_language: str | None = field(default=None, repr=False, compare=False)
    words: list[Word] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.words = [word for token in self.tokens for word in token.words]
        for word in self.words:
            word.sentence = self

    def comment(self, key: str) -> str | None:
        """The value of the first ``# key = value`` comment."""
        return comment_value(self.comments, key)

    def set_comment(self, key: str, value: str | None) -> None:
        """Give ``# key = value`` this value, where it stands or last. ``None`` removes it."""
        own = [i for i, c in enumerate(self.comments) if c[1:].partition("=")[0].strip() == key]
        others = [comment for i, comment in enumerate(self.comments) if i not in own]
        if value is not None:
            others.insert(own[0] if own else len(others), f"# {key} = {value}")
        self.comments = others

    @property
    def confidence(self) -> float | None:
        """The chance that every head and label is right, kept in a ``# confidence`` comment."""
        return _probability(self.comment("confidence"))

    @confidence.setter
    def confidence(self, value: float | None) -> None:
        self.set_comment("confidence", None if value is None else f"{value:.3f}")

    @property
    def id(self) -> str | None:
        return self.comment("sent_id")

    @property
    def language(self) -> str | None:
        """The ``# lang`` comment or, without one, the code of the language it was parsed as."""
        return self.comment(LANGUAGE_KEY) or self.model_language

    @property
    def text(self) -> str:
        """The ``# text`` comment or, without one, the tokens as they are spaced."""
        return self.comment("text") or spell(self.tokens)

    @property
    def span(self) -> Span | None:
        """``(start, end)`` in the input, from the first token to the last."""
        first, last = (self.tokens[0].span, self.tokens[-1].span) if self.tokens else (None, None)
        return (first[0], last[1]) if first and last else None

    @property
    def starts_paragraph(self) -> bool:
        return any(map(_opens_paragraph, self.comments))

    @property
    def root(self) -> Word | None:
        """The word attached to the root; ``None`` before parsing."""
        return next((word for word in self.words if word.head == 0), None)

    @property
    def noun_chunks(self) -> list[Phrase]:
        """Each noun, name or pronoun with its determiners and adjectives, in order."""
        return noun_chunks(self.words)

    @property
    def triples(self) -> list[Triple]:
        """Who did what to whom: a subject, a verb and an object for each clause."""
        return triples(self.words)

    def copy(self) -> Sentence:
        """A sentence that shares nothing changeable with this one."""
        return replace(
            self,
            tokens=[replace(t, words=[replace(word) for word in t.words]) for t in self.tokens],
            comments=list(self.comments),
            empty_nodes=list(self.empty_nodes),
            graphs=deepcopy(self.graphs) if self.graphs else {},
            notices=list(self.notices),
        )

    def adopt(self, tree: Tree) -> None:
        """Write one of ``trees`` onto the words."""
        for word, head, deprel in zip(self.words, tree.heads, tree.deprels, strict=True):
            word.head, word.deprel = head, deprel
        if tree.deps:
            for word, deps in zip(self.words, tree.deps, strict=True):
                word.deps = deps
        if tree.confidences:
            self.confidence = tree.confidence
            for word, confidence in zip(self.words, tree.confidences, strict=True):
                word.confidence = confidence

    def alternatives(self) -> list[Sentence]:
        """A copy for each of ``trees``, with its ``# rank`` and ``# probability``."""
        copies = [self.copy() for _ in self.trees]
        for copy, tree in zip(copies, self.trees, strict=True):
            copy.trees = ()
            if tree.rank > 1:
                # A file may open a document or paragraph, or use an id, only once.
                copy.comments = [c for c in copy.comments if not _opens_paragraph(c)]
                copy.set_comment("sent_id", self.id and f"{self.id}-rank{tree.rank}")
                copy.adopt(tree)
            copy.set_comment("rank", str(tree.rank))
            copy.set_comment("probability", f"{tree.probability:.6g}")
        return copies

    def graph(self, framework: str | None = None) -> Graph:
        """The graph of that name or, with no name, the only one."""
        if framework is None and len(self.graphs) == 1:
            return next(iter(self.graphs.values()))
        if framework is None or framework not in self.graphs:
            names = ", ".join(self.graphs) or "it has none"
            raise UsageError(f"name one of the sentence's graphs as the framework: {names}.")
        return self.graphs[framework]

    def to_conllu(self) -> str:
        """The sentence in CoNLL-U: one block or, with ``trees``, a block for each."""
        return "".join(WRITERS["conllu"]([self]))

    def _repr_html_(self) -> str:
        return "".join(WRITERS["html"]([self]))


@dataclass(slots=True)
class Document:
    """Sentences in order. ``text`` is the input that the tokens' spans point into, if any."""

    sentences: list[Sentence]
    text: str | None = None

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    def to_conllu(self) -> str:
        return "".join(sentence.to_conllu() for sentence in self.sentences)

    def to_json(self) -> str:
        """The text that ``twinarc parse --output json`` prints."""
        return "".join(WRITERS["json"](self.sentences))

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each word, with the keys ``RECORD_COLUMNS``, for pandas or Polars."""
        return [dict(zip(RECORD_COLUMNS, row, strict=True)) for row in word_rows(self.sentences)]

    def graphs(self, framework: str | None = None) -> list[Graph]:
        """One graph for each sentence. The name is needed only where there are several."""
        return [sentence.graph(framework) for sentence in self.sentences]

    def to_mrp(self, framework: str | None = None) -> str:
        return "".join(WRITERS["mrp"](self.graphs(framework)))

    def to_sdp(self, framework: str | None = None) -> str:
        return "".join(WRITERS["sdp"](self.graphs(framework)))

    def to_ucca_xml(self, framework: str | None = None) -> str:
        return "".join(WRITERS["ucca-xml"](self.graphs(framework)))

    def _repr_html_(self) -> str:
        return "".join(WRITERS["html"](self.sentences))


def spell(tokens: Iterable[Token]) -> str:
    """The tokens' forms, with a space wherever one follows."""
    return "".join([t.form + " " if t.space_after else t.form for t in tokens]).removesuffix(" ")


def in_documents(
    sentences: Iterable[Sentence], document: str | None = None
) -> Iterator[tuple[str | None, Sentence]]:
    """Each sentence with its ``# newdoc id``. ``document`` is the id in force at the start."""
    for sentence in sentences:
        if any(map(opens_document, sentence.comments)):
            document = sentence.comment("newdoc id")
        yield document, sentence


def word_rows(
    sentences: Iterable[Sentence], document: str | None = None
) -> Iterator[tuple[str | int | None, ...]]:
    """A row of ``RECORD_COLUMNS`` for each word, lazily. ``document`` is as in ``in_documents``."""
    for document_id, sentence in in_documents(sentences, document):
        place = document_id, sentence.id
        for token in sentence.tokens:
            for w, span in zip(token.words, token.word_spans, strict=True):
                cells = w.id, w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps
                yield (*place, *(span or (None, None)), *cells, w.misc)


def opens_document(comment: str) -> bool:
    return comment[1:].split()[:1] == ["newdoc"]


def comment_value(comments: Iterable[str], key: str) -> str | None:
    """The value of the first ``# key = value`` among the comments."""
    for comment in comments:
        name, equals, value = comment[1:].partition("=")
        if equals and name.strip() == key:
            return value.strip()
    return None


def _opens_paragraph(comment: str) -> bool:
    return comment[1:].split()[:1] in (["newpar"], ["newdoc"])


def _probability(text: str | None) -> float | None:
    """The text as a probability, or ``None`` for a treebank's own use, as ``Confidence=High``."""
    return float(text) if text and _PROBABILITY.fullmatch(text) else None
