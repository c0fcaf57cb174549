"""From the files that ``twinarc show`` is given to the figures that it draws."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from twinarc.document import Sentence
from twinarc.entities import has_marks
from twinarc.errors import InputError, UsageError
from twinarc.evaluation.assessment import predicted_graphs, predicted_trees
from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import read_graphs
from twinarc.formats.graph_words import sentence_holding
from twinarc.formats.inputs import RAW_KINDS, InputKind, recognised
from twinarc.formats.treebanks import read_treebank
from twinarc.model.defaults import graph_model
from twinarc.model.spec import TREE, UD
from twinarc.parser import Parser
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views.analyses import chosen_analysis
from twinarc.views.diagram import UNNAMED, Figure, Names
from twinarc.views.figures import figure
from twinarc.views.pairing import Pair, paired_sentences
from twinarc.views.sentence_choice import Selection


@dataclass
class FigureBuilder:
    """Turns files into figures, by the options of ``show``.

    ``summary`` is set once a comparison has been drawn.
    """

    selection: Selection
    kind: InputKind | None
    framework: str | None
    threshold: float
    everything: bool
    model: str | None
    load: Callable[[str | None], Parser]
    summary: str = ""

    def figures(self, file: TextFile, other: TextFile | None = None) -> Iterator[Figure]:
        file, kind = recognised(file, self.kind)
        sentences = self._sentences(file, kind)
        if other is not None:
            yield from self._against_file(list(sentences), file, other)
            return
        chosen = self._chosen(sentences, file.name)
        if self.model is not None and kind not in RAW_KINDS:
            yield from self._against_model(list(chosen), file.name)
            return
        for number, sentence in chosen:
            yield self._figure(Pair(range(number, number + 1), [sentence], []))

    @cached_property
    def _parser(self) -> Parser:
        return self.load(self.model or graph_model(self.framework))

    def _sentences(self, file: TextFile, kind: InputKind) -> Iterator[Sentence]:
        found: Iterable[Sentence]
        match kind:
            case "conllu" | "conllx" | "iob2":
                found = read_treebank(file, kind)
            case "mrp" | "sdp" | "ucca-xml":
                found = map(sentence_holding, read_graphs(file, kind, self.framework))
            case _:
                found = self._parse_file(file, kind)
        sentence = None
        for sentence in found:
            yield sentence
        if sentence is None:
            raise InputError("no sentences to draw.", file.name)

    def _parse_file(self, file: TextFile, kind: InputKind) -> Iterator[Sentence]:
        parser = self._parser
        if self.framework == ENHANCED and ENHANCED not in parser.tasks:
            raise UsageError("this model predicts no enhanced graph. Name one that does.")
        tasks = parser.tasks
        if self.framework not in (None, UD, ENHANCED):
            self.framework = parser.graph_name(self.framework)
            tasks = (*(name for name in tasks if name in ("tags", "lemmas")), self.framework)
        confidence = parser.spec.has_confidence(tasks)
        return parser.stream(file, input=kind, tasks=tasks, confidence=confidence)

    def _chosen(self, sentences: Iterable[Sentence], name: str) -> Iterator[tuple[int, Sentence]]:
        number = 0
        for number, sentence in enumerate(islice(sentences, self.selection.last), 1):
            if self.selection.takes(number, sentence):
                yield number, sentence
        self.selection.require_met(name, f"its {number:,}")

    def _against_file(
        self, first: list[Sentence], file: TextFile, other: TextFile
    ) -> Iterator[Figure]:
        second = list(self._sentences(*recognised(other, self.kind)))
        if bool(first[0].graphs) != bool(second[0].graphs):
            raise UsageError("trees cannot be compared with graphs.")
        pairs = paired_sentences(first, second)
        chosen = [p for p in pairs if sum(map(self.selection.takes, p.numbers, p.first))]
        self.selection.require_met(file.name, f"those that {other.name} also has")
        yield from self._differences(chosen, (file.name, other.name))
        if alone := len(first) + len(second) - sum(len(p.first) + len(p.second) for p in pairs):
            self.summary += f" Left out, since only one file has them: {alone:,}."

    def _against_model(self, chosen: list[tuple[int, Sentence]], name: str) -> Iterator[Figure]:
        parser, given = self._parser, [sentence for _, sentence in chosen]
        if given[0].graphs:
            graphs = [sentence.graph() for sentence in given]
            if len({graph.framework for graph in graphs}) > 1:
                raise UsageError("the file has several frameworks. Choose one with --framework.")
            task = parser.graph_name(graphs[0].framework)
            found = predicted_graphs(parser, task, graphs, confidence=True)
            parsed = list(map(sentence_holding, found))
        elif TREE in parser.tasks:
            parsed = predicted_trees(parser, given, confidence=True)
        else:
            raise UsageError("this model predicts no trees to compare the file's with.")
        pairs = [
            Pair(range(number, number + 1), [sentence], [parse])
            for (number, sentence), parse in zip(chosen, parsed, strict=True)
        ]
        if given[0].graphs or any(word.head is not None for s in given for word in s.words):
            yield from self._differences(pairs, (name, "the model's parse"))
        else:
            yield from (self._figure(Pair(pair.numbers, pair.second, [])) for pair in pairs)

    def _differences(self, pairs: Sequence[Pair], names: Names) -> Iterator[Figure]:
        _note_entities([sentence for pair in pairs for sentence in pair.first])
        _note_entities([sentence for pair in pairs for sentence in pair.second])
        differing = 0
        for pair in pairs:
            drawn = self._figure(pair, names)
            differing += len(pair.first) * drawn.differs
            if drawn.differs or self.everything or self.selection:
                yield drawn
        total = sum(len(pair.first) for pair in pairs)
        self.summary = f"Sentences that differ: {differing:,} of {total:,}."

    def _figure(self, pair: Pair, names: Names = UNNAMED) -> Figure:
        first, last, id = pair.numbers[0], pair.numbers[-1], pair.first[0].id
        heading = f"{first}-{last}" if last > first else str(first)
        analysis = chosen_analysis(pair.first[0], self.framework)
        shown = ", ".join(note for note in (id, analysis) if note and note not in (heading, UD))
        sentences, against = (pair.second, pair.first) if pair.second else (pair.first, ())
        return figure(
            sentences,
            against,
            graph=self.framework,
            threshold=self.threshold,
            heading=f"#{heading} ({shown})" if shown else f"#{heading}",
            names=names,
        )


def _note_entities(sentences: Sequence[Sentence]) -> None:
    """In a file that marks some entities, a sentence with no mark has none."""
    if any(has_marks(sentence.tokens) for sentence in sentences):
        for sentence in sentences:
            sentence.entities_sought = sentence.entities_sought is not False
