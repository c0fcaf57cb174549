"""The default backend: ONNX Runtime on the CPU."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

# Otherwise, from the moment of import, ONNX Runtime sends usage events to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from twinarc.arrays import Array
from twinarc.model.folder import SPEC_FILE, ModelFolder, damaged

_SLOWER = ["SkipLayerNormFusion"]  # on a processor, it takes twice the time of its parts


def session_options() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape it meets
    options.log_severity_level = 4  # failures are raised, so logging would repeat them
    return options


def open_session(network: str | bytes) -> Any:
    return onnxruntime.InferenceSession(
        network, session_options(), ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
    )


class OnnxBackend:
    """Runs a folder's networks, each call on its caller's thread alone.

    Threads that take whole batches scale better than threads that share one, and they leave
    the order of every sum, and so every result, the same.
    """

    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self._absolute = replace(folder, path=folder.path.absolute())
        self._sessions: dict[str, tuple[Any, list[str]]] = {}
        for name in folder.spec.networks:
            path = folder.network_file(name)
            folder.checked(path)
            try:
                # By name: given bytes, the session would keep them all its life.
                session = open_session(str(path))
            except Exception as error:  # ONNX Runtime's errors share no other base
                raise damaged(path, error) from None
            self._sessions[name] = session, [output.name for output in session.get_outputs()]

    def __reduce__(self) -> tuple[type[OnnxBackend], tuple[ModelFolder]]:
        """Sessions do not pickle, so a copy opens the folder again."""
        return OnnxBackend, (self._absolute,)

    def run(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if network not in self._sessions:
            raise damaged(self._folder.path / SPEC_FILE, f"it lacks the network {network}")
        session, outputs = self._sessions[network]
        try:
            return dict(zip(outputs, session.run(outputs, inputs), strict=True))
        except Exception as error:
            if "alloc" in str(error):
                raise MemoryError from None
            raise damaged(self._folder.network_file(network), error) from None
