"""Documents and sentences, as in CoNLL-U. Both are sequences, and compare by their content."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, overload

from twinarc.entities import Entity, entity_spans
from twinarc.errors import Notice, UsageError
from twinarc.frameworks import graph_for_format
from twinarc.graph import Graph, Span
from twinarc.phrases import Triple, noun_chunks, triples
from twinarc.rows import RowKind, layout_of
from twinarc.words import NO_SPACE as NO_SPACE
from twinarc.words import Phrase, read_probability
from twinarc.words import Token as Token
from twinarc.words import Word as Word

PREDICTED_CELLS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
LANGUAGE_KEY = "lang"
CHECKED_KEY = "checked_by_hand"
_WORD_CONTENT = attrgetter("id", "form", *PREDICTED_CELLS, "misc")
_REPR_CHARACTERS = 50

# What the output methods call, by format. ``twinarc.writers`` fills it when twinarc is imported,
# since the formats import this module.
WRITERS: dict[str, Callable[[list[Any]], Iterable[str]]] = {}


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
    confidences: tuple[float | None, ...] = ()
    confidence: float | None = None
    deps: tuple[str | None, ...] = ()


@dataclass(slots=True, eq=False, repr=False)
class Sentence(Sequence[Word]):
    """A sequence of words, with their tokens and the comment lines, each with its ``#``.

    ``graphs`` holds semantic graphs by name, and ``trees`` the best trees if ``k_best`` asked
    for them. ``surface`` is the sentence as it stood in the input, with the offset where it
    starts. ``from_raw_text`` marks forms that twinarc cut out of running text, which the CoNLL-U
    writer normalises to NFC. ``source`` and ``line`` say where the sentence was read.
    ``notices`` holds what the parser has to tell the user about this sentence, and
    ``model_language`` the language that it was parsed as. ``entities_sought`` says whether a
    parser has looked for its entities, and is ``None`` where that is not known, as in a file.
    """

    tokens: list[Token]
    comments: list[str] = field(default_factory=list)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    graphs: dict[str, Graph] = field(default_factory=dict)
    surface: tuple[int, str] | None = None
    from_raw_text: bool = False
    source: str | None = None
    line: int | None = None
    trees: tuple[Tree, ...] = ()
    notices: list[str] = field(default_factory=list)
    model_language: str | None = None
    entities_sought: bool | None = None
    words: list[Word] = field(init=False)

    def __post_init__(self) -> None:
        self.words = [word for token in self.tokens for word in token.words]
        for word in self.words:
            word.sentence = self

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    @overload
    def __getitem__(self, index: int) -> Word: ...

    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...

    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        return self.words[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sentence):
            return NotImplemented
        return self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        """The text and its annotation, without where it was read or what was said of it."""
        tokens = [(t.form, t.span, t.cells, *map(_WORD_CONTENT, t.words)) for t in self.tokens]
        return tokens, self.comments, self.empty_nodes, self.graphs, self.trees

    def __repr__(self) -> str:
        return f"<Sentence {_excerpt(self.text)}>"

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
        return read_probability(self.comment("confidence"))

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
        return any(map(opens_paragraph, self.comments))

    @property
    def root(self) -> Word | None:
        """The word attached to the root; ``None`` before parsing."""
        return next((word for word in self.words if word.head == 0), None)

    @property
    def entities(self) -> list[Entity]:
        """The named entities that MISC marks, in order."""
        spans = entity_spans(self.tokens)
        if not spans and self.entities_sought is False:
            raise UsageError(
                "nothing has looked for entities in this text. Parse it with the task 'entities', "
                "by a model that has it, such as en."
            )
        if not spans and self.entities_sought is None and self.surface:
            message = "some text went to the model of its language, which finds no entities."
            warnings.warn(Notice(message), stacklevel=2)
        return [Entity(self.words[start:stop], label) for start, stop, label in spans]

    @property
    def noun_chunks(self) -> list[Phrase]:
        """Each noun, name or pronoun with its determiners and adjectives, in order."""
        return noun_chunks(self.words)

    @property
    def triples(self) -> list[Triple]:
        """Who did what to whom: a subject, a verb, an object and the rest, for each clause."""
        return triples(self.words, self.language)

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
                copy.comments = [c for c in copy.comments if not opens_paragraph(c)]
                copy.set_comment("sent_id", self.id and f"{self.id}-rank{tree.rank}")
                copy.set_comment(CHECKED_KEY, None)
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


@dataclass(slots=True, repr=False)
class Document(Sequence[Sentence]):
    """A sequence of sentences.

    ``text`` is the input that the tokens' spans point into, if any. ``notices`` holds what the
    parser has to tell the user about the whole input.
    """

    sentences: list[Sentence]
    text: str | None = None
    notices: list[str] = field(default_factory=list, compare=False)

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...

    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...

    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        return self.sentences[index]

    def __repr__(self) -> str:
        opening = " ".join(sentence.text for sentence in self.sentences[:_REPR_CHARACTERS])
        count = "1 sentence" if len(self) == 1 else f"{len(self):,} sentences"
        return f"<Document of {count}: {_excerpt(opening)}>"

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def entities(self) -> list[Entity]:
        return [entity for sentence in self.sentences for entity in sentence.entities]

    def to_conllu(self) -> str:
        return "".join(sentence.to_conllu() for sentence in self.sentences)

    def to_json(self) -> str:
        """The text that ``twinarc parse --output json`` prints."""
        return "".join(WRITERS["json"](self.sentences))

    def to_records(self, rows: RowKind = "words") -> list[dict[str, Any]]:
        """A dict for each word, entity or triple, as ``twinarc parse --rows`` writes them."""
        layout, placed = layout_of(rows), with_document_ids(self.sentences)
        return [row for id, sentence in placed for row in layout.records(sentence, id, sentence.id)]

    def graphs(self, framework: str | None = None) -> list[Graph]:
        """One graph for each sentence. The name is needed only where there are several."""
        return [sentence.graph(framework) for sentence in self.sentences]

    def to_mrp(self, framework: str | None = None) -> str:
        """The graphs of that name or, with no name, those of every framework."""
        kinds = self._frameworks()
        several = framework is None and 1 < len(kinds) == len(set(kinds.values()))
        graphs = [g for name in (kinds if several else [framework]) for g in self.graphs(name)]
        return "".join(WRITERS["mrp"](graphs))

    def to_sdp(self, framework: str | None = None) -> str:
        """The name is needed only where several graphs fit the format."""
        name = framework or graph_for_format(self._frameworks(), "sdp")
        return "".join(WRITERS["sdp"](self.graphs(name)))

    def to_ucca_xml(self, framework: str | None = None) -> str:
        """The name is needed only where several graphs fit the format."""
        name = framework or graph_for_format(self._frameworks(), "ucca-xml")
        return "".join(WRITERS["ucca-xml"](self.graphs(name)))

    def to_penman(self, framework: str | None = None) -> str:
        """The name is needed only where there are several graphs."""
        return "".join(graph.to_penman() for graph in self.graphs(framework))

    def _frameworks(self) -> dict[str, str]:
        """The framework of each of the first sentence's graphs, by the graph's name."""
        return {name: graph.framework for name, graph in self[0].graphs.items()} if self else {}

    def _repr_html_(self) -> str:
        return "".join(WRITERS["html"](self.sentences))


def spell(tokens: Iterable[Token]) -> str:
    """The tokens' forms, with a space wherever one follows."""
    return "".join([t.form + " " if t.space_after else t.form for t in tokens]).removesuffix(" ")


def with_document_ids(sentences: Iterable[Sentence]) -> Iterator[tuple[str | None, Sentence]]:
    """Each sentence after the id of the last ``# newdoc``, if that has one."""
    id = None
    for sentence in sentences:
        if any(map(opens_document, sentence.comments)):
            id = sentence.comment("newdoc id")
        yield id, sentence


def opens_document(comment: str) -> bool:
    return comment[1:].split()[:1] == ["newdoc"]


def comment_value(comments: Iterable[str], key: str) -> str | None:
    """The value of the first ``# key = value`` among the comments."""
    for comment in comments:
        name, equals, value = comment[1:].partition("=")
        if equals and name.strip() == key:
            return value.strip()
    return None


def opens_paragraph(comment: str) -> bool:
    return comment[1:].split()[:1] in (["newpar"], ["newdoc"])


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= _REPR_CHARACTERS else text[:_REPR_CHARACTERS] + "…")
