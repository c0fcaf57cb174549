"""The dictionaries of the package simplemma, which give a form's usual lemma."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from twinarc.errors import ModelError

REQUIREMENT = "simplemma>=2,<3"
_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}  # where its own differ from UD's
_NON_COMMERCIAL = ("grc", "la")


@cache
def known_words(language: str) -> Mapping[str, str]:
    """Each known form's lemma, loaded on first use. It is empty for a language that has none."""
    try:
        from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    except ImportError:
        raise ModelError(f"this model needs simplemma: pip install '{REQUIREMENT}'") from None
    code = _CODES.get(language, language)
    if code not in SUPPORTED_LANGUAGES or code in _NON_COMMERCIAL:
        return {}
    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code)
