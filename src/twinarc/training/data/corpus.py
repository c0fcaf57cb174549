"""The data of a training run: treebanks, files of entities or graphs, or any mix of them."""

from __future__ import annotations

import hashlib
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from twinarc.document import PREDICTED_CELLS, Sentence
from twinarc.engine.engine import Engine
from twinarc.engine.request import MAX_SENTENCE_WORDS, too_long
from twinarc.entities import ENTITY_METRIC, has_marks
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.graph_files import graph_kind, read_graphs
from twinarc.formats.graph_words import anchored_sentence, graph_inputs, has_tokens
from twinarc.formats.treebanks import read_treebank
from twinarc.graph import Graph
from twinarc.model.spec import TOKENS, UD, ModelSpec
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.table import TREEBANK_TASKS
from twinarc.tasks.tree.given_heads import refuse_cycles

Item = TypeVar("Item")
Portion: TypeAlias = Literal["", "seven eighths", "one eighth"]  # of a file; empty for the whole

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_ENTITY_CORPUS = "ner"  # the name of an IOB2 file that is given none
_JUDGED = {
    "UPOS": "upos",
    "XPOS": "xpos",
    "UFeats": "feats",
    "Lemmas": "lemma",
    "UAS": "head",
    "LAS": "deprel",
    "ELAS": "deps",
}


@dataclass(frozen=True)
class Corpus:
    """One file's sentences, or its graphs of one framework. A treebank's default name is ``ud``."""

    name: str
    file: str
    encoding: str
    sentences: list[Sentence] = field(default_factory=list)
    graphs: list[Graph] = field(default_factory=list)
    part: Portion = ""

    @property
    def framework(self) -> str:
        return self.graphs[0].framework if self.graphs else UD

    def digest(self) -> str:
        """Equal for equal annotation, however the file was saved."""
        parts = [sentence.to_conllu() for sentence in self.sentences]
        parts += [repr((g.input, g.tops, g.nodes, g.edges, g.tokens)) for g in self.graphs]
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def sample(self, share: float) -> Corpus:
        """Evenly spread, so that every genre keeps its part and every seed gets the same."""

        def spread(items: list[Item]) -> list[Item]:
            count = math.ceil(share * len(items))
            return [items[index * len(items) // count] for index in range(count)]

        return replace(self, sentences=spread(self.sentences), graphs=spread(self.graphs))

    def parted(self) -> Split:
        """A treebank's file as training and dev data. Runs of sentences stay together."""
        count = len(self.sentences)
        if count < 2:
            raise InputError("one sentence cannot be both training and dev data.", self.file)
        run = max(1, min(10, count // 40))
        held = {index for index in range(count) if index // run % 8 == 7} or {count - 1}
        train, dev = (
            [s for index, s in enumerate(self.sentences) if (index in held) is is_held]
            for is_held in (False, True)
        )
        return Split(
            replace(self, sentences=train, part="seven eighths"),
            replace(self, sentences=dev, part="one eighth"),
        )

    def metrics(self, spec: ModelSpec) -> list[str]:
        """Those of the model's tasks that this corpus has the annotation to judge."""
        tasks = spec.corpus_tasks(self.name).values()
        return [metric for task in tasks for metric in task.metrics() if self._can_judge(metric)]

    def _can_judge(self, metric: str) -> bool:
        if metric == ENTITY_METRIC:
            return self.marks_entities
        return metric not in _JUDGED or self.fills(_JUDGED[metric])

    def fills(self, *cells: str) -> bool:
        """Whether any word has one of these cells."""
        return any(getattr(w, cell) for s in self.sentences for w in s.words for cell in cells)

    @property
    def marks_entities(self) -> bool:
        return any(sentence.entities_sought for sentence in self.sentences)

    @property
    def marks_only_entities(self) -> bool:
        return self.marks_entities and not self.fills(*PREDICTED_CELLS)

    def training_sentences(self, segmenter: Engine | None) -> list[Sentence]:
        """Each graph on its words: its anchors, and the segmenter's words between them."""
        if not self.graphs:
            return self.sentences
        sentences = []
        for graph, given in zip(self.graphs, graph_inputs(self.graphs), strict=True):
            if isinstance(given, Sentence):
                sentence = given
            elif segmenter:
                (sentence,) = segmenter.segment([given])[0].sentences()
            else:
                raise graph.error("has no tokens, and the supplier cannot find any. Name another.")
            sentences.append(sentence if has_tokens(graph) else anchored_sentence(graph, sentence))
            sentences[-1].graphs[self.name] = graph
        return sentences


class Split(NamedTuple):
    train: Corpus
    dev: Corpus


def read_corpora(argument: StrPath, encoding: str = "utf-8") -> list[Corpus]:
    """Read ``FILE`` or ``NAME=FILE``. An MRP file gives a corpus for each of its frameworks."""
    path = os.fspath(argument)
    name, equals, rest = path.partition("=")
    if equals and not os.path.exists(path) and "/" not in name:
        return _read(TextFile(os.path.expanduser(rest), encoding), name)
    return _read(TextFile(path, encoding), None)


def _read(file: TextFile, name: str | None) -> list[Corpus]:
    if graph_kind(file.path) is None:
        sentences = _treebank(file)
        is_iob2 = bool(sentences[0].entities_sought)
        if any(has_marks(sentence.tokens) for sentence in sentences):
            for sentence in sentences:  # an unmarked word is then outside the entities
                sentence.entities_sought = True
        if name is None:
            name = _ENTITY_CORPUS if is_iob2 else UD
        return [Corpus(name if name == UD else _checked(name), file.name, file.encoding, sentences)]
    by_framework: dict[str, list[Graph]] = {}
    for graph in read_graphs(file):
        by_framework.setdefault(graph.framework, []).append(graph)
    if name is not None and len(by_framework) > 1:
        if name not in by_framework:
            raise UsageError(f"{file.name} has {', '.join(by_framework)}: name one, or none.")
        by_framework = {name: by_framework[name]}
    for graph, *_ in by_framework.values():
        if not graph.framework:
            raise graph.error("names no framework, so it has nothing to learn from.")
        if graph.kind.task is None:
            raise graph.error(
                f"is {graph.framework}, and twinarc learns only UCCA and graphs over words. "
                "FRAMEWORK=FILE takes one framework from a file."
            )
    return [
        Corpus(_checked(name or framework), file.name, file.encoding, graphs=graphs)
        for framework, graphs in by_framework.items()
    ]


def is_corpus_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name not in (UD, TOKENS, ENTITIES, *TREEBANK_TASKS)


def _checked(name: str) -> str:
    if not is_corpus_name(name):
        raise UsageError(
            f"{name!r} cannot name a graph or a treebank. Write NAME=FILE with a name of "
            "lower-case letters, digits, - and _ that is not already a task's."
        )
    return name


def _treebank(file: TextFile) -> list[Sentence]:
    sentences = list(read_treebank(file))
    if not sentences:
        raise InputError("no sentences. Give a CoNLL-U treebank, or entities in IOB2.", file.name)
    for sentence in sentences:
        if len(sentence.words) > MAX_SENTENCE_WORDS:
            raise too_long(len(sentence.words), sentence)
        refuse_cycles(sentence)
    for earlier, sentence in pairwise(sentences):
        if earlier.comment("rank") and sentence.comment("rank") and earlier.text == sentence.text:
            message = "a second tree of one sentence, as from --k-best. Keep only the right one."
            raise InputError(message, file.name, sentence.line)
    return sentences


def read_named(arguments: Sequence[StrPath], encoding: str = "utf-8") -> dict[str, Corpus]:
    named: dict[str, Corpus] = {}
    for corpus in _all(arguments, encoding):
        if named.setdefault(corpus.name, corpus) is not corpus:
            files = f"{named[corpus.name].file} and {corpus.file}"
            raise UsageError(
                f"{files} are both {corpus.name}. Write NAME=FILE for each, or join them."
            )
    return named


def _all(arguments: Sequence[StrPath], encoding: str) -> Iterator[Corpus]:
    return (corpus for argument in arguments for corpus in read_corpora(argument, encoding))


def read_splits(
    train: Sequence[StrPath], dev: Sequence[StrPath], encoding: str = "utf-8"
) -> dict[str, Split]:
    """Pair training and dev data by name."""
    trains, devs = read_named(train, encoding), read_named(dev, encoding)
    described = [{c.name: c.framework for c in each.values()} for each in (trains, devs)]
    if described[0] != described[1]:
        ours, theirs = (
            ", ".join(name if name == kind else f"{name} ({kind})" for name, kind in each.items())
            for each in described
        )
        raise UsageError(
            f"--train has {ours or 'no file'}, but --dev has {theirs or 'none'}. Give each its "
            "dev file."
        )
    return {name: Split(corpus, devs[name]) for name, corpus in trains.items()}
