"""The functions that ``twinarc`` exports."""

from __future__ import annotations

from twinarc.document import Document
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import StrPath, TextFile
from twinarc.runtime.folder import DEFAULT_MODEL, ModelFolder
from twinarc.runtime.parser import Parser, Tasks


def load(
    model: StrPath = DEFAULT_MODEL,
    *,
    tasks: Tasks = None,
    threads: int | None = None,
    batch_size: int | None = None,
) -> Parser:
    """Load a bundled model by name, or a model folder.

    By default the parser predicts all of the model's ``tasks``, on every core. Neither
    ``threads`` nor ``batch_size``, the most sentences in one batch, changes a result.
    """
    from twinarc.runtime.onnx_backend import OnnxBackend

    folder = ModelFolder.open(model)
    return Parser(
        folder.spec,
        folder.splitter(),
        OnnxBackend(folder),
        tasks=tasks,
        threads=threads,
        batch_size=batch_size,
    )


def read(path: StrPath, *, encoding: str = "utf-8") -> Document:
    """Read a CoNLL-U file, which may be gzipped."""
    file = TextFile(path, encoding)
    return Document(list(read_conllu(file.lines(), file.name)))
