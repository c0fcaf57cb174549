"""Choosing the format that ``parse`` writes and the tasks that it needs, and writing it."""

from __future__ import annotations

import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

import msgspec

from twinarc.batch import Batch
from twinarc.engine.request import ParseOptions
from twinarc.errors import FileError, InputError, Notice, OnError, UsageError, skip_or_raise
from twinarc.formats.files import TextFile, extension, open_output, write_text
from twinarc.formats.graph_files import GraphOutput, format_graphs, output_kind, write_graphs
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.losses import describe_losses
from twinarc.formats.penman import require_penman
from twinarc.formats.sentence_writers import (
    SENTENCE_OUTPUTS,
    Piece,
    SentenceOutput,
    bare_pieces,
    encode,
    graph_members,
    sentence_output,
    write_pieces,
)
from twinarc.formats.signatures import FORMATS
from twinarc.formats.tables import TABLE_FORMATS, Table, TableFormat, require_parquet, table_format
from twinarc.frameworks import SEMANTIC_MODEL, framework_named, graph_for_format
from twinarc.graph import Graph
from twinarc.model.defaults import graph_model, graph_name
from twinarc.model.spec import TREE, UD, ModelSpec
from twinarc.rows import RowKind
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.enhanced import ENHANCED

Output: TypeAlias = Literal[SentenceOutput, TableFormat, GraphOutput]

_JSON = ("json", "jsonl")  # these hold everything
# For each kind of rows: the task that it cannot do without, and all those that it reads.
_TASKS_OF_ROWS = {
    "entities": (ENTITIES, {ENTITIES}),
    "triples": (TREE, {"tags", "lemmas", TREE, ENTITIES}),
}


class OutputPlan(NamedTuple):
    """The format to write, the graph to write in it if any, and the tasks that this needs.

    ``table`` is set where the output has rows.
    """

    output: Output
    graph: str | None
    tasks: list[str]
    table: Table | None = None

    @property
    def repeats_records(self) -> bool:
        """Whether the output has a line for each record, with all of its fields."""
        return self.output == "jsonl" and not self.table

    def encode(self, batch: Batch) -> list[Piece]:
        """A worker's part of the writing."""
        if self.table:
            return self.table.encode(batch)
        if self.output in SENTENCE_OUTPUTS:
            return encode(batch, self.output)
        pieces, name = bare_pieces(batch), str(self.graph)
        for piece, header in zip(pieces, batch.headers, strict=True):
            if self.output == "mrp":
                piece.graphs = {name: graph_members(header.graphs[name])}
            else:  # the others hold or check the ids, so the sink formats them
                piece.rows = json.dumps(asdict(header.graphs[name]) | {"skipped": None})
        return pieces

    def write(self, items: Iterable[DocumentStart | Piece], out: str, on_error: OnError) -> None:
        """Write the numbered pieces. JSONL and tables need the documents' starts too."""
        if self.table:
            with open_output(out) as stream:
                self.table.join(items, stream)
            return
        if self.output in SENTENCE_OUTPUTS:
            write_pieces(_noticing_losses(items), self.output, out)
            return
        kind = cast(GraphOutput, self.output)
        pieces = (item for item in items if isinstance(item, Piece))
        if kind == "mrp" and (output_kind(out) != "ucca-xml" or extension(out) == ".xml"):
            write_text((piece.graph_json(str(self.graph)) + "\n" for piece in pieces), out)
            return
        graphs = map(_graph, pieces)  # MRP for a folder or an archive is refused before the first
        write_graphs(_writable(graphs, kind, on_error) if on_error else graphs, kind, out)


def model_for(out: str, output: Output | None, framework: str | None) -> str | None:
    """The installed model that predicts what is to be written, or ``None`` for the default."""
    only_graphs = (output or (extension(out) and output_kind(out))) in get_args(GraphOutput)
    return SEMANTIC_MODEL if only_graphs and framework is None else graph_model(framework)


def plan_output(
    spec: ModelSpec,
    tasks: Sequence[str],
    out: str,
    output: Output | None,
    framework: str | None,
    options: ParseOptions,
    rows: RowKind | None = None,
) -> OutputPlan:
    """Choose what to write into the file ``out``, and refuse what the format cannot hold."""
    output = output or table_format(out) or _default_output(out, spec, tasks, framework, rows)
    if rows or (output in TABLE_FORMATS and output not in _JSON):
        return _plan_table(spec, tasks, output, framework, options, rows or "words")
    if options.get("k_best") and output not in ("conllu", *_JSON):
        raise UsageError(f"{output} cannot hold ranks. Use --output conllu or json.")
    if options.get("confidence") and output not in ("conllu", "mrp", *_JSON):
        other = "conllu" if output in SENTENCE_OUTPUTS else "mrp"
        raise UsageError(f"{output} cannot hold confidence. Use --output {other} or json.")
    if output == "penman":
        require_penman()
    return OutputPlan(output, *_what_to_predict(spec, tasks, output, framework))


def _plan_table(
    spec: ModelSpec,
    tasks: Sequence[str],
    output: Output,
    framework: str | None,
    options: ParseOptions,
    rows: RowKind,
) -> OutputPlan:
    if output not in TABLE_FORMATS:
        raise UsageError(
            f"{output} has no rows. With --rows, write .csv, .tsv, .jsonl or .parquet."
        )
    if options.get("k_best"):
        raise UsageError("a table holds one tree a sentence. Use --output conllu or json.")
    if options.get("confidence") and rows != "words":
        raise UsageError(f"rows of {rows} cannot hold confidence. Use --rows words.")
    if framework not in (None, UD, ENHANCED):
        raise UsageError(f"a table cannot hold {graph_name(spec, framework)}. Use --output mrp.")
    if output == "parquet":
        require_parquet()
    wanted = [*tasks, ENHANCED] if framework == ENHANCED else tasks
    return OutputPlan(output, None, tasks_for_rows(spec, wanted, rows), Table(output, rows))


def tasks_for_rows(spec: ModelSpec, tasks: Sequence[str], rows: RowKind) -> list[str]:
    """Those of the tasks that the rows show. Raises if the rows would be empty for want of one."""
    if rows == "words":
        if not (shown := [name for name in tasks if name not in spec.graph_tasks]):
            raise UsageError("a table cannot hold this model's graphs. Use --output mrp or json.")
        return shown
    needed, read = _TASKS_OF_ROWS[rows]
    if needed not in tasks:
        advice = "Add it to the tasks"
        if needed not in spec.task_names:
            advice = f"The model {spec.card.name!r} does not have it. Name one that does"
        raise UsageError(f"rows of {rows} need the task {needed!r}. {advice}.")
    return [name for name in tasks if name in read]


def _default_output(
    out: str, spec: ModelSpec, tasks: Sequence[str], framework: str | None, rows: RowKind | None
) -> Output:
    if by_name := sentence_output(out):
        return by_name
    if extension(out) in FORMATS and not output_kind(out):
        raise UsageError(
            f"twinarc does not write {extension(out)} files. Name one that ends in .conllu, "
            ".jsonl, .csv, .tsv or .parquet, and add .gz, .bz2, .xz or .zst to compress it."
        )
    only_graphs = all(name in spec.graph_tasks for name in tasks)
    graphs_wanted = only_graphs or framework not in (None, UD, ENHANCED)
    if output_kind(out) and not extension(out) and not spec.graph_tasks:
        raise UsageError(f"{out} is a folder. Name a file after -o.")
    return output_kind(out) or ("csv" if rows else "mrp" if graphs_wanted else "conllu")


def _what_to_predict(
    spec: ModelSpec, tasks: Sequence[str], output: Output, framework: str | None
) -> tuple[str | None, list[str]]:
    """The graph to write, if any, and the tasks whose results the output can hold."""
    graphs = spec.graph_tasks
    others = [name for name in tasks if name not in graphs]
    if output == "iob2":
        if framework is not None:
            raise UsageError(f"iob2 cannot hold {framework}. Leave out --framework.")
        if ENTITIES not in tasks:
            advice = "Add it to the tasks" if ENTITIES in spec.tasks else "This model lacks it"
            raise UsageError(f"iob2 needs the task 'entities'. {advice}.")
        return None, [ENTITIES]
    if output in _JSON and framework is None:
        return None, list(tasks)
    if framework in (UD, ENHANCED) or (output in SENTENCE_OUTPUTS and framework is None):
        if output not in SENTENCE_OUTPUTS or (output == "conllx" and framework == ENHANCED):
            raise UsageError(f"{output} cannot hold {framework}. Use --output conllu.")
        if not others:
            raise UsageError("CoNLL-U cannot hold this model's graphs. Use --output mrp or json.")
        return None, [*others, *([ENHANCED] if framework == ENHANCED else [])]
    asked = {name: graphs[name].framework for name in tasks if name in graphs}
    only = next(iter(asked)) if len(asked) == 1 else None
    name = graph_name(spec, framework or graph_for_format(asked, output) or only)
    if output not in (holds := _outputs(graphs[name].framework)):
        raise UsageError(f"{output} cannot hold {name}. Use --output {' or '.join(holds)}.")
    # SDP has columns for the lemma and tag of every word.
    beside = [n for n in others if output in _JSON or ("sdp" in output and n in ("tags", "lemmas"))]
    return name, [*beside, name]


def refuse_empty(
    items: Iterable[DocumentStart | Piece],
    files: Sequence[TextFile],
    plan: OutputPlan,
    skipped: Callable[[], int] = int,
) -> Iterator[DocumentStart | Piece]:
    """Raise at the end if the files had content but gave nothing, so that an older output stays.

    ``skipped`` counts the errors so far. Only in JSONL is a record with no text a result.
    """
    found = False
    for item in items:
        found = found or isinstance(item, Piece) or (plan.repeats_records and not item.whole_file)
        yield item
    if found:
        return
    if errors := skipped():
        raise InputError(f"nothing is left after skipping {errors:,}, so nothing was written.")
    if source := next((file.name for file in files if file.has_content), None):
        message = "no sentences in it, so nothing was written. Check --input and --text-field."
        raise FileError(message, source)


def _noticing_losses(items: Iterable[DocumentStart | Piece]) -> Iterator[DocumentStart | Piece]:
    """The items, and then a notice of each kind of thing that their format left out."""
    lost: Counter[str] = Counter()
    sentences = 0
    for item in items:
        if isinstance(item, Piece):
            sentences += 1
            if item.losses:
                lost.update(item.losses)
        yield item
    for line in describe_losses(lost, f"{sentences:,} sentences"):
        warnings.warn(Notice(line), stacklevel=2)


def _graph(piece: Piece) -> Graph:
    fields = json.loads(piece.rows)
    del fields["skipped"]
    return msgspec.convert(fields | {"id": fields["id"] or piece.number}, Graph)


def _writable(graphs: Iterable[Graph], output: GraphOutput, on_error: OnError) -> Iterator[Graph]:
    for graph in graphs:
        try:
            list(format_graphs([graph], output))
        except InputError as error:
            skip_or_raise(error, on_error)
        else:
            yield graph


def _outputs(framework: str) -> list[Output]:
    return ["mrp", "json", "jsonl", *framework_named(framework).kind.formats, "penman"]
