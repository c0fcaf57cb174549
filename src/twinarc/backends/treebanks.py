"""The networks that several treebanks share, as one of them sees them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

import numpy as np

from twinarc.arrays import Array, Backend, Ints, row_runs
from twinarc.model.spec import ModelSpec
from twinarc.model.treebanks import TREEBANK_STRIDE, label_rows
from twinarc.tasks.tree.task import LABEL_NETWORK

_ROWS_PER_RUN = 512
_TAKE_THE_NUMBER = ("shapes", "classes")
_OUTPUTS = {"lemma": "scripts", "deprel": "relations"}  # a tag's output has its cell's name


@runtime_checkable
class _Narrowable(Protocol):
    def keeping(self, columns: Mapping[str, Mapping[str, Ints]]) -> Backend | None:
        """A backend that computes only these columns, by network and output, if there is one."""


class TreebankBackend:
    """Tells the networks which treebank they serve, and keeps the scores of only its labels.

    ``rows`` is as ``label_rows`` gives it.
    """

    def __init__(
        self, backend: Backend, number: int, rows: Mapping[str, Mapping[str, Ints]] | None = None
    ) -> None:
        self._backend = backend
        self._offset = number * TREEBANK_STRIDE
        self._rows = {
            LABEL_NETWORK if "deprel" in cells else task: {
                _OUTPUTS.get(cell, cell): own for cell, own in cells.items()
            }
            for task, cells in (rows or {}).items()
            if cells
        }
        if isinstance(backend, _Narrowable) and (narrow := backend.keeping(self._rows)):
            self._backend, self._rows = narrow, {}

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        if not (own := self._rows.get(network)):
            numbered = {n: inputs[n] + self._offset for n in _TAKE_THE_NUMBER if n in inputs}
            return self._backend.run(network, {**inputs, **numbered}, offsets)
        # In runs, since all treebanks together have thousands of labels.
        kept: dict[str, list[Array]] = {name: [] for name in own}
        for run in row_runs(len(next(iter(inputs.values()))), _ROWS_PER_RUN):
            outputs = self._backend.run(network, {n: array[run] for n, array in inputs.items()})
            for name, rows in own.items():
                kept[name].append(outputs[name].take(rows, axis=-1))
        return {name: np.concatenate(runs) for name, runs in kept.items()}


def as_treebank(spec: ModelSpec, backend: Backend, name: str) -> tuple[ModelSpec, Backend]:
    """A model of several treebanks, and its networks, as one of them sees them."""
    own = spec.of_treebank(name)
    rows = label_rows(own.tasks, spec.tasks)
    return own, TreebankBackend(backend, spec.treebanks[name].number, rows)
