"""``twinarc parse --ray``: many files, many workers, and a folder of results."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from twinarc.errors import FileError, InputError, OnError, UsageError
from twinarc.extras import require
from twinarc.formats.files import STANDARD_STREAM, document_name
from twinarc.formats.inputs import InputKind, file_kind, read_documents
from twinarc.formats.records import Fields
from twinarc.formats.sentence_writers import Piece
from twinarc.integrations.ray.cluster import RayWorkers, split_address
from twinarc.integrations.ray.locations import locate
from twinarc.integrations.ray.sources import find_sources, result_names
from twinarc.integrations.ray.targets import STATE_FOLDER, Target
from twinarc.integrations.ray.work import RayWork, digest
from twinarc.runtime.outputs import OutputPlan
from twinarc.runtime.parts import OnPart, joined, write_joined
from twinarc.runtime.shards import Segment, Shard, cut_shards
from twinarc.runtime.workers import Workers, results

SHARD_CHARACTERS = 200_000  # some seconds of work
_LONGEST_PARAGRAPH = 1_000_000  # a longer one is segmented here, which a cluster must wait for
_NAMING_FILES = ("jsonl", "csv", "parquet")  # these outputs hold the input's name


@dataclass(frozen=True)
class Reading:
    """How the inputs are read. ``segment`` is for paragraphs that are too long for a shard."""

    kind: InputKind | None
    encoding: str
    fields: Fields
    choose_languages: Segment
    segment: Segment
    on_error: OnError


def parse_on_ray(
    arguments: list[str],
    out: str,
    reading: Reading,
    work: RayWork,
    *,
    workers: int | None,
    quiet: bool,
    on_part: OnPart,
) -> None:
    """Parse the files that ``arguments`` names, on the cluster that it names, into ``out``."""
    address, names = split_address(arguments)
    if not names or STANDARD_STREAM in (out, *names):
        raise UsageError("--ray takes files and writes a folder: --ray [ADDRESS] FILE... -o DIR.")
    require("ray", "ray", "pyarrow", "pandas")
    folder, plan = locate(out), work.job.plan
    if folder.is_file():
        raise UsageError(f"{folder} is a file. With --ray, name a folder after -o.")
    sources = find_sources(names, folder, reading.kind, reading.encoding)
    targets = []
    for source, name in zip(sources, result_names(sources, folder, plan.output), strict=True):
        settings = [work.fingerprint, file_kind(source.file, reading.kind), reading.encoding]
        named = plan.output in _NAMING_FILES and document_name(source.file.name)
        target = Target(source, folder, name, digest([*settings, reading.fields, named]))
        if not target.is_finished():
            targets.append(target)
    if not quiet:
        done = len(sources) - len(targets)
        print(f"{done:,} of {len(sources):,} files are done.", file=sys.stderr)
    if not targets:
        return
    (folder / STATE_FOLDER).make_folder()  # fails now, rather than after the first shard
    with RayWorkers(work, address, workers) as pool:
        run = _Run(targets, reading, plan, pool, on_part)
        for target in targets:
            run.write(target, skippable=len(sources) > 1)


class _Run:
    """All files' shards form one stream, so workers go on while a result is being written."""

    def __init__(
        self,
        targets: list[Target],
        reading: Reading,
        plan: OutputPlan,
        workers: Workers,
        on_part: OnPart,
    ) -> None:
        self._reading, self._plan, self._workers, self._on_part = reading, plan, workers, on_part
        self._done = results(self._shards(targets), workers)

    def write(self, target: Target, *, skippable: bool) -> None:
        """Write the next target's result. Under ``--on-error skip``, a bad file has none."""
        on_error = self._reading.on_error
        try:
            with target.out.writing() as path:
                write_joined(self._pieces(target), self._plan, path, on_error)
        except FileError as error:
            if not (skippable and on_error):
                raise
            on_error(error)
        else:
            target.finish()

    def _shards(self, targets: list[Target]) -> Iterator[Shard]:
        reading = self._reading
        sizes = [target.source.location.size() for target in targets]
        before, total = 0, sum(sizes) or 1
        for target, size in zip(targets, sizes, strict=True):
            file = target.source.file
            for shard in cut_shards(
                reading.choose_languages(
                    read_documents(file, reading.kind, reading.on_error, reading.fields)
                ),
                reading.segment,
                characters=SHARD_CHARACTERS,
                longest_paragraph=_LONGEST_PARAGRAPH,
            ):
                if isinstance(shard.failure, InputError):
                    shard.failure = FileError(*shard.failure.args)
                shard.saved = target.saved_part(shard)
                shard.share_read = (before + (size if shard.last else file.bytes_read)) / total
                yield shard
            before += size

    def _pieces(self, target: Target) -> Iterator[Piece]:
        def saving() -> Iterator[tuple[Shard, bytes]]:
            for shard, data in self._done:
                if shard.saved is None and not shard.last:
                    target.save_part(shard, data)
                yield shard, data

        def refuse_empty() -> None:
            if (file := target.source.file).has_content:
                advice = "Check --input and --text-field."
                raise FileError(f"no sentences in it, so nothing was written. {advice}", file.name)

        on_error = self._reading.on_error
        yield from joined(
            saving(), self._workers, on_error, on_part=self._on_part, on_empty=refuse_empty
        )
        target.about_to_replace()
