"""Running out of GPU memory, as an error that says what to do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from twinarc.errors import TwinarcError

# torch has a class of error only for its own allocator. CUDA and its libraries allocate too.
_SIGNS = ("CUDA error: out of memory", "_STATUS_ALLOC_FAILED")


@contextmanager
def explaining_gpu_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in _SIGNS):
            raise TwinarcError(f"the GPU is out of memory. {advice}") from None
        raise
