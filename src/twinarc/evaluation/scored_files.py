"""Reading a gold file and the files that are scored against it."""

from __future__ import annotations

from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.graph_files import UNNAMED_SDP, graph_kind, read_graphs
from twinarc.formats.treebanks import read_treebank, treebank_kind
from twinarc.graph import Graph
from twinarc.parser import Parser


def hold_graphs(*files: TextFile, no_punct: bool = False) -> bool:
    """Whether the files hold graphs and not trees. They may not be mixed."""
    if sum(file.path == STANDARD_STREAM for file in files) > 1:
        raise UsageError("only one of the files can be standard input.")
    graphs = any(graph_kind(file.path) for file in files)
    if graphs and any(treebank_kind(file.path) for file in files):
        raise UsageError(
            "CoNLL-U cannot be scored against a file of graphs, nor can CoNLL-X or IOB2."
        )
    if graphs and no_punct:
        raise UsageError("--no-punct is a metric for trees, not graphs.")
    return graphs


def read_trees(*files: TextFile) -> list[list[Sentence]]:
    """Each file's sentences. One whose name does not tell its format has that of the others."""
    common = next(filter(None, (treebank_kind(file.path) for file in files)), None)
    found = [list(read_treebank(file, treebank_kind(file.path) or common)) for file in files]
    for file, sentences in zip(files, found, strict=True):
        if not sentences:
            raise InputError("no sentences to score.", file.name)
    return found


def read_graph_files(*files: TextFile, framework: str | None) -> list[list[Graph]]:
    """Gold comes first. SDP does not name its framework, so there it is gold's."""
    common = next(filter(None, (graph_kind(file.path) for file in files)), None)
    found: list[list[Graph]] = []
    for file in files:
        kind, name = graph_kind(file.path) or common, framework
        if found and kind == "sdp" and len({graph.framework for graph in found[0]}) == 1:
            name = found[0][0].framework
        found.append(read_graphs(file, kind, name))
    return found


def graphs_for(parser: Parser, gold: TextFile, name: str | None) -> tuple[str, list[Graph]]:
    """The model's task that suits a gold file, and the file's graphs for it."""
    if name is None and len(found := {graph.framework for graph in read_graphs(gold)}) == 1:
        name = next(iter(found - {UNNAMED_SDP}), None)
    name = parser.graph_name(name)
    return name, read_graphs(gold, framework=parser.spec.graph_tasks[name].framework)
