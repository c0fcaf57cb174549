"""The functions that ``twinarc`` exports."""

from __future__ import annotations

import os
import re
from functools import partial

from twinarc.arrays import Backend
from twinarc.backends import open_backend
from twinarc.backends.dense import GPU_BATCH_SIZE
from twinarc.decode import Decoder
from twinarc.document import Document
from twinarc.engine.loading import OpenBackend
from twinarc.engine.request import at_least_one
from twinarc.errors import UsageError
from twinarc.extras import TRAINING_MODULES, require
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.graph_files import graph_kind, read_graphs
from twinarc.formats.graph_words import sentence_holding
from twinarc.formats.json_reader import is_json, read_json
from twinarc.formats.treebanks import read_treebank
from twinarc.jobs.model import Description
from twinarc.model.defaults import default_model
from twinarc.model.exceptions import Exceptions, ExceptionSource
from twinarc.model.folder import ModelFolder, bundled_models
from twinarc.parser import Parser, Tasks


def load(
    model: StrPath | None = None,
    *,
    tasks: Tasks = None,
    threads: int | None = None,
    batch_size: int | None = None,
    supplier: StrPath | None = None,
    decoder: Decoder | None = None,
    device: str = "cpu",
    exceptions: ExceptionSource | None = None,
    language: str | None = None,
) -> Parser:
    """Load a bundled model or a pack by name, or a model folder.

    The default is ``en``, which leaves foreign text to an installed pack that has its language.
    By default the parser predicts all of the model's ``tasks``, on every core. Neither
    ``threads`` nor ``batch_size``, the most sentences in one batch, changes a result on a CPU.
    ``supplier`` replaces the model that gives a graph model its tokens and POS tags, and
    ``decoder`` the tree's decoder, ``"chu-liu-edmonds"`` or ``"eisner"``. ``device`` may be
    ``"cuda"`` or ``"cuda:N"``, which needs torch. ``exceptions`` is a TOML file, or a mapping,
    of your own abbreviations, tokens and lemmas. ``language`` is a code such as ``"de"``, or
    ``"auto"``; with no ``model``, it chooses an installed one.
    """
    backend_of: OpenBackend = partial(open_backend, batch_size=batch_size)
    at_least_one("batch_size", batch_size)
    if device != "cpu":
        if not re.fullmatch(r"cuda(:(0|[1-9][0-9]?))?", device):
            raise UsageError(f"no device {device!r}. Choose cpu, cuda or cuda:N.")
        # Threads would only take turns at Python, which is what a GPU waits for.
        threads = 1 if threads is None else threads
        batch_size = batch_size or GPU_BATCH_SIZE
        backend_of = partial(_gpu_backend, device=device, batch_size=batch_size)
    description = Description(
        default_model(None, language) if model is None else model,
        backend_of,
        os.path.abspath(supplier) if supplier and _is_folder(supplier) else supplier,
        decoder,
        None if exceptions is None else Exceptions.read(exceptions),
        is_default=model is None and language is None,
    )
    return Parser(
        description.load(), tasks=tasks, threads=threads, batch_size=batch_size, language=language
    )


def _is_folder(model: StrPath) -> bool:
    return model not in bundled_models() and os.path.isdir(model)


def _gpu_backend(folder: ModelFolder, device: str, batch_size: int) -> Backend:
    require("train", *TRAINING_MODULES, purpose="parsing on a GPU")
    from twinarc.nn.torch_backend import gpu, torch_backend

    return torch_backend(folder, gpu(device), batch_size)


def read(path: StrPath, *, encoding: str = "utf-8") -> Document:
    """Read CoNLL-U, IOB2 or, by the extension, CoNLL-X, twinarc's JSON or JSONL, or graphs."""
    file = TextFile(path, encoding)
    if is_json(path):
        return Document(list(read_json(file)))
    if graph_kind(path):
        return Document([sentence_holding(graph) for graph in read_graphs(file)])
    return Document(list(read_treebank(file)))
