"""How a part of a spaCy pipeline loads its twinarc model, and is saved with it."""

from __future__ import annotations

import io
import os
import warnings
import zipfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from spacy.util import load_config

from twinarc.api import load
from twinarc.errors import ModelError
from twinarc.formats.files import StrPath
from twinarc.model.defaults import INSTALL_MULTI, MULTI_LANGUAGES, model_of_language
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder, bundled_models
from twinarc.model.languages import AUTO, chosen_language
from twinarc.parser import Parser

_NAME_FILE = "configured-as.txt"  # the ``model`` in the config that a copy stands for
_BY_LANGUAGE = "(chosen by the language)"
NO_LANGUAGE = ("", "xx", "mul")


class ModelUser:
    """Loads its model at first use, in the process that uses it.

    A saved pipeline holds a copy of the model, unless twinarc itself does. ``language`` is
    ``nlp.lang``, which chooses the model if none is named.
    """

    def __init__(
        self, model: StrPath | None, tasks: list[str] | None, threads: int, language: str = ""
    ) -> None:
        self._name = _BY_LANGUAGE if model is None else os.fspath(model)
        self._tasks, self._threads = tasks, threads
        self._language = AUTO if language in NO_LANGUAGE else language
        if model is None:
            model = model_of_language(self._language) or DEFAULT_MODEL
        self._model: StrPath | bytes = model  # bytes are a folder in a zip archive

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_parser", "_place")}

    def _leaves_text_to_packs(self) -> bool:
        """Whether this is twinarc's default model, which was named by no one."""
        is_default = self._name == _BY_LANGUAGE and self._model == DEFAULT_MODEL
        return is_default and self._language in (AUTO, "en")

    @cached_property
    def _parser(self) -> Parser:
        if self._leaves_text_to_packs():
            return load(tasks=self._tasks, threads=self._threads)
        parser = load(self._folder(), tasks=self._tasks, threads=self._threads)
        if self._language == AUTO or not parser.languages:
            return parser
        if chosen_language(parser.spec, self._language):
            return parser.in_language(self._language)
        warnings.warn(
            f"the pipeline's language is {self._language!r}, which twinarc's model "
            f"{parser.spec.card.name} does not have, so its analysis will be wrong. Name another "
            f"model or, for {', '.join(MULTI_LANGUAGES)}, {INSTALL_MULTI}.",
            stacklevel=2,
        )
        return parser

    @cached_property
    def _place(self) -> TemporaryDirectory[str]:
        assert isinstance(self._model, bytes)
        place = TemporaryDirectory(prefix="twinarc-")
        try:
            with zipfile.ZipFile(io.BytesIO(self._model)) as archive:
                archive.extractall(place.name)
        except zipfile.BadZipFile as error:
            raise ModelError(f"the saved pipeline's model is damaged ({error}).") from None
        return place

    def _folder(self) -> StrPath:
        return Path(self._place.name) if isinstance(self._model, bytes) else self._model

    def _use(self, model: StrPath | bytes) -> None:
        self._model = model
        for loaded in ("_parser", "_place"):
            vars(self).pop(loaded, None)

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        if self._model not in bundled_models():
            ModelFolder.open(self._folder()).copy_to(Path(path))
            Path(path, _NAME_FILE).write_text(self._name, "utf-8")
        elif Path(path, _NAME_FILE).exists():  # left by an earlier save, and no longer meant
            Path(path, _NAME_FILE).write_text("", "utf-8")

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        """Use the saved copy, unless the config now names another model than it did."""
        if Path(path).is_dir() and _saved_name(Path(path)) in (None, self._name):
            self._use(Path(path).absolute())
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """A bundled model's name, or any other model's files as a zip archive."""
        if isinstance(self._model, bytes):
            return self._model
        if self._model in bundled_models():
            return os.fsencode(self._model)
        data = io.BytesIO()
        with TemporaryDirectory() as copy, zipfile.ZipFile(data, "w") as archive:
            ModelFolder.open(self._model).copy_to(Path(copy))
            for file in sorted(filter(Path.is_file, Path(copy).rglob("*"))):
                name = file.relative_to(copy).as_posix()
                archive.writestr(zipfile.ZipInfo(name), file.read_bytes())  # with no date
        return data.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._use(next((name for name in bundled_models() if name.encode() == data), data))
        return self


def _saved_name(path: Path) -> str | None:
    if (path / _NAME_FILE).exists():
        return (path / _NAME_FILE).read_text("utf-8")
    # Pipelines that earlier versions saved have the name only in their config.
    config = path.parent / "config.cfg"
    components = load_config(config, interpolate=True)["components"] if config.exists() else {}
    name: str | None = components.get(path.name, {}).get("model")
    return name
