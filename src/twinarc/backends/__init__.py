"""What runs a model's networks, on packed rows."""

from __future__ import annotations

from twinarc.arrays import Backend
from twinarc.backends.onnx import OnnxBackend
from twinarc.model.folder import ModelFolder


def open_backend(folder: ModelFolder, batch_size: int | None = None) -> Backend:
    """The backend for this processor. ``batch_size`` is the most sentences in one call."""
    return OnnxBackend(folder, batch_size)
