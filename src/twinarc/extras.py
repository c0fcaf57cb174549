"""Checking that an optional dependency is installed, with a message that names its extra."""

from __future__ import annotations

from importlib.util import find_spec

from twinarc.errors import TwinarcError

TRAINING_MODULES = ("torch", "transformers", "safetensors", "onnx")


def require(extra: str, *modules: str, purpose: str = "this") -> None:
    for module in modules:
        if find_spec(module) is None:
            raise TwinarcError(
                f"{purpose} needs {module}, which is not installed. In twinarc's source folder, "
                f'run: pip install ".[{extra}]"'
            )
