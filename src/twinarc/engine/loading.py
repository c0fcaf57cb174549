"""From a model folder to an engine."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from twinarc.arrays import Backend
from twinarc.backends import open_backend
from twinarc.backends.on_demand import OnDemandBackend
from twinarc.decode import Decoder
from twinarc.engine.engine import Engine
from twinarc.errors import ModelError
from twinarc.formats.files import StrPath
from twinarc.model.exceptions import Exceptions
from twinarc.model.folder import ModelFolder, bundled_models

OpenBackend = Callable[[ModelFolder], Backend]


def load_engine(
    folder: ModelFolder,
    backend_of: OpenBackend = open_backend,
    *,
    supplier: StrPath | None = None,
    decoder: Decoder | None = None,
    exceptions: Exceptions | None = None,
) -> Engine:
    """A ``supplier`` that is named gives the tokens, even to a model that has a segmenter."""
    chosen = supplier or folder.supplier()
    spec = folder.spec if decoder is None else folder.spec.decoding_with(decoder)
    return Engine(
        exceptions.applied_to(spec) if exceptions else spec,
        folder.splitter(),
        backend_of(folder),
        load_supplier(chosen, backend_of, exceptions) if chosen else None,
        prefers_supplier=bool(supplier),
    )


def load_supplier(
    model: StrPath, backend_of: OpenBackend = open_backend, exceptions: Exceptions | None = None
) -> Engine:
    """The model that gives a graph model its tokens, POS tags and dictionary of lemmas."""
    folder = ModelFolder.open(model)
    if len(folder.spec.treebanks) > 1:
        raise ModelError(f"{model}: a supplier must have one treebank. Name a model such as en.")
    if folder.spec.supplier:
        raise ModelError(f"{model}: it needs a supplier itself. Name a UD model, such as en.")
    if model in bundled_models():  # nobody replaces these while a program has them
        backend_of = partial(OnDemandBackend, backend_of)
    engine = load_engine(folder, backend_of, exceptions=exceptions)
    return engine.of_treebank(next(iter(folder.spec.treebanks), ""))
