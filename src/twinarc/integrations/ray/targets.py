"""What ``parse --ray`` keeps in the output folder, so that a rerun skips finished work."""

from __future__ import annotations

import hashlib
import os
import pickle
from functools import cached_property

import msgspec

from twinarc.errors import UsageError
from twinarc.integrations.ray.locations import Location
from twinarc.integrations.ray.sources import Source
from twinarc.jobs.shards import Shard
from twinarc.jobs.work import Result

STATE_FOLDER = ".twinarc"
_REPLACING = "replacing"


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


class Target:
    """One input file on its way to the result ``name`` in ``folder``.

    Until it is done, the parts of its shards are saved. Then a record takes their place, with the
    versions of the input and the result. ``settings`` is a digest of all else that matters.
    """

    def __init__(self, source: Source, folder: Location, name: str, settings: str) -> None:
        self.source, self.out, self._settings = source, folder / name, settings
        self._key = digest([settings, source.location.version()])
        short = hashlib.sha256(os.fsencode(name)).hexdigest()[:32]
        self._parts = folder / STATE_FOLDER / short
        self._record = folder / STATE_FOLDER / f"{short}.done"

    def is_finished(self) -> bool:
        """Raises if the result's name is taken by a file that is not an unchanged one of ours."""
        if (version := self.out.version()) is None:
            return False
        record = self._record.read().decode(errors="replace") if self._record.is_file() else ""
        if record != _REPLACING and version not in record.split():
            raise UsageError(
                f"{self.out} is not a result that --ray wrote, or has been changed since. "
                "Move it away, or choose another -o."
            )
        return record.split() == [self._key, version]

    def saved_part(self, shard: Shard) -> Result | None:
        if not self._saved or (name := self._part_name(shard)) not in self._saved:
            return None
        try:
            return msgspec.msgpack.decode((self._parts / name).read(), type=Result)
        except msgspec.DecodeError:  # cut short by a power failure, for example
            return None

    def save_part(self, shard: Shard, result: Result) -> None:
        if (name := self._part_name(shard)) not in self._saved:
            (self._parts / name).write(msgspec.msgpack.encode(result))

    def about_to_replace(self) -> None:
        """If the run stops between writing the result and the record, the result is still ours."""
        self._record.write(_REPLACING.encode())

    def finish(self) -> None:
        self._record.write(f"{self._key} {self.out.version()}\n".encode())
        if self._parts.names():
            self._parts.remove_folder()

    @cached_property
    def _saved(self) -> set[str]:
        return self._parts.names()

    def _part_name(self, shard: Shard) -> str:
        """A part is named by its shard's contents, so a changed file keeps those that it can."""
        return hashlib.sha256(self._settings.encode() + pickle.dumps(shard.texts)).hexdigest()
