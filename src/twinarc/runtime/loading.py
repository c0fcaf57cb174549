"""From a model folder to a parser on ONNX Runtime."""

from __future__ import annotations

from twinarc.arrays import Backend
from twinarc.decode import Decoder
from twinarc.errors import ModelError
from twinarc.formats.files import StrPath
from twinarc.model.exceptions import Exceptions, ExceptionSource
from twinarc.model.folder import ModelFolder
from twinarc.runtime.annotator import Annotator
from twinarc.runtime.onnx_backend import OnnxBackend
from twinarc.runtime.parser import Parser, Tasks
from twinarc.runtime.segmenter import Segmenter
from twinarc.runtime.supplier import Supplier
from twinarc.runtime.treebank_backend import as_treebank


def load_parser(
    folder: ModelFolder,
    *,
    backend: Backend | None = None,
    supplier: StrPath | None = None,
    decoder: Decoder | None = None,
    exceptions: ExceptionSource | None = None,
    tasks: Tasks = None,
    threads: int | None = None,
    batch_size: int | None = None,
    language: str | None = None,
) -> Parser:
    chosen = supplier or folder.supplier()
    spec = folder.spec if decoder is None else folder.spec.decoding_with(decoder)
    own = Exceptions() if exceptions is None else Exceptions.read(exceptions)
    return Parser(
        own.applied_to(spec),
        folder.splitter(),
        backend or OnnxBackend(folder),
        supplier=load_supplier(chosen, own, named_by_user=bool(supplier)) if chosen else None,
        tasks=tasks,
        threads=threads,
        batch_size=batch_size,
        language=language,
    )


def load_supplier(
    model: StrPath, exceptions: Exceptions | None = None, *, named_by_user: bool = False
) -> Supplier:
    folder = ModelFolder.open(model)
    spec = (exceptions or Exceptions()).applied_to(folder.spec)
    backend: Backend = OnnxBackend(folder)
    if len(spec.treebanks) > 1:
        raise ModelError(f"{model}: a supplier must have one treebank. Name a model such as en.")
    for name in spec.treebanks:
        spec, backend = as_treebank(spec, backend, name)
    if spec.supplier:
        raise ModelError(f"{model}: it needs a supplier itself. Name a UD model, such as en.")
    segmenter = Segmenter(spec.segmentation, backend) if spec.segmentation else None
    return Supplier(
        spec, Annotator(folder.splitter(), backend, spec.reader), segmenter, named_by_user
    )
