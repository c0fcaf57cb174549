"""Writing a model to share: as a wheel, as the source of one, or as a folder to upload."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from twinarc.errors import UsageError
from twinarc.formats.replacement import replacing
from twinarc.model.card import model_card
from twinarc.model.folder import CARD_FILE, README_FILE, SPEC_FILE, ModelFolder
from twinarc.model.packs import ENTRY_POINT_GROUP, PROJECT_FILE
from twinarc.tasks.known_words import REQUIREMENT

_NAME = re.compile(r"[a-z0-9]+([._-][a-z0-9]+)*", re.ASCII | re.IGNORECASE)
_VERSION = re.compile(r"(0|[1-9]\d*)(\.(0|[1-9]\d*))*", re.ASCII)
_WHEEL = "Wheel-Version: 1.0\nGenerator: twinarc\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{package}"
version = "{version}"
readme = "{package}/{card}"
dependencies = {requirements}
entry-points."{group}"."{name}" = "{package}"

[tool.hatch.build]
ignore-vcs = true  # or a .gitignore above this folder could leave the weights out
"""


@dataclass(frozen=True)
class Pack:
    """A model, with the name that it loads by once it is installed."""

    model: ModelFolder
    name: str
    version: str

    @classmethod
    def of(cls, model: ModelFolder, name: str | None = None, version: str | None = None) -> Pack:
        name = model.spec.card.name if name is None else name
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} cannot name a pack. Give a --name of ASCII letters and digits, with "
                "-, _ or . between them."
            )
        if version is None:
            # pip skips a wheel whose version is installed already, so each model gets its own.
            version = f"1+m{zlib.crc32(model.checked(model.path / SPEC_FILE)):08x}"
        elif not _VERSION.fullmatch(version):
            raise UsageError(f"{version!r} is not a version. Write numbers and dots, as in 1.2.")
        return cls(model, name, version)

    @property
    def package(self) -> str:
        return "twinarc_model_" + re.sub("[.-]", "_", self.name.lower())

    @property
    def requirements(self) -> list[str]:
        """The packages that the model needs besides twinarc."""
        return [REQUIREMENT] if self.model.spec.card.settings.get("lemmas.simplemma") else []

    def write_folder(self, out: Path) -> Path:
        """Write ``out/NAME/``, a model folder with nothing of its run, and return it."""
        with _new_folder(out / self.name) as staged:
            self._copy_model(staged)
            if not (staged / README_FILE).exists():
                shutil.copyfile(staged / CARD_FILE, staged / README_FILE)
        return out / self.name

    def write_source(self, out: Path) -> Path:
        """Write ``out/NAME/``, from which pip builds the wheel, and return it."""
        with _new_folder(out / self.name) as staged:
            self._copy_package(staged)
            own = {"package": self.package, "name": self.name, "version": self.version}
            own["requirements"] = json.dumps(self.requirements)
            project = _PROJECT.format(group=ENTRY_POINT_GROUP, card=CARD_FILE, **own)
            (staged / PROJECT_FILE).write_text(project, "utf-8")
        return out / self.name

    def write_wheel(self, out: Path) -> Path:
        """Write a wheel into ``out``, and return its path. Equal models give equal bytes."""
        with tempfile.TemporaryDirectory() as temporary:
            self._copy_package(root := Path(temporary))
            paths = sorted(path for path in root.rglob("*") if path.is_file())
            files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
        stem = f"{self.package}-{self.version}"
        header = f"Metadata-Version: 2.1\nName: {self.package}\nVersion: {self.version}\n"
        header += f"License: {' '.join(self.model.spec.card.licence.split()) or 'not stated'}\n"
        header += "".join(f"Requires-Dist: {each}\n" for each in self.requirements)
        header += "Description-Content-Type: text/markdown\n\n"
        about = {
            "METADATA": header.encode() + files[f"{self.package}/{CARD_FILE}"],
            "WHEEL": _WHEEL.encode(),
            "entry_points.txt": f"[{ENTRY_POINT_GROUP}]\n{self.name} = {self.package}\n".encode(),
        }
        files |= {f"{stem}.dist-info/{name}": data for name, data in about.items()}
        record = f"{stem}.dist-info/RECORD"
        files[record] = "".join(
            [*map(_record_row, files, files.values()), f"{record},,\n"]
        ).encode()

        out.mkdir(parents=True, exist_ok=True)
        wheel = out / f"{stem}-py3-none-any.whl"
        with replacing(wheel) as partial, zipfile.ZipFile(partial, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return wheel

    def _copy_package(self, root: Path) -> None:
        self._copy_model(package := root / self.package)
        (package / "__init__.py").touch()

    def _copy_model(self, target: Path) -> None:
        self.model.copy_to(target)
        if not (target / CARD_FILE).exists():
            (target / CARD_FILE).write_text(model_card(self.model), "utf-8")


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes ``folder`` only if the block succeeds."""
    if folder.exists():
        raise UsageError(f"{folder} exists already. Remove it, or choose another --out.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pack-", dir=folder.parent) as temporary:
        yield (staged := Path(temporary, folder.name))
        staged.rename(folder)


def _record_row(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    quoted = name.replace('"', '""')
    return f'"{quoted}",sha256={digest},{len(data)}\n'
