"""Choosing the kind of kernels for this processor."""

from __future__ import annotations

import os
import warnings
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from twinarc.errors import UsageError

if TYPE_CHECKING:
    from twinarc.backends.native.operations import Kernels

VARIABLE = "TWINARC_KERNELS"
ONNX = "onnx"
# Fastest first. AMX has run only in emulation, so it is used only when it is asked for.
_DEFAULT_KINDS = ("vnni", "avx-vnni", "avx512", "avx2")
KINDS = ("amx", *_DEFAULT_KINDS)


def chosen_kernels() -> Kernels | None:
    """The kind that ``TWINARC_KERNELS`` names, or the fastest. ``None`` means ONNX Runtime."""
    name = os.environ.get(VARIABLE, "").strip().lower()
    if not name:
        return _fastest_kernels()
    if name == ONNX:
        return None
    if name not in KINDS:
        raise UsageError(f"{VARIABLE} is {name!r}. Choose from: {', '.join((*KINDS, ONNX))}.")
    try:
        return checked_kernels(name)
    except ImportError:
        problem = "this twinarc was installed without its compiled kernels"
    except LookupError:
        problem = "this processor lacks that kind of kernels"
    except ArithmeticError:
        problem = "those kernels fail their check on this processor"
    raise UsageError(f"{VARIABLE} is {name!r}, but {problem}. Unset it, or set it to {ONNX}.")


@cache
def _fastest_kernels() -> Kernels | None:
    for name in _DEFAULT_KINDS:
        try:
            return checked_kernels(name)
        except (ImportError, LookupError):
            continue
        except ArithmeticError:
            warnings.warn(f"the {name} kernels fail their check, and are not used.", stacklevel=1)
    return None


@cache
def checked_kernels(name: str) -> Kernels:
    """Kernels that have got a small product right, on sizes that are no multiple of a tile.

    Raises ``ImportError`` if none were built, ``LookupError`` if the processor lacks this kind,
    and ``ArithmeticError`` if the product is wrong.
    """
    from twinarc.backends.native.operations import Grid, Kernels, Weights

    kernels, (rows, inputs, outputs) = Kernels(name), (53, 70, 83)
    x = (np.arange(rows * inputs) * 37 % 255 - 127).reshape(rows, inputs)
    levels = (np.arange(inputs * outputs) * 29 % 127 - 63).reshape(inputs, outputs)
    ones = np.ones(outputs, np.float32)
    quantized = kernels.quantize(x.astype(np.float32), Grid(inputs, step=1))
    found = kernels.product(quantized, Weights(levels.astype(np.int8), ones, ones))
    if not np.array_equal(found, x @ levels + 1):
        raise ArithmeticError(name)
    return kernels
