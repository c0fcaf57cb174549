"""Names for the NumPy arrays that pass between the layers, and for what runs them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


class Backend(Protocol):
    """Runs one of a model's networks. It may be called from several threads at once."""

    def run(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]: ...
