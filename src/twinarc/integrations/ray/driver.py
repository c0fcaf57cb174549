"""``twinarc parse --ray``: many files, many workers, and a folder of results."""

from __future__ import annotations

import logging
import os
import pickle
import re
import socket
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from twinarc.errors import InputError, OnError, TwinarcError, UsageError, skip_or_raise
from twinarc.extras import require
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.paths import check_paths
from twinarc.integrations.ray.local import start_local
from twinarc.model.folder import bundled_models
from twinarc.runtime.shards import Target, output_paths
from twinarc.runtime.threads import available_cores
from twinarc.runtime.workers import Job, Report, Shard, Worker

_ADDRESS = re.compile(r"auto|ray://.*|(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def split_address(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Typer has no option whose value may be left out, so ADDRESS arrives among the files."""
    found = [each for each in arguments if _ADDRESS.fullmatch(each) and not os.path.exists(each)]
    address = found[0] if found else None
    if address and address.startswith("ray://"):
        raise UsageError("Ray Data does not work over ray://. Run on a node, with HOST:PORT.")
    return address, [each for each in arguments if each != address]


def parse_on_ray(
    arguments: list[str],
    out: str,
    job: Job,
    on_error: OnError,
    *,
    workers: int | None,
    quiet: bool,
    progress: Callable[[float, int], None],
) -> None:
    """Parse the files. ``progress`` is told the share of shards that is done, and their words."""
    address, paths = split_address(arguments)
    files, folder = [TextFile(path, job.encoding, job.skips) for path in paths], Path(out)
    _check(files, out)
    outs = output_paths(files, folder, job.output)
    _check_outputs(files, outs)
    require("ray", "ray", "pyarrow", "pandas")
    job = replace(
        job, model=_anywhere(job.model), supplier=job.supplier and _anywhere(job.supplier)
    )
    fingerprint = job.fingerprint()
    targets = {
        file.name: Target(file, path, folder, job, fingerprint)
        for file, path in zip(files, outs, strict=True)
    }
    targets = {name: target for name, target in targets.items() if not target.is_finished()}
    for target in targets.values():
        target.refuse_replacing()
    shards = [shard for target in targets.values() for shard in target.unfinished_shards()]
    if not quiet:
        done = len(files) - len(targets)
        print(
            f"{done:,} of {len(files):,} files are done. Shards to parse: {len(shards):,}.",
            file=sys.stderr,
        )
    waiting = Counter(shard.source for shard in shards)
    for name in targets.keys() - waiting.keys():
        targets[name].finish()
    if not shards:
        return
    reports = _reports(shards, job, fingerprint, address, workers)
    # Ray tells of a lost worker on standard output.
    with redirect_stdout(sys.stderr), closing(reports):
        words = 0
        for count, report in enumerate(reports, 1):
            for error in report.skipped:
                skip_or_raise(error, on_error)
            if report.error:
                raise report.error
            waiting[report.shard.source] -= 1
            if not waiting[report.shard.source]:
                targets[report.shard.source].finish()
            words += report.words
            progress(count / len(shards), words)


def _check(files: list[TextFile], out: str) -> None:
    if not files or STANDARD_STREAM in (out, *(file.path for file in files)):
        raise UsageError("--ray takes files and writes a folder: --ray [ADDRESS] FILE... -o DIR.")
    if os.path.exists(out) and not os.path.isdir(out):
        raise UsageError(f"{out} is a file. With --ray, name a folder after -o.")
    check_paths(files, out)
    for file in files:
        if not (os.path.isfile(file.path) or os.path.isdir(file.path)):
            raise InputError("--ray cannot read a pipe or a device. Save it to a file.", file.name)


def _check_outputs(files: list[TextFile], outs: list[Path]) -> None:
    inputs = {os.path.realpath(file.path): file for file in files}
    for out in outs:
        if same := inputs.get(os.path.realpath(out)):
            check_paths([same], str(out))


def _anywhere(model: str) -> str:
    """Workers may start in another folder."""
    path = os.path.expanduser(model)
    return os.path.abspath(path) if model not in bundled_models() and os.path.isdir(path) else model


def _reports(
    shards: list[Shard], job: Job, fingerprint: str, address: str | None, workers: int | None
) -> Generator[Report, None, None]:
    """In the order in which shards finish. Ray Data replaces a lost worker and repeats its work."""
    with _hushed():
        _connect(address, min(workers or available_cores(), len(shards)))
    import ray.data

    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        most = min(workers or len(shards), len(shards))
        free = int(ray.available_resources().get("CPU", 1))
        pool = ray.data.ActorPoolStrategy(
            min_size=1,
            max_size=most,
            initial_size=max(1, min(most, free)),
            max_tasks_in_flight_per_actor=1,  # so that no shard waits behind a slow one
        )
        items = ray.data.from_items(
            list(map(pickle.dumps, shards)), override_num_blocks=len(shards)
        )
        parsed = items.map_batches(
            Worker, fn_constructor_args=(job, fingerprint), compute=pool, num_cpus=1
        )
        for batch in parsed.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["item"])
    except ray.exceptions.RayError as error:
        reason = str(error).strip().rpartition("\n")[2]
        raise TwinarcError(f"Ray failed. Run this again to do the rest.\n{reason}") from None
    finally:
        ray.shutdown()


@contextmanager
def _hushed() -> Iterator[None]:
    """Ray's core, which is not Python, chats as it starts and calls every worker pool an error."""
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    with open(os.dup(2), "wb") as original, open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)


def _connect(address: str | None, cores: int) -> None:
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address is None:
            # Text and results pass through files, so the object store can be small.
            start_local(num_cpus=cores, object_store_memory=2**27, **options)
            return
        if (match := _ADDRESS.fullmatch(address)) and match["host"]:
            # Ray itself would go on trying for many minutes.
            socket.create_connection((match["host"].strip("[]"), int(match["port"])), 20).close()
        import ray

        ray.init(address, **options)
    except Exception as error:  # Ray raises nothing more specific
        advice = "Check the address, or leave it out to start Ray here."
        problem = f"{address}: cannot join Ray. {advice}" if address else "Ray did not start."
        raise TwinarcError(f"{problem}\n{error}") from None
