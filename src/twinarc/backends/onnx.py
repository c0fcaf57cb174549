"""The backend on ONNX Runtime."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from twinarc.arrays import Array
from twinarc.backends.dense import DenseBackend
from twinarc.model.folder import SPEC_FILE, ModelFolder, damaged

# Otherwise, from the moment of import, ONNX Runtime sends usage events to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_SLOWER = ["SkipLayerNormFusion"]  # on a processor, it takes twice the time of its parts


def open_session(network: str | bytes) -> Any:
    import onnxruntime  # slow to import

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape it meets
    options.log_severity_level = 4  # failures are raised, so logging would repeat them
    return onnxruntime.InferenceSession(
        network, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
    )


class OnnxBackend(DenseBackend):
    """Runs a folder's networks, or those that are named, each call on its caller's thread alone.

    Threads that take whole batches scale better than threads that share one, and they leave
    the order of every sum, and so every result, the same. The files are read at once, since a
    model may be replaced while a server has it.
    """

    def __init__(
        self,
        folder: ModelFolder,
        batch_size: int | None = None,
        networks: tuple[str, ...] | None = None,
    ) -> None:
        super().__init__(batch_size)
        self._folder = folder
        self._sessions: dict[str, tuple[Any, list[str]]] = {}
        for name in folder.spec.networks if networks is None else networks:
            path = folder.network_file(name)
            folder.checked(path)
            try:
                # By name: given bytes, the session would keep them all its life.
                session = open_session(str(path))
            except Exception as error:  # ONNX Runtime's errors share no other base
                raise damaged(path, error) from None
            self._sessions[name] = session, [output.name for output in session.get_outputs()]

    def run_dense(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if network not in self._sessions:
            raise damaged(self._folder.path / SPEC_FILE, f"it lacks the network {network}")
        session, outputs = self._sessions[network]
        try:
            return dict(zip(outputs, session.run(outputs, inputs), strict=True))
        except Exception as error:
            if "alloc" in str(error):
                raise MemoryError from None
            raise damaged(self._folder.network_file(network), error) from None
