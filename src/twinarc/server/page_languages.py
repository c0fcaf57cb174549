"""The web page's languages: each one's labels, and noticing text that is in another."""

from __future__ import annotations

from functools import cache

from twinarc.evaluation.validation import Labels, treebank_labels
from twinarc.language.foreign_text import ForeignText, clear_language
from twinarc.model.defaults import MULTI_LANGUAGES, MULTILINGUAL_MODEL
from twinarc.model.languages import AUTO, chosen_language
from twinarc.parser import Parser
from twinarc.server.models import Models
from twinarc.server.page_schema import Foreign
from twinarc.tasks.lemmas.task import LemmaTask

_SAMPLE = 2000  # characters


def in_language(parser: Parser, language: str | None) -> Parser:
    """The parser, fixed to a language if that is one of several that it has."""
    is_choice = language in parser.languages and len(parser.languages) > 1
    return parser.in_language(language if is_choice else None)


class Languages:
    """What the served models know of each language."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.labels = cache(self._labels)

    def _labels(self, model: str, language: str | None) -> Labels:
        parser = self._models.parsers[model]
        names = (name for name, own in parser.spec.treebanks.items() if own.language == language)
        return treebank_labels(parser.of_treebank(next(names, "")).spec)

    def foreign(self, model: str, language: str | None, text: str) -> Foreign | None:
        """Whether the text is clearly not in ``language`` or, without one, any of the model's."""
        parser = self._models.parsers[model]
        own = [language] if language and language in parser.languages else parser.languages
        lemmas = parser.spec.tasks.get("lemmas")
        dictionary = lemmas.dictionary if isinstance(lemmas, LemmaTask) else None
        watcher = ForeignText(parser.spec, own, dictionary, packs=dict)
        chances = watcher.chances_if_foreign(text[:_SAMPLE]) if own else None
        return self._way_out(model, clear_language(chances)) if chances else None

    def _way_out(self, model: str, language: str | None) -> Foreign:
        """A language that is not clear may be any, so it gets the model with the most."""
        parsers, other = self._models.parsers, self._models.speaking(language or AUTO)
        for name in (model, other):
            if code := language and chosen_language(parsers[name].spec, language):
                return Foreign(code, name, None)
        if not language and len(parsers[other].languages) > len(parsers[model].languages):
            return Foreign(None, other, None)
        has_pack = language in (None, *MULTI_LANGUAGES) and MULTILINGUAL_MODEL not in parsers
        return Foreign(language, None, MULTILINGUAL_MODEL if has_pack else None)
