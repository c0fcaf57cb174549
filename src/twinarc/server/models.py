"""The models that a server was started with, and the names that requests may call them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from twinarc.document import Document
from twinarc.errors import UsageError
from twinarc.model.defaults import pack_languages
from twinarc.model.folder import ModelFolder
from twinarc.model.languages import AUTO, chosen_language, language_names
from twinarc.model.spec import ModelSpec
from twinarc.parser import Parser

_URL = re.compile(r"https?://[^\s)]+")
_TREEBANK = re.compile(r"UD_(\w+)-(\w+)")
_UDPIPE_RELEASE = re.compile(r"-ud(-[0-9.]+){0,2}$")  # as in english-ewt-ud-2.15-241121


@dataclass(frozen=True)
class Attribution:
    """The model that a reply names, with its languages and the links among its credits."""

    name: str
    languages: tuple[str, ...]
    links: list[str]

    @classmethod
    def of(cls, name: str, spec: ModelSpec) -> Attribution:
        return cls(name, spec.languages, _URL.findall(" ".join(spec.card.credits)))

    def for_document(self, document: Document) -> Attribution:
        """This one or, if the model left the text to a pack, the pack's."""
        for sentence in document.sentences if self.languages else ():
            if sentence.model_language not in (None, *self.languages):
                return _pack_attribution(sentence.model_language)
        return self


@cache
def _pack_attribution(language: str) -> Attribution:
    name = pack_languages()[language]
    return Attribution.of(name, ModelFolder.open(name).spec)


class Models:
    """The first is the default. A request's name is only ever looked up here, never opened."""

    def __init__(self, parsers: Mapping[str, Parser]) -> None:
        self.parsers = dict(parsers)
        self.default = next(iter(parsers))
        self._names: dict[str, tuple[str, str | None]] = {name: (name, None) for name in parsers}
        for name, parser in parsers.items():
            for alias, language in _aliases(name, parser.spec):
                self._names.setdefault(alias, (name, language))

    def find(self, wanted: str | None) -> tuple[str, Parser]:
        name, _ = self._named(wanted)
        return name, self.parsers[name]

    def language(self, wanted: str | None) -> str | None:
        """The language that a name such as ``german`` chooses in a model of several.

        Any other name gives ``auto``, which keeps the text with that model, and from a pack.
        """
        return self._named(wanted)[1] or (AUTO if wanted else None)

    def _named(self, wanted: str | None) -> tuple[str, str | None]:
        wanted = wanted or self.default
        if found := self._names.get(wanted) or self._names.get(_UDPIPE_RELEASE.sub("", wanted)):
            return found
        known = ", ".join(self.parsers)
        raise UsageError(f"this server has no model {wanted!r:.80}. Choose from: {known}.")

    def having(self, framework: str) -> str:
        """The first model with such a graph or, failing that, the default."""
        wanted = framework.lower()
        for name, parser in self.parsers.items():
            if any(wanted in (n, task.framework) for n, task in parser.spec.graph_tasks.items()):
                return name
        return self.default

    def speaking(self, language: str) -> str:
        """The first model with this language or, failing that, the one with the most."""
        most = max(self.parsers, key=lambda name: len(self.parsers[name].languages))
        having = (n for n, parser in self.parsers.items() if chosen_language(parser.spec, language))
        return next(having, most)


def _aliases(name: str, spec: ModelSpec) -> Iterator[tuple[str, str | None]]:
    """What UDPipe's clients say: a name up to a hyphen, en, eng, english, english-ewt or en_ewt."""
    yield from ((name[: hyphen.start()], None) for hyphen in re.finditer("-", name))
    for alias, language in language_names(spec).items():
        yield alias, language if spec.treebanks else None
    if not spec.treebanks and (treebank := _TREEBANK.match(spec.card.treebank)):
        spelled, corpus = treebank[1].lower(), treebank[2].lower()
        for alias in (spelled, f"{spelled}-{corpus}", f"{spec.card.language}_{corpus}"):
            yield alias, None
