"""Cutting a file into shards for ``parse --ray``, joining the results, and knowing what is done.

All of it is kept in the output folder, so that workers need to see little else.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TextIO

from twinarc.errors import UsageError
from twinarc.formats.files import LINE_BREAKS, TextFile, extension, is_gzipped, write_text
from twinarc.formats.inputs import PLAIN_KINDS, InputKind, file_kind
from twinarc.runtime.outputs import Output
from twinarc.runtime.workers import Job, Shard, digest, file_digest

SHARD_CHARACTERS = 200_000  # some seconds of work
STATE_FOLDER = ".twinarc"
_JOINABLE = ("conllu", "json", "mrp")
_REPLACED_EXTENSIONS = (".txt", ".conllu", ".conllx", ".conll", ".mrp", ".sdp", ".xml", ".tar")
_EXTENSIONS = {"sdp2014": "sdp", "ucca-xml": "tar"}


def output_paths(files: list[TextFile], folder: Path, output: Output) -> list[Path]:
    """Each file's path below the folder that they all share, with the output's extension."""
    paths = [Path(os.path.abspath(file.path)) for file in files]
    shared = os.path.commonpath([path.parent for path in paths])
    sources: dict[Path, str] = {}
    for file, path in zip(files, paths, strict=True):
        packed = is_gzipped(path)
        stem = path.with_suffix("") if packed else path
        stem = stem.with_suffix("") if extension(stem) in _REPLACED_EXTENSIONS else stem
        ending = f".{_EXTENSIONS.get(output, output)}{'.gz' * packed}"
        out = folder / f"{stem.relative_to(shared)}{ending}"
        if out in sources:
            raise UsageError(f"{sources[out]} and {file.name} would both become {out}. Rename one.")
        sources[out] = file.name
    return list(sources)


class Target:
    """One input file on its way to ``out``, which lies below ``folder``."""

    def __init__(self, file: TextFile, out: Path, folder: Path, job: Job, fingerprint: str) -> None:
        self._file, self._out, self._job = file, out, job
        self._kind = file_kind(file, job.kind)
        self._settings = digest([fingerprint, self._kind])
        self._key = digest([self._settings, file_digest(Path(file.path))])
        name = hashlib.sha256(os.fsencode(out.relative_to(folder))).hexdigest()[:32]
        self._work = folder.absolute() / STATE_FOLDER / name
        self._record = self._work.with_suffix(".done")
        self._shards: list[Shard] = []

    def is_finished(self) -> bool:
        found = self._record.is_file() and self._out.is_file()
        return found and self._record.read_bytes() == self._proof().encode()

    def refuse_replacing(self) -> None:
        """The user named no such file, so only an unchanged result of ours may be replaced."""
        if self._out.exists():
            recorded = self._record.read_text("utf-8") if self._record.is_file() else None
            # Without a record, a stop may have come just after the result was written.
            ours = file_digest(self._out) in recorded if recorded else self._work.is_dir()
            if not ours:
                raise UsageError(
                    f"{self._out} is not a result that --ray wrote, or has been changed since. "
                    "Move it away, or choose another -o."
                )

    def unfinished_shards(self) -> list[Shard]:
        self._work.mkdir(parents=True, exist_ok=True)
        job = self._job
        if job.output in _JOINABLE and self._kind in (*PLAIN_KINDS, "conllu"):
            self._shards = list(self._cut())
        else:
            text = Path(self._file.path).absolute()
            part = self._work / f"{self._key}{''.join(self._out.suffixes[-2:])}"
            self._shards = [Shard(self._file.name, text, part, job.kind, job.encoding)]
        return [shard for shard in self._shards if not shard.part.exists()]

    def finish(self) -> None:
        self._out.parent.mkdir(parents=True, exist_ok=True)
        self._record.unlink(missing_ok=True)
        if self._shards and not self._shards[0].marker:
            self._shards[0].part.replace(self._out)
        else:
            texts = _numbered(self._shards)
            write_text(_as_json(texts) if self._job.output == "json" else texts, self._out)
        write_text([self._proof()], self._record)
        # A worker that was given up for lost may still be writing here.
        shutil.rmtree(self._work, ignore_errors=True)

    def _proof(self) -> str:
        return f"{self._key} {file_digest(self._out)}\n"

    def _cut(self) -> Iterator[Shard]:
        """A shard is named by its text and place, so a changed file keeps those that it can."""
        # Text that opens like another format is refused, but only at a file's start.
        kind = self._job.kind if self._kind == "text" else self._kind
        scratch = self._work / "next"
        shard = Shard(self._file.name, scratch, scratch, kind, "utf-8")
        blocks = self._file.blocks()
        for first in blocks:
            with scratch.open(
                "w", encoding="utf-8-sig", errors="surrogateescape", newline=""
            ) as copy:
                lines, characters, in_paragraph = _copy_shard(
                    chain([first], blocks), copy, self._kind
                )
            place = [shard.lines, shard.characters, shard.continues_paragraph]
            key = digest([self._settings, place, file_digest(scratch)])
            text = scratch.replace(self._work / f"{key}.txt")
            yield replace(shard, text=text, part=text.with_suffix(".part"), marker=key)
            shard = replace(
                shard,
                kind=self._kind,
                lines=shard.lines + lines,
                characters=shard.characters + characters,
                continues_paragraph=in_paragraph,
            )


def _copy_shard(blocks: Iterable[str], copy: TextIO, kind: InputKind) -> tuple[int, int, bool]:
    """Copy up to a place that no sentence crosses: lines, characters, and if a paragraph does."""
    lines = characters = 0
    opening = previous = ""  # the first character of this line, and of the one before
    for block in blocks:
        copy.write(block)
        characters += len(block)
        opening = opening or block.lstrip()[:1]
        if not block.endswith(LINE_BREAKS):
            continue
        lines += 1
        if characters >= SHARD_CHARACTERS:
            if kind in ("paragraphs", "lines", "tokens"):
                return lines, characters, bool(opening) and kind != "paragraphs"
            # In CoNLL-U, comments belong to the next sentence even across a blank line.
            if not opening and (kind == "text" or previous.isdigit()):
                break
        opening, previous = "", opening
    return lines, characters, False


def _numbered(shards: list[Shard]) -> Iterator[str]:
    number = 0
    for shard in shards:
        for line in TextFile(shard.part).lines():
            number += 1
            yield json.loads(line).replace(shard.marker, str(number))


def _as_json(objects: Iterator[str]) -> Iterator[str]:
    first = next(objects, None)
    yield '{"sentences": [' + (f"\n{first}" if first else "")
    yield from (f",\n{each}" for each in objects)
    yield "\n]}\n" if first else "]}\n"
