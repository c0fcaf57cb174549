"""A user's own exceptions to a model: abbreviations, tokens to keep whole, and lemmas."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec.structs import replace

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import StrPath, TextFile
from twinarc.model.spec import ModelSpec
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.quotes import lookup_form, plain_letters
from twinarc.tasks.tags import TagTask

ExceptionSource: TypeAlias = StrPath | Mapping[str, Any]
_Cell: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A\S([^\t\r\n]*\S)?\Z")]
_SHAPE = (
    'Write abbreviations = ["approx."], tokens = ["C++"], and then under [lemmas] lines such as '
    'data = "data" or saw = { NOUN = "saw" }. Put a form that has a dot or a space in quotes.'
)


class Exceptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """``lemmas`` has each form's lemma, or its lemma under each UPOS tag."""

    abbreviations: tuple[_Cell, ...] = ()
    tokens: tuple[_Cell, ...] = ()
    lemmas: dict[_Cell, _Cell | dict[str, _Cell]] = {}

    @classmethod
    def read(cls, source: ExceptionSource) -> Exceptions:
        """From a TOML file, or from a mapping of the same shape."""
        file = None if isinstance(source, Mapping) else TextFile(Path(source).expanduser())
        try:
            return msgspec.convert(tomllib.loads("".join(file.blocks())) if file else source, cls)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            raise InputError(f"{error}. {_SHAPE}", file.name if file else "exceptions") from None

    def applied_to(self, spec: ModelSpec) -> ModelSpec:
        """The model with the exceptions that its own tasks can follow."""
        if spec.segmentation and (self.abbreviations or self.tokens):
            segmentation = spec.segmentation.with_exceptions(self.abbreviations, self.tokens)
            spec = replace(spec, segmentation=segmentation)
        if isinstance(task := spec.tasks.get("lemmas"), LemmaTask) and self.lemmas:
            task = task.with_exceptions(self._lemmas_by_key(spec))
            spec = replace(spec, tasks=spec.tasks | {"lemmas": task})
        return spec

    def _lemmas_by_key(self, spec: ModelSpec) -> dict[str, str]:
        tagger, found = spec.tasks.get("tags"), {}
        tags = tagger.columns.get("upos", ()) if isinstance(tagger, TagTask) else ()
        for form, own in self.lemmas.items():
            key = lookup_form(plain_letters(form))
            if isinstance(own, str):
                found[key] = own
            elif unknown := own.keys() - set(tags):
                problem = f"the lemma of {form!r} is under {min(unknown)!r}, which is no UPOS tag"
                raise UsageError(f"{problem} of this model. {_SHAPE}")
            else:
                found |= {f"{key}\t{upos}": lemma for upos, lemma in own.items()}
        return found
