"""Choosing the format that ``parse`` writes and the tasks that it needs, and writing it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar, cast, get_args

from twinarc.document import Sentence
from twinarc.errors import InputError, OnError, UsageError, skip_or_raise
from twinarc.formats.files import TextFile, extension
from twinarc.formats.graph_files import GraphOutput, format_graphs, output_kind, write_graphs
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.sentence_writers import (
    SENTENCE_OUTPUTS,
    SentenceOutput,
    sentence_output,
    write_sentences,
)
from twinarc.formats.signatures import FORMATS
from twinarc.formats.word_tables import require_parquet
from twinarc.graph import UCCA, Graph
from twinarc.model.defaults import SEMANTIC_MODEL, default_model
from twinarc.model.spec import UD
from twinarc.runtime.parser import Parser
from twinarc.runtime.request import ParseOptions
from twinarc.tasks.graphs.enhanced import ENHANCED

Output: TypeAlias = Literal[SentenceOutput, GraphOutput]
Written = TypeVar("Written", bound=DocumentStart | Sentence)

_JSON = ("json", "jsonl")  # these hold everything
_TABLES = ("csv", "parquet")


class OutputPlan(NamedTuple):
    """The format to write, the graph to write in it if any, and the tasks that this needs."""

    output: Output
    graph: str | None
    tasks: list[str]


def model_for(
    out: str, output: Output | None, framework: str | None, language: str | None = None
) -> str:
    """The installed model that predicts what is to be written."""
    only_graphs = (output or (extension(out) and output_kind(out))) in get_args(GraphOutput)
    if only_graphs and framework is None:
        return SEMANTIC_MODEL
    return default_model(framework, language)


def plan_output(
    parser: Parser, out: str, output: Output | None, framework: str | None, options: ParseOptions
) -> OutputPlan:
    """Choose what to write into the file ``out``, and refuse what the format cannot hold."""
    output = output or _default_output(out, parser, framework)
    if options.get("k_best") and output not in ("conllu", *_JSON):
        problem = "holds one tree a sentence" if output in _TABLES else "cannot hold ranks"
        raise UsageError(f"{output} {problem}. Use --output conllu or json.")
    if options.get("confidence") and output not in ("conllu", "mrp", *_JSON, *_TABLES):
        other = "conllu" if output in SENTENCE_OUTPUTS else "mrp"
        raise UsageError(f"{output} cannot hold confidence. Use --output {other} or json.")
    if output == "parquet":
        require_parquet()
    return OutputPlan(output, *_what_to_predict(parser, output, framework))


def _default_output(out: str, parser: Parser, framework: str | None) -> Output:
    if by_name := sentence_output(out):
        return by_name
    if extension(out) in FORMATS and not output_kind(out):
        raise UsageError(
            f"twinarc does not write {extension(out)} files. Name one that ends in .conllu, "
            ".jsonl, .csv or .parquet, and add .gz, .bz2, .xz or .zst to compress it."
        )
    only_graphs = all(name in parser.spec.graph_tasks for name in parser.tasks)
    graphs_wanted = only_graphs or framework not in (None, UD, ENHANCED)
    if output_kind(out) and not extension(out) and not parser.spec.graph_tasks:
        raise UsageError(f"{out} is a folder. Name a file after -o.")
    return output_kind(out) or ("mrp" if graphs_wanted else "conllu")


def _what_to_predict(
    parser: Parser, output: Output, framework: str | None
) -> tuple[str | None, list[str]]:
    """The graph to write, if any, and the tasks whose results the output can hold."""
    graphs = parser.spec.graph_tasks
    others = [name for name in parser.tasks if name not in graphs]
    if output in _JSON and framework is None:
        return None, list(parser.tasks)
    if framework in (UD, ENHANCED) or (output in SENTENCE_OUTPUTS and framework is None):
        if output not in SENTENCE_OUTPUTS or (output == "conllx" and framework == ENHANCED):
            raise UsageError(f"{output} cannot hold {framework}. Use --output conllu.")
        if not others:
            what = output if output in _TABLES else "CoNLL-U"
            raise UsageError(f"{what} cannot hold this model's graphs. Use --output mrp or json.")
        return None, [*others, *([ENHANCED] if framework == ENHANCED else [])]
    fitting = [n for n in parser.tasks if n in graphs and output in _outputs(graphs[n].framework)]
    name = parser.graph_name(fitting[0] if framework is None and len(fitting) == 1 else framework)
    if output not in (holds := _outputs(graphs[name].framework)):
        raise UsageError(f"{output} cannot hold {name}. Use --output {' or '.join(holds)}.")
    # SDP has columns for the lemma and tag of every word.
    beside = [n for n in others if output in _JSON or ("sdp" in output and n in ("tags", "lemmas"))]
    return name, [*beside, name]


def refuse_empty(
    items: Iterable[Written], files: Sequence[TextFile], output: Output, skipped: Callable[[], int]
) -> Iterator[Written]:
    """Raise at the end if the files had content but gave nothing, so that an older output stays.

    ``skipped`` counts the errors so far. Only in JSONL is a record with no text a result.
    """
    found = False
    for item in items:
        found = found or isinstance(item, Sentence) or (output == "jsonl" and not item.whole_file)
        yield item
    if found:
        return
    if errors := skipped():
        raise InputError(f"nothing is left after skipping {errors:,}, so nothing was written.")
    if source := next((file.name for file in files if file.has_content), None):
        message = "no sentences in it, so nothing was written. Check --input and --text-field."
        raise InputError(message, source)


def placed_notices(sentence: Sentence) -> list[str]:
    """The sentence's notices, each after its ``FILE:LINE``, as an error has."""
    return [str(InputError(text, sentence.source, sentence.line)) for text in sentence.notices]


def write_parsed(
    items: Iterable[DocumentStart | Sentence],
    output: Output,
    graph: str | None,
    out: str,
    on_error: OnError = None,
) -> None:
    """Write sentences or their ``graph``. JSONL and tables need the documents' starts too."""
    if output in SENTENCE_OUTPUTS:
        write_sentences(items, output, out)
        return
    kind = cast(GraphOutput, output)
    graphs = (item.graph(graph) for item in items if isinstance(item, Sentence))
    write_graphs(_writable(graphs, kind, on_error) if on_error else graphs, kind, out)


def _writable(graphs: Iterable[Graph], output: GraphOutput, on_error: OnError) -> Iterator[Graph]:
    for graph in graphs:
        try:
            list(format_graphs([graph], output))
        except InputError as error:
            skip_or_raise(error, on_error)
        else:
            yield graph


def _outputs(framework: str) -> list[Output]:
    own: list[Output] = ["ucca-xml"] if framework == UCCA else ["sdp", "sdp2014"]
    return ["mrp", "json", "jsonl", *own]
