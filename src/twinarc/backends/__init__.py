"""What runs a model's networks, on packed rows."""

from __future__ import annotations

from functools import partial

from twinarc.arrays import Backend
from twinarc.backends.native.kinds import chosen_kernels
from twinarc.backends.onnx import OnnxBackend
from twinarc.model.folder import ModelFolder


def open_backend(folder: ModelFolder, batch_size: int | None = None) -> Backend:
    """The backend for this processor. ``batch_size`` is ONNX Runtime's most sentences in a call."""
    if (kernels := chosen_kernels()) is None:
        return OnnxBackend(folder, batch_size)
    from twinarc.backends.native.backend import NativeBackend  # it needs the compiled library

    return NativeBackend.open(folder, kernels, partial(OnnxBackend, folder, batch_size))
