"""What a worker of ``parse --ray`` does: one shard of input to one part of the output."""

from __future__ import annotations

import hashlib
import json
import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from twinarc.decode import Decoder
from twinarc.document import Sentence
from twinarc.errors import InputError, ModelError, OnError, TwinarcError
from twinarc.formats.files import write_text
from twinarc.formats.inputs import PLAIN_KINDS, InputKind
from twinarc.formats.json import sentence_object
from twinarc.formats.mrp import write_mrp
from twinarc.formats.text import NEW_PARAGRAPH
from twinarc.model.folder import ENCODER_FILE, ModelFolder
from twinarc.runtime.loading import load_parser
from twinarc.runtime.outputs import Output, write_parsed
from twinarc.runtime.parser import Parser
from twinarc.runtime.request import ParseOptions
from twinarc.version import __version__


@dataclass(frozen=True)
class Job:
    """The options of ``parse`` that a worker needs."""

    model: str
    supplier: str | None
    decoder: Decoder | None
    batch_size: int | None
    kind: InputKind | None
    encoding: str
    tasks: list[str]
    wishes: ParseOptions
    output: Output
    graph: str | None
    skips: bool = False

    def fingerprint(self) -> str:
        """Of all that can change a result, but the input. A model counts by its bytes."""
        folder = ModelFolder.open(self.model)
        supplier = self.supplier or folder.supplier()
        files = [*folder.files(), *(ModelFolder.open(supplier).files() if supplier else ())]
        settings = replace(self, model="", supplier=self.supplier and "named", batch_size=None)
        model = [file_digest(file) for file in files if file.name != ENCODER_FILE]
        return digest([__version__, settings, model])


@dataclass(frozen=True)
class Shard:
    """``text`` is a stretch of the file ``source``, after so many ``lines`` and ``characters``.

    With a ``marker``, the ``part`` has a line for each sentence: its output as a JSON string, with
    the marker for its number, which depends on earlier shards. Without, it is the whole output.
    """

    source: str
    text: Path
    part: Path
    kind: InputKind | None
    encoding: str
    marker: str | None = None
    lines: int = 0
    characters: int = 0
    continues_paragraph: bool = False

    def placed(self, error: InputError) -> InputError:
        """At its line in the user's file."""
        if error.source != str(self.text):
            return error
        return InputError(error.message, self.source, error.line and error.line + self.lines)


@dataclass
class Report:
    shard: Shard
    words: int = 0
    error: Exception | None = None
    skipped: list[InputError] = field(default_factory=list)


class Worker:
    """For ``map_batches``. Users' errors go back as data, since Ray would log a traceback."""

    def __init__(self, job: Job, fingerprint: str) -> None:
        self._job, self._fingerprint = job, fingerprint

    @cached_property
    def _parser(self) -> Parser:
        job = self._job
        if job.fingerprint() != self._fingerprint:
            raise ModelError(f"{job.model}: a worker has another version of it, or of twinarc.")
        return load_parser(
            ModelFolder.open(job.model),
            supplier=job.supplier,
            decoder=job.decoder,
            batch_size=job.batch_size,
            threads=1,
        )

    def __call__(self, batch: Mapping[str, Iterable[bytes]]) -> dict[str, list[bytes]]:
        return {"item": [pickle.dumps(self.parse(pickle.loads(item))) for item in batch["item"]]}

    def parse(self, shard: Shard) -> Report:
        report, job = Report(shard), self._job
        try:
            if not shard.text.exists():
                raise InputError("a worker cannot see it, or the folder after -o.", shard.source)
            sentences = self._sentences(report)
            if shard.marker:
                lines = (self._line(sentence, shard, shard.marker) for sentence in sentences)
                write_text(lines, shard.part)
            else:
                write_parsed(
                    sentences, job.output, job.graph, str(shard.part), self._on_error(report)
                )
        except (TwinarcError, OSError) as error:
            report.error = shard.placed(error) if isinstance(error, InputError) else error
        return report

    def _on_error(self, report: Report) -> OnError:
        return (
            (lambda e: report.skipped.append(report.shard.placed(e))) if self._job.skips else None
        )

    def _sentences(self, report: Report) -> Iterator[Sentence]:
        shard, job = report.shard, self._job
        wishes: ParseOptions = {**job.wishes, "on_error": self._on_error(report)}
        for sentence in self._parser.stream(
            shard.text, input=shard.kind, encoding=shard.encoding, tasks=job.tasks, **wishes
        ):
            if shard.continues_paragraph and sentence.line == 1:
                sentence.comments.remove(NEW_PARAGRAPH)
            report.words += len(sentence.words)
            yield sentence

    def _line(self, sentence: Sentence, shard: Shard, marker: str) -> str:
        numbered = shard.kind in (None, *PLAIN_KINDS)
        for graph in sentence.graphs.values():
            graph.id = marker if numbered or not sentence.id else graph.id
        if numbered:
            sentence.set_comment("sent_id", marker)
        if self._job.output == "json":
            for token in sentence.tokens:
                if token.span:
                    token.span = token.span[0] + shard.characters, token.span[1] + shard.characters
            text = json.dumps(sentence_object(sentence), ensure_ascii=False)
        elif self._job.output == "mrp":
            text = "".join(write_mrp([sentence.graph(self._job.graph)]))
        else:
            text = sentence.to_conllu()
        return json.dumps(text) + "\n"


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def file_digest(path: Path) -> str:
    if path.is_dir():
        return digest([file_digest(file) for file in sorted(path.rglob("*")) if file.is_file()])
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(path)) from None
