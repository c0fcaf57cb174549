"""``twinarc parse --ray``: many files, many workers, and a folder of results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from twinarc.errors import (
    FileError,
    InputError,
    OnError,
    UsageError,
    errors_in_place,
    skip_or_raise,
)
from twinarc.extras import require
from twinarc.formats.files import STANDARD_STREAM, document_name
from twinarc.formats.inputs import Failure, InputKind, Streamed, file_kind, read_documents
from twinarc.formats.records import Fields
from twinarc.integrations.ray.cluster import RayWorkers, split_address
from twinarc.integrations.ray.locations import locate
from twinarc.integrations.ray.sources import find_sources, result_names
from twinarc.integrations.ray.targets import STATE_FOLDER, Target, digest
from twinarc.jobs.executors import finished, in_order
from twinarc.jobs.outputs import refuse_empty
from twinarc.jobs.shards import Shard, cut_shards
from twinarc.jobs.sinks import Outcome, number_sentences, outcomes
from twinarc.jobs.work import Job, Result

SHARD_CHARACTERS = 200_000  # some seconds of work

Item = TypeVar("Item")
Watch = Callable[[Iterable[Outcome]], Iterable[Outcome]]


class FolderRun:
    """The sink that parses the files that ``arguments`` names into ``out``, and can resume."""

    def __init__(
        self,
        job: Job,
        arguments: list[str],
        out: str,
        kind: InputKind | None,
        encoding: str,
        fields: Fields,
        on_error: OnError,
    ) -> None:
        self._address, names = split_address(arguments)
        if not names or STANDARD_STREAM in (out, *names):
            raise UsageError(
                "--ray takes files and writes a folder: --ray [ADDRESS] FILE... -o DIR."
            )
        require("ray", "ray", "pyarrow", "pandas")
        assert job.plan is not None
        self._job, self._plan, self._on_error = job, job.plan, on_error
        self._kind, self._fields, self._folder = kind, fields, locate(out)
        if self._folder.is_file():
            raise UsageError(f"{self._folder} is a file. With --ray, name a folder after -o.")
        sources = find_sources(names, self._folder, kind, encoding)
        self._sources, self._targets = len(sources), []
        outs = result_names(sources, self._folder, job.plan.output)
        holds_names = bool(job.plan.table) or job.plan.repeats_records
        for source, name in zip(sources, outs, strict=True):
            named = holds_names and document_name(source.file.name)
            settings = [job.identity(), file_kind(source.file, kind), encoding, fields, named]
            target = Target(source, self._folder, name, digest(settings))
            if not target.is_finished():
                self._targets.append(target)
        self._size = sum(target.source.location.size() for target in self._targets)

    def __str__(self) -> str:
        return f"{self._sources - len(self._targets):,} of {self._sources:,} files are done."

    def share_read(self) -> float:
        return sum(target.source.file.bytes_read for target in self._targets) / (self._size or 1)

    def run(self, most_workers: int | None, watch: Watch) -> None:
        """All files' shards form one stream, so workers go on while a result is being written."""
        if not self._targets:
            return
        (self._folder / STATE_FOLDER).make_folder()  # fails now, and not after the first shard
        with RayWorkers(self._address, most_workers) as workers:

            def submit(placed: tuple[Target, Shard]) -> Future[Result]:
                target, shard = placed
                if saved := target.saved_part(shard):
                    return finished(saved)
                return workers.submit(partial(self._job.work, shard.texts))

            shards = ((target, shard) for target in self._targets for shard in self._shards(target))
            done = in_order(shards, submit, workers.capacity, lambda placed: placed[1].place())
            for target in self._targets:
                self._write(target, watch(outcomes(_saving(done))))

    def _shards(self, target: Target) -> Iterator[Shard]:
        read = partial(read_documents, target.source.file, self._kind, fields=self._fields)
        items = self._job.prepare(errors_in_place(read, skips=self._on_error is not None))
        return cut_shards(map(_blaming_the_file, items), SHARD_CHARACTERS)

    def _write(self, target: Target, parsed: Iterable[Outcome]) -> None:
        """Under ``--on-error skip``, a bad file among several has no result."""
        pieces = number_sentences(parsed, self._on_error)
        try:
            with target.out.writing() as path:
                kept = refuse_empty(pieces, [target.source.file], self._plan)
                self._plan.write(_then(kept, target.about_to_replace), path, self._on_error)
        except FileError as error:
            skip_or_raise(error, self._on_error if self._sources > 1 else None)
        else:
            target.finish()


def _saving(done: Iterator[tuple[tuple[Target, Shard], Result]]) -> Iterator[tuple[Shard, Result]]:
    """The next file's shards. Each but the last is saved, for a run that stops."""
    for (target, shard), result in done:
        if not shard.last:
            target.save_part(shard, result)
        yield shard, result
        if shard.last:
            return


def _blaming_the_file(item: Streamed) -> Streamed:
    if isinstance(item, Failure) and isinstance(item.error, InputError):
        return Failure(FileError(*item.error.args))
    return item


def _then(items: Iterable[Item], finish: Callable[[], None]) -> Iterator[Item]:
    yield from items
    finish()
