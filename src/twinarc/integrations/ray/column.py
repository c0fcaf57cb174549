"""Ray Data: a parser for ``map_batches``, and a Ray that keeps to this machine."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Literal
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from twinarc.api import load
from twinarc.decode import Decoder
from twinarc.errors import UsageError
from twinarc.formats.files import StrPath
from twinarc.model.folder import DEFAULT_MODEL

_OUTPUTS = ("conllu", "json", "mrp")
_LOCAL_ENVIRONMENT = {
    # On every system this means loopback, and no UDP route to 8.8.8.8 to learn an address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # it would pack up the current folder, corpus and all
}


class ParseColumn:
    """Adds a column, named after ``output``, with each row's parse. A null stays null.

    Pass the class itself to ``map_batches``, so that each worker loads the model once.
    ``options`` are those of ``Parser.pipe``.
    """

    def __init__(
        self,
        column: str = "text",
        *,
        output: Literal["conllu", "json", "mrp"] = "conllu",
        model: StrPath = DEFAULT_MODEL,
        supplier: StrPath | None = None,
        decoder: Decoder | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        if output not in _OUTPUTS:
            raise UsageError(f"no output {output!r}. Choose from: {', '.join(_OUTPUTS)}.")
        self._column, self._output, self._options = column, output, options
        self._parser = load(model, supplier=supplier, decoder=decoder, threads=threads)

    def __call__(self, batch: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        if self._column not in batch:
            raise UsageError(f"no column {self._column!r}. Choose from: {', '.join(batch)}.")
        texts = list(batch[self._column])
        # A column that came through pandas has NaN for null.
        rows = [row for row, text in enumerate(texts) if not isinstance(text, float | None)]
        parses = np.full(len(texts), None, object)
        documents = self._parser.pipe((texts[row] for row in rows), **self._options)
        for row, document in zip(rows, documents, strict=True):
            parses[row] = getattr(document, f"to_{self._output}")()
        return {**batch, self._output: parses}


def start_local(**options: Any) -> None:
    """``ray.init(**options)`` for a new Ray that listens on loopback and contacts no other host."""
    os.environ.update(_LOCAL_ENVIRONMENT)
    os.environ.pop("RAY_ADDRESS", None)  # workers would inherit it
    import ray.data
    from ray._private import node, ray_constants

    with (
        # Ray reads these from the environment on import, which may have come earlier.
        mock.patch.multiple(
            ray_constants, ENABLE_RAY_CLUSTER=False, RAY_ENABLE_UV_RUN_RUNTIME_ENV=False
        ),
        # Even with the dashboard and statistics off, this server asks three clouds for metadata.
        mock.patch.object(node.Node, "start_api_server"),
    ):
        # On finding a TPU, Ray would ask Google's metadata server about it.
        resources = options.pop("resources", {}) | {"TPU": 0}
        ray.init("local", include_dashboard=False, resources=resources, **options)
    # They query that server.
    ray.data.DataContext.get_current().issue_detectors_config.detectors = []
