"""Which format ``parse`` writes, which of a model's tasks that needs, and the writing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias, cast

from twinarc.document import Sentence
from twinarc.errors import InputError, OnError, UsageError, skip_or_raise
from twinarc.formats.conllx import format_conllx
from twinarc.formats.files import extension, write_text
from twinarc.formats.graph_files import GraphOutput, format_graphs, output_kind, write_graphs
from twinarc.formats.json import write_json
from twinarc.formats.treebanks import treebank_kind
from twinarc.graph import UCCA, Graph
from twinarc.model.spec import UD
from twinarc.runtime.parser import Parser
from twinarc.runtime.request import ParseOptions
from twinarc.tasks.graphs.enhanced import ENHANCED

Output: TypeAlias = Literal["conllu", "conllx", "json", "mrp", "sdp", "sdp2014", "ucca-xml"]


def default_output(out: str, parser: Parser, framework: str | None) -> Output:
    if by_name := "json" if extension(out) == ".json" else treebank_kind(out):
        return cast(Output, by_name)
    only_graphs = all(name in parser.spec.graph_tasks for name in parser.tasks)
    graphs_wanted = only_graphs or framework not in (None, UD, ENHANCED)
    if output_kind(out) and not extension(out) and not parser.spec.graph_tasks:
        raise UsageError(f"{out} is a folder. Name a file after -o.")
    return output_kind(out) or ("mrp" if graphs_wanted else "conllu")


def what_to_predict(
    parser: Parser, output: Output, framework: str | None
) -> tuple[str | None, list[str]]:
    """The graph to write, if any, and the tasks whose results the output can hold."""
    graphs = parser.spec.graph_tasks
    others = [name for name in parser.tasks if name not in graphs]
    if output == "json" and framework is None:
        return None, list(parser.tasks)
    if framework in (UD, ENHANCED) or (output in ("conllu", "conllx") and framework is None):
        if output not in ("conllu", "json", *["conllx"] * (framework != ENHANCED)):
            raise UsageError(f"{output} cannot hold {framework}. Use --output conllu.")
        if not others:
            raise UsageError("CoNLL-U cannot hold this model's graphs. Use --output mrp or json.")
        return None, [*others, *([ENHANCED] if framework == ENHANCED else [])]
    fitting = [n for n in parser.tasks if n in graphs and output in _outputs(graphs[n].framework)]
    name = parser.graph_name(fitting[0] if framework is None and len(fitting) == 1 else framework)
    if output not in (holds := _outputs(graphs[name].framework)):
        raise UsageError(f"{output} cannot hold {name}. Use --output {' or '.join(holds)}.")
    # SDP has columns for the lemma and tag of every word.
    beside = [
        n for n in others if output == "json" or ("sdp" in output and n in ("tags", "lemmas"))
    ]
    return name, [*beside, name]


def check_options(output: Output, wishes: ParseOptions) -> None:
    if output not in ("conllu", "json") and (wishes.get("confidence") or wishes.get("k_best")):
        raise UsageError(f"{output} cannot hold confidence or ranks. Use --output conllu or json.")


def write_parsed(
    sentences: Iterable[Sentence],
    output: Output,
    graph: str | None,
    out: str,
    on_error: OnError = None,
) -> None:
    if output == "json":
        write_text(write_json(sentences), out)
    elif output == "conllu":
        write_text(map(Sentence.to_conllu, sentences), out)
    elif output == "conllx":
        write_text(map(format_conllx, sentences), out)
    else:
        graphs = (sentence.graph(graph) for sentence in sentences)
        write_graphs(_writable(graphs, output, on_error) if on_error else graphs, output, out)


def _writable(graphs: Iterable[Graph], output: GraphOutput, on_error: OnError) -> Iterator[Graph]:
    for graph in graphs:
        try:
            list(format_graphs([graph], output))
        except InputError as error:
            skip_or_raise(error, on_error)
        else:
            yield graph


def _outputs(framework: str) -> list[Output]:
    return ["mrp", "json", "ucca-xml"] if framework == UCCA else ["mrp", "json", "sdp", "sdp2014"]
