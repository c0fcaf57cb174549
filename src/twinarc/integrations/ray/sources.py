"""The input files of ``parse --ray``, and the name of each one's result."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from twinarc.errors import InputError, UsageError
from twinarc.formats.datasets import choose_data_files
from twinarc.formats.files import STANDARD_STREAM, TextFile, compression, extension
from twinarc.formats.inputs import InputKind, file_kind
from twinarc.formats.paths import check_paths, expand_folders
from twinarc.integrations.ray.locations import LocalPath, Location, StoredFile, StorePath, locate
from twinarc.jobs.outputs import Output

_EXTENSIONS = {"sdp2014": "sdp", "ucca-xml": "tar"}


class Source(NamedTuple):
    file: TextFile
    location: Location


def find_sources(
    names: list[str], folder: Location, kind: InputKind | None, encoding: str
) -> list[Source]:
    """The files that are named, and those below the folders that are."""
    sources = []
    for name in names:
        place = locate(name)
        if Path(folder.identity()).is_relative_to(place.identity()):
            raise UsageError(f"{folder} is in the input {place}. Choose another -o.")
        if isinstance(place, StorePath):
            sources += _stored_sources(place, kind, encoding)
            continue
        named = TextFile(name.removeprefix("file://"), encoding)
        check_paths([named], STANDARD_STREAM)
        if not (place.path.is_file() or place.path.is_dir()):
            raise InputError("--ray cannot read a pipe or a device. Save it to a file.", name)
        for file in expand_folders([named], kind):
            sources.append(Source(replace(file, in_folder=False), LocalPath(Path(file.path))))
    return sources


def _stored_sources(place: StorePath, kind: InputKind | None, encoding: str) -> list[Source]:
    """A store's file, or the files below its folder or pattern, with their partitions' columns."""
    folder = posixpath.dirname(f"{place.key}/".partition("*")[0])
    found = {posixpath.relpath(f"/{file.key}", f"/{folder}"): file for file in place.files()}
    sources = []
    for name, partition in choose_data_files(list(found), kind, str(place)).items():
        file = StoredFile(str(found[name]), encoding, partition=partition, location=found[name])
        sources.append(Source(file, found[name]))
    return sources


def result_names(sources: list[Source], folder: Location, output: Output) -> list[str]:
    """Each file's path below the folder that they all share, with the output's extension."""
    paths = [_path(source.location) for source in sources]
    shared = posixpath.commonpath([path.parent for path in paths])
    inputs = {source.location.identity() for source in sources}
    taken: dict[str, str] = {}
    for (file, _), path in zip(sources, paths, strict=True):
        stem = path.relative_to(shared)
        stem = stem.with_suffix("") if compression(stem) else stem
        known = extension(stem) == ".txt" or file_kind(TextFile(path.name), None) != "text"
        stem = stem.with_suffix("") if known and extension(stem) == extension(path) else stem
        packed = "" if output == "parquet" else compression(path)  # Parquet compresses itself
        name = f"{stem}.{_EXTENSIONS.get(output, output)}{packed}"
        out = folder / name
        if name in taken:
            raise UsageError(f"{taken[name]} and {file.name} would both become {out}. Rename one.")
        if out.identity() in inputs:
            raise UsageError(f"{out} is also the input, which would be lost. Choose another -o.")
        taken[name] = file.name
    return list(taken)


def _path(location: Location) -> PurePosixPath:
    if isinstance(location, StorePath):
        return PurePosixPath(str(location).partition("://")[2].lstrip("/"))
    return PurePosixPath(*Path(os.path.abspath(location.path)).parts[1:])
