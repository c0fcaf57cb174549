"""The models that a server was started with, and the names that requests may call them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from langcodes import Language

from twinarc.errors import UsageError
from twinarc.model.spec import Card
from twinarc.runtime.parser import Parser

_TREEBANK = re.compile(r"UD_(\w+)-(\w+)")
_UDPIPE_RELEASE = re.compile(r"-ud(-[0-9.]+){0,2}$")  # as in english-ewt-ud-2.15-241121


class Models:
    """The first is the default. A request's name is only ever looked up here, never opened."""

    def __init__(self, parsers: Mapping[str, Parser]) -> None:
        self.parsers = dict(parsers)
        self.default = next(iter(parsers))
        self._names = {name: name for name in parsers}
        for name, parser in parsers.items():
            for alias in _aliases(name, parser.spec.card):
                self._names.setdefault(alias, name)

    def find(self, wanted: str | None) -> tuple[str, Parser]:
        wanted = wanted or self.default
        name = self._names.get(wanted) or self._names.get(_UDPIPE_RELEASE.sub("", wanted))
        if name is None:
            known = ", ".join(self.parsers)
            raise UsageError(f"this server has no model {wanted!r:.80}. Choose from: {known}.")
        return name, self.parsers[name]

    def having(self, framework: str) -> str:
        """The first model with such a graph or, failing that, the default."""
        wanted = framework.lower()
        for name, parser in self.parsers.items():
            if any(wanted in (n, task.framework) for n, task in parser.spec.graph_tasks.items()):
                return name
        return self.default


def languages(card: Card) -> list[str]:
    """The codes of the languages that a model knows."""
    return card.language.replace(",", " ").split()


def _aliases(name: str, card: Card) -> Iterator[str]:
    """What UDPipe's clients say: a name up to a hyphen, en, eng, english, english-ewt or en_ewt."""
    yield from (name[: hyphen.start()] for hyphen in re.finditer("-", name))
    for code in languages(card):
        yield code
        with suppress(ValueError, LookupError):  # a card may name its language in any words
            language = Language.get(code)
            yield from (language.language or code, language.to_alpha3(), language.to_alpha3("B"))
    if treebank := _TREEBANK.match(card.treebank):
        spelled, corpus = treebank[1].lower(), treebank[2].lower()
        yield from (spelled, f"{spelled}-{corpus}", f"{card.language}_{corpus}")
