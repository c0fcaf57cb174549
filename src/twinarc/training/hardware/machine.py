"""Choosing the device and precision, and preparing the process for training."""

from __future__ import annotations

import ctypes
import math
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import onnx.parser
import torch

from twinarc.backends.onnx import open_session
from twinarc.errors import UsageError
from twinarc.settings.training import MachineSettings
from twinarc.training.hardware.processes import Processes

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h
_IDLE_NETWORK = '<ir_version: 8, opset_import: ["": 17]> idle (float x) => (float x) {}'


@dataclass(frozen=True)
class Machine:
    device: torch.device
    bfloat16: bool
    processes: Processes

    def __str__(self) -> str:
        threads = torch.get_num_threads()
        where = f"cpu, {threads} thread{'s' if threads > 1 else ''}"
        precision = "bf16" if self.bfloat16 else "float32"
        each = f"{self.processes.count} processes, each " if self.processes.count > 1 else ""
        return f"{each}{where if self.device.type == 'cpu' else self.device}, {precision}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)


def chosen_device(settings: MachineSettings) -> torch.device:
    automatic = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.device(automatic if settings.device == "auto" else settings.device)


def prepare_machine(settings: MachineSettings) -> Machine:
    device = chosen_device(settings)
    processes = Processes.from_environment()
    if device.type == "cuda" and processes.count > 1:
        device = torch.device("cuda", processes.local_rank)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UsageError(f"torch finds no GPU {str(device)!r}. Set machine.device=cpu.")
    if settings.threads:
        torch.set_num_threads(settings.threads)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each step returns its large tensors to the kernel and faults them back in.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_MAX, 0)
    return Machine(device, settings.precision == "auto" and has_bfloat16(device), processes)


@contextmanager
def subnormals_flushed() -> Iterator[None]:
    """Round subnormal numbers to zero. A saturated softmax gives many, and Intel is slow on them.

    The mode is each thread's own, and a new thread inherits it, so enter this before torch's first
    parallel work. It is undone because it changes Python's own arithmetic too.
    """
    was_on = math.ulp(0.0) == 0
    # ONNX Runtime's first session turns the flushing off, so that session must not come later.
    open_session(onnx.parser.parse_model(_IDLE_NETWORK).SerializeToString())
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_on)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has bf16 in hardware. Emulated bf16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
