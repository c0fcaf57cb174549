"""What Ray's workers are sent once: which model to load, and what to do with it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from twinarc.api import load
from twinarc.errors import ModelError
from twinarc.integrations.ray.locations import checksum
from twinarc.model.folder import ENCODER_FILE, ModelFolder, bundled_models
from twinarc.runtime.parser import Parser
from twinarc.runtime.parts import Job, make_part
from twinarc.version import __version__


@dataclass(frozen=True)
class RayWork:
    """Makes a shard's part. ``loading`` holds the other arguments of ``twinarc.load``.

    The model is named, not pickled, since another node may have it installed elsewhere.
    """

    model: str
    loading: Mapping[str, Any]
    job: Job
    fingerprint: str = ""

    @classmethod
    def of(cls, model: str, loading: Mapping[str, Any], job: Job) -> RayWork:
        supplier = loading.get("supplier")
        work = cls(_anywhere(model), {**loading, "supplier": supplier and _anywhere(supplier)}, job)
        return replace(work, fingerprint=work._fingerprint())

    def __call__(self, payload: bytes) -> bytes:
        return make_part(self.job, self._parser, payload)

    @cached_property
    def _parser(self) -> Parser:
        if self._fingerprint() != self.fingerprint:
            raise ModelError(f"{self.model}: a worker has another version of it, or of twinarc.")
        return load(self.model, **self.loading, threads=1)

    def _fingerprint(self) -> str:
        """A digest of all that can change a result, but the input. A model counts by its bytes."""
        folder, named = ModelFolder.open(self.model), self.loading["supplier"]
        supplier = named or folder.supplier()
        files = [*folder.files(), *(ModelFolder.open(supplier).files() if supplier else ())]
        model = [checksum(file) for file in files if file.name != ENCODER_FILE]
        loading = {**self.loading, "supplier": bool(named), "batch_size": None}
        return digest([__version__, self.job, loading, model])


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def _anywhere(model: str) -> str:
    """Make a model folder's path absolute, since workers may start in another folder."""
    path = os.path.expanduser(model)
    return os.path.abspath(path) if model not in bundled_models() and os.path.isdir(path) else model
