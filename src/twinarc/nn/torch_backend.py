"""Parsing on a GPU: a model folder's weights, recovered and run by torch in float32."""

from __future__ import annotations

import torch

from twinarc.errors import UsageError
from twinarc.model.folder import ModelFolder
from twinarc.nn.building import build_segmenter
from twinarc.nn.gpu_memory import explaining_gpu_memory
from twinarc.nn.parts import Part, TorchBackend
from twinarc.nn.recovery import inherit, rebuilt_network
from twinarc.settings.training import stored_settings


def gpu(name: str) -> torch.device:
    found = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if int(name.partition(":")[2] or 0) >= found:
        reason = f"finds {found or 'no'} GPU{'s' if found > 1 else ''}"
        if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
            reason = "was built without CUDA, so it can use no GPU"
        raise UsageError(f"cannot parse on {name}: torch {reason}. Use --device cpu.")
    return torch.device(name)


def torch_backend(
    folder: ModelFolder, device: torch.device, batch_size: int | None = None
) -> TorchBackend:
    spec, settings = folder.spec, stored_settings(folder)
    parts: dict[str, Part] = {}
    with torch.random.fork_rng([]):  # building seeds the generator, which is the caller's
        if spec.segmentation:
            parts |= build_segmenter(spec.segmentation, settings, spec.treebank_vectors).parts()
            inherit(parts, folder)
        if spec.tasks:
            parts |= rebuilt_network(folder, spec.tasks, settings).parts()
    with explaining_gpu_memory("The model does not fit. Free some, or use --device cpu."):
        for part in parts.values():
            part.module.eval().to(device)
    return TorchBackend(parts, batch_size)
