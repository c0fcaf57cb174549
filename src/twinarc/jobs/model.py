"""A job's model: the engine for each language, and the description that a worker is sent."""

from __future__ import annotations

import os
import pickle
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from twinarc.decode import Decoder
from twinarc.engine.engine import Engine
from twinarc.engine.loading import OpenBackend, load_engine
from twinarc.errors import ModelError, UsageError
from twinarc.formats.files import StrPath
from twinarc.formats.inputs import Streamed
from twinarc.jobs.collector import exempt_loaded_model
from twinarc.language.choice import LanguageChoice
from twinarc.language.foreign_text import ForeignText
from twinarc.model.defaults import pack_languages
from twinarc.model.exceptions import Exceptions
from twinarc.model.folder import SPEC_FILE, ModelFolder
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.version import __version__

_MODELS_IN_A_WORKER = 16


@dataclass(frozen=True)
class Description:
    """All that it takes to load a model again. ``is_default`` where the user named none.

    Another node may have it installed elsewhere than ``path``, so ``version`` says which it is.
    """

    name: StrPath
    backend_of: OpenBackend
    supplier: StrPath | None = None
    decoder: Decoder | None = None
    exceptions: Exceptions | None = None
    is_default: bool = False
    treebank: str = ""
    path: str = ""
    version: str = ""

    def load(self) -> Model:
        folder = ModelFolder.open(self.path if os.path.isdir(self.path) else self.name)
        supplier = self.supplier or folder.supplier()
        # model.json has the checksums of all the other files.
        folders = [folder.path, *([ModelFolder.located(supplier)] if supplier else [])]
        sums = [zlib.crc32((own / SPEC_FILE).read_bytes()) for own in folders]
        version = f"{__version__} {sums}"
        if self.version not in ("", version):
            raise ModelError(f"{self.name}: a worker has another version of it, or of twinarc.")
        engine = load_engine(
            folder,
            self.backend_of,
            supplier=self.supplier,
            decoder=self.decoder,
            exceptions=self.exceptions,
        )
        exempt_loaded_model()
        found = replace(self, path=os.path.abspath(folder.path), version=version)
        return Model(engine.of_treebank(self.treebank), found)


class Model:
    """An engine and its languages. It pickles as its description, which a process loads once."""

    def __init__(self, engine: Engine, description: Description | None = None) -> None:
        self.engine, self.description = engine, description
        self._choices: dict[str | None, LanguageChoice] = {}
        self._packs: dict[str, Model] = {}

    def __reduce__(self) -> tuple[object, ...]:
        if self.description is None:
            raise UsageError("only a parser from twinarc.load can be sent to another process.")
        return _loaded, (pickle.dumps(self.description),)

    def of_treebank(self, name: str) -> Model:
        description = self.description and replace(self.description, treebank=name)
        return Model(self.engine.of_treebank(name), description)

    def choice(self, language: str | None) -> LanguageChoice:
        """How the language of each text is chosen, where the user asked for this one."""
        if not isinstance(language, str | None) or language not in self._choices:
            choice = LanguageChoice(self.engine.spec, language)
            if len(self._choices) > 1000:  # a server's clients may ask for any
                self._choices = {}
            self._choices[language] = choice
            return choice
        return self._choices[language]

    def with_languages(self, items: Iterable[Streamed], wanted: str | None) -> Iterable[Streamed]:
        """Mark each text with its language, and notice foreign text.

        This runs before sharding, since a choice depends on the text around it.
        """
        choice, spec = self.choice(wanted), self.engine.spec
        own = [choice.language] if choice.language else spec.languages
        lemmas = (self.engine.supplier or self.engine).spec.tasks.get("lemmas")
        dictionary = lemmas.dictionary if isinstance(lemmas, LemmaTask) else None
        # A model of one treebank needs a dictionary, or every start would load the identifier.
        if self.description and own and (dictionary or spec.treebanks):
            uses_packs = self.description.is_default and wanted is None
            packs = (lambda: self._pack_languages) if uses_packs else dict
            items = ForeignText(spec, own, dictionary, packs).watch(items)
        return choice.marked(items)

    def engine_for(self, language: str | None, wanted: str | None) -> Engine:
        """The engine of a text that ``with_languages`` has marked with this language."""
        description = self.description
        is_foreign = language and language not in self.engine.spec.languages
        if not (is_foreign and description and description.is_default):
            return self.engine.of_treebank(self.choice(wanted).treebank(language))
        if not (pack := self._pack_languages.get(language or "")):
            raise ModelError(f"a worker has no installed pack for the language {language}.")
        if pack not in self._packs:
            unloaded = replace(description, name=pack, is_default=False, path="", version="")
            self._packs[pack] = unloaded.load()
        return self._packs[pack].engine_for(language, None)

    @cached_property
    def _pack_languages(self) -> Mapping[str, str]:
        return pack_languages()


@lru_cache(_MODELS_IN_A_WORKER)
def _loaded(description: bytes) -> Model:
    own: Description = pickle.loads(description)
    return own.load()
