"""A backend that opens a model's segmenter, and its other networks, when each is first run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Lock

from msgspec import structs

from twinarc.arrays import Array, Backend, Ints
from twinarc.model.folder import ModelFolder

_SEGMENTER = ("segmenter", "breaks")


class OnDemandBackend:
    """For a supplier, whose encoder and heads most runs never use."""

    def __init__(self, backend_of: Callable[[ModelFolder], Backend], folder: ModelFolder) -> None:
        self._backend_of, self._folder, self._lock = backend_of, folder, Lock()
        self._backends: dict[bool, Backend] = {}

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        segments = network in _SEGMENTER
        with self._lock:
            if segments not in self._backends:
                self._backends[segments] = self._backend_of(self._half(segments))
        return self._backends[segments].run(network, inputs, offsets)

    def _half(self, segments: bool) -> ModelFolder:
        spec = self._folder.spec
        spec = structs.replace(
            spec,
            networks=tuple(name for name in spec.networks if (name in _SEGMENTER) == segments),
            tasks={} if segments else spec.tasks,
            segmentation=spec.segmentation if segments else None,
        )
        return replace(self._folder, spec=spec)
