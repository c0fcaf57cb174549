"""The separately callable networks of a model, and the torch backend that runs them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from twinarc.arrays import Array
from twinarc.backends.dense import DenseBackend
from twinarc.nn.gpu_memory import explaining_gpu_memory

_MEMORY_ADVICE = "Try a lower --batch-size, fewer --threads or processes, or --device cpu."


@dataclass(frozen=True)
class Part:
    """A module with named inputs and outputs. Each part is exported as one ONNX file.

    ``inputs`` are examples, in call order. Their first ``free_axes`` axes may be any length.
    """

    module: nn.Module
    inputs: Mapping[str, Tensor]
    outputs: tuple[str, ...]
    free_axes: int = 1


class TorchBackend(DenseBackend):
    """Runs parts in float32, on whichever device holds them. They must be in eval mode."""

    def __init__(self, parts: Mapping[str, Part], batch_size: int | None = None) -> None:
        super().__init__(batch_size)
        self._parts = parts

    def run_dense(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        part = self._parts[network]
        device = next(part.module.parameters()).device
        with torch.inference_mode(), explaining_gpu_memory(_MEMORY_ADVICE):
            result = part.module(*(torch.as_tensor(inputs[n], device=device) for n in part.inputs))
        tensors = result if isinstance(result, tuple) else (result,)
        return {name: t.cpu().numpy() for name, t in zip(part.outputs, tensors, strict=True)}
