"""From a model folder to a parser on ONNX Runtime."""

from __future__ import annotations

from twinarc.arrays import Backend
from twinarc.decode import Decoder
from twinarc.errors import ModelError
from twinarc.formats.files import StrPath
from twinarc.model.folder import ModelFolder
from twinarc.runtime.annotator import Annotator
from twinarc.runtime.onnx_backend import OnnxBackend
from twinarc.runtime.parser import Parser, Tasks
from twinarc.runtime.segmenter import Segmenter
from twinarc.runtime.supplier import Supplier


def load_parser(
    folder: ModelFolder,
    *,
    backend: Backend | None = None,
    supplier: StrPath | None = None,
    decoder: Decoder | None = None,
    tasks: Tasks = None,
    threads: int | None = None,
    batch_size: int | None = None,
) -> Parser:
    chosen = supplier or folder.supplier()
    return Parser(
        folder.spec.decoding_with(decoder) if decoder is not None else folder.spec,
        folder.splitter(),
        backend or OnnxBackend(folder),
        supplier=load_supplier(chosen, named_by_user=bool(supplier)) if chosen else None,
        tasks=tasks,
        threads=threads,
        batch_size=batch_size,
    )


def load_supplier(model: StrPath, *, named_by_user: bool = False) -> Supplier:
    folder = ModelFolder.open(model)
    spec, backend = folder.spec, OnnxBackend(folder)
    if spec.supplier:
        raise ModelError(f"{model}: it needs a supplier itself. Name a UD model, such as en.")
    segmenter = Segmenter(spec.segmentation, backend) if spec.segmentation else None
    return Supplier(
        spec, Annotator(folder.splitter(), backend, spec.reader), segmenter, named_by_user
    )
