"""Files of graphs in any format. UCCA's XML may also be a folder or a tar archive of passages."""

from __future__ import annotations

import io
import os
import re
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeAlias
from urllib.parse import quote

from twinarc.errors import InputError, OnError, UsageError, skip_or_raise
from twinarc.formats.files import (
    StrPath,
    TextFile,
    extension,
    open_output,
    refuse_address,
    write_text,
)
from twinarc.formats.mrp import read_mrp, write_mrp
from twinarc.formats.penman import write_penman
from twinarc.formats.sdp import read_sdp, write_sdp
from twinarc.formats.ucca_xml import read_ucca_xml, write_ucca_xml
from twinarc.frameworks import FRAMEWORKS, framework_named
from twinarc.graph import Graph

GraphInput: TypeAlias = Literal["mrp", "sdp", "ucca-xml"]
GraphOutput: TypeAlias = Literal["mrp", "sdp", "sdp2014", "ucca-xml", "penman"]

UNNAMED_SDP = "sdp"  # the framework of an SDP file that is not DM, PAS or PSD
_KINDS: dict[str, GraphInput] = {
    ".mrp": "mrp",
    ".sdp": "sdp",
    ".xml": "ucca-xml",
    ".tar": "ucca-xml",
}


def graph_kind(path: StrPath) -> GraphInput | None:
    return "ucca-xml" if os.path.isdir(path) else _KINDS.get(extension(path))


def output_kind(out: str) -> GraphOutput | None:
    if out.endswith(("/", os.sep)):
        return "ucca-xml"
    return graph_kind(out) or ("penman" if extension(out) == ".penman" else None)


def stream_graphs(file: TextFile, kind: GraphInput, on_error: OnError = None) -> Iterator[Graph]:
    if kind == "mrp":
        yield from read_mrp(file.lines(), file.name, on_error)
    elif kind == "sdp":
        yield from read_sdp(file.lines(), file.name, on_error)
    else:
        named = None if file.encoding == TextFile.encoding else file.encoding
        for name, data in _xml_files(file):
            try:
                yield from read_ucca_xml(data, name, on_error, named)
            except InputError as error:
                # One file among many holds one passage. A file by itself may hold them all.
                skip_or_raise(error, None if name == file.name else on_error)


def read_graphs(
    file: TextFile, kind: GraphInput | None = None, framework: str | None = None
) -> list[Graph]:
    """All of a file's graphs, or those of one ``framework``, which also names that of SDP."""
    kind = kind or graph_kind(file.path)
    if kind is None:
        raise InputError("not a graph file: name it *.mrp, *.sdp or *.xml.", file.name)
    graphs = list(stream_graphs(file, kind))
    if kind == "sdp":
        named = _sdp_framework(file.name, graphs, framework)
        for graph in graphs:
            graph.framework = named
    wanted = [graph for graph in graphs if framework in (None, graph.framework)]
    if not wanted:
        held = ", ".join(sorted({graph.framework for graph in graphs}))
        raise InputError(
            f"no {framework} graphs, only {held}." if held else "no graphs.", file.name
        )
    return wanted


def _sdp_framework(file_name: str, graphs: list[Graph], given: str | None) -> str:
    """Choose DM, PAS or PSD: by most of the labels, or else as given, or by the file's name."""
    labels = Counter(edge.label for graph in graphs for edge in graph.edges)
    words = re.split(r"[\W_]+", Path(file_name).name.lower())
    evidence = {
        name: sum(count for label, count in labels.items() if own.own_labels.fullmatch(label))
        for name, own in FRAMEWORKS.items()
        if own.own_labels
    }
    best = max(evidence, key=lambda name: (evidence[name], name in words))
    is_clear = 2 * evidence[best] > labels.total()
    if given and not is_clear and "sdp" in framework_named(given).kind.formats:
        return given
    return best if evidence[best] or best in words else UNNAMED_SDP


def _xml_files(file: TextFile) -> Iterator[tuple[str, bytes]]:
    """Each XML file's name and bytes. They are not decoded, since XML declares its encoding."""
    if os.path.isdir(file.path):
        paths = sorted(path for path in Path(file.path).rglob("*") if _is_xml(path))
        if not paths:
            raise InputError("a folder with no UCCA passages in it.", file.name)
        yield from ((str(path), TextFile(path).data()) for path in paths)
    elif extension(file.path) != ".tar":
        yield file.name, file.data()
    else:
        yield from _archived_xml(file)


def _archived_xml(file: TextFile) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(fileobj=io.BytesIO(file.data()), mode="r:") as archive:
            members = [each for each in archive if each.isfile() and _is_xml(Path(each.name))]
            if not members:
                raise InputError(
                    "a tar archive with no UCCA passages in it. To parse other files, unpack it "
                    "and name the folder.",
                    file.name,
                )
            for member in sorted(members, key=lambda member: member.name):
                if stream := archive.extractfile(member):
                    yield f"{file.name}/{member.name}", stream.read()
    except tarfile.TarError:
        raise InputError("not a whole tar archive. Fetch it again.", file.name) from None


def holds_passages(folder: StrPath) -> bool:
    """Whether any XML file in the folder is UCCA's."""
    files = (TextFile(path) for path in Path(folder).rglob("*") if _is_xml(path) and path.is_file())
    # Without its zero bytes, the markup of UTF-16 reads as ASCII.
    return any(b"passageID" in file.data().replace(b"\0", b"") for file in files)


def _is_xml(path: Path) -> bool:
    # macOS packs a "._" file of metadata beside each real one.
    return extension(path) == ".xml" and not path.name.startswith(".")


def format_graphs(graphs: Iterable[Graph], kind: GraphOutput) -> Iterator[str]:
    if kind == "mrp":
        return write_mrp(graphs)
    if kind == "penman":
        return write_penman(graphs)
    if kind == "ucca-xml":
        return write_ucca_xml(graphs)
    return write_sdp(graphs, 2014 if kind == "sdp2014" else 2015)


def write_graphs(graphs: Iterable[Graph], kind: GraphOutput, out: str) -> None:
    """Write graphs. A folder, a name that ends in ``/`` or a tar file gets a file for each."""
    refuse_address(out)
    if os.path.isdir(out) or out.endswith(("/", os.sep)) or extension(out) == ".tar":
        if kind != "ucca-xml":
            raise UsageError(f"{out}: only ucca-xml is written to a folder or a tar archive.")
        write = _write_archive if extension(out) == ".tar" else _write_folder
        write(_passage_files(graphs), Path(out))
        return
    write_text(format_graphs(graphs, kind), out)


def _passage_files(graphs: Iterable[Graph]) -> Iterator[tuple[str, bytes]]:
    seen = set()
    for graph in graphs:
        # An id is the user's text, and must not become a path or a hidden file.
        name = re.sub(r"^\.", "%2E", quote(graph.id, safe="")) + ".xml"
        if name.lower() in seen:
            raise graph.error("has the id of an earlier one, so they cannot each have a file.")
        seen.add(name.lower())
        yield name, "".join(write_ucca_xml([graph])).encode()


def _write_archive(files: Iterable[tuple[str, bytes]], out: Path) -> None:
    with open_output(out) as stream, tarfile.open(fileobj=stream, mode="w|") as archive:
        for name, data in files:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def _write_folder(files: Iterable[tuple[str, bytes]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if any(map(_is_xml, out.iterdir())):
        raise UsageError(f"{out} already holds XML files. Choose an empty folder.")
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as temporary:
        for name, data in files:
            Path(temporary, name).write_bytes(data)
        for path in list(Path(temporary).iterdir()):
            path.replace(out / path.name)
