"""Converting a file of trees, entities or graphs to another format."""

from __future__ import annotations

from collections import Counter
from typing import Literal, TypeAlias, cast, get_args

from twinarc.errors import UsageError
from twinarc.formats.conllx import conllx_losses
from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import (
    GraphInput,
    GraphOutput,
    graph_kind,
    output_kind,
    read_graphs,
    write_graphs,
)
from twinarc.formats.iob2 import iob2_losses
from twinarc.formats.losses import describe_losses, losses
from twinarc.formats.paths import check_paths
from twinarc.formats.sentence_writers import write_sentences
from twinarc.formats.treebanks import TreebankKind, read_treebank, treebank_kind
from twinarc.graph import Graph

Source: TypeAlias = Literal[TreebankKind, GraphInput]
Target: TypeAlias = Literal[TreebankKind, GraphOutput]

_LOSSES = {"conllx": conllx_losses, "iob2": iob2_losses}


def convert_file(
    file: TextFile, out: str, source: Source | None, target: Target | None, framework: str | None
) -> list[str]:
    """Write ``out``, and return a line for each kind of loss. Formats default to the names'."""
    target = target or treebank_kind(out) or output_kind(out)
    if target is None:
        raise UsageError(
            "say what to write: --output conllu, conllx, iob2, mrp, sdp, sdp2014, ucca-xml or "
            "penman."
        )
    check_paths([file], out)
    source = source or treebank_kind(file.path) or graph_kind(file.path)
    of_trees = target in get_args(TreebankKind)
    if source and (source in get_args(TreebankKind)) != of_trees:
        raise UsageError(f"{source} cannot become {target}: one holds trees, the other graphs.")
    if of_trees:
        return _convert_trees(
            file, cast(TreebankKind | None, source), cast(TreebankKind, target), out
        )
    graphs = read_graphs(file, cast(GraphInput | None, source), framework)
    return _convert_graphs(graphs, cast(GraphOutput, target), out)


def _convert_trees(
    file: TextFile, source: TreebankKind | None, target: TreebankKind, out: str
) -> list[str]:
    sentences = list(read_treebank(file, source))
    write_sentences(sentences, target, out)
    lost = (loss for s in sentences for loss in _LOSSES[target](s)) if target in _LOSSES else ()
    return describe_losses(Counter(lost), f"{len(sentences):,} sentences")


def _convert_graphs(graphs: list[Graph], target: GraphOutput, out: str) -> list[str]:
    frameworks = sorted({graph.framework for graph in graphs})
    if target not in ("mrp", "penman") and len(frameworks) > 1:
        held = ", ".join(frameworks)
        raise UsageError(f"{graphs[0].source} has {held}. Choose one with --framework.")
    write_graphs(graphs, target, out)
    return describe_losses(losses(graphs, target), f"{len(graphs):,} graphs")
