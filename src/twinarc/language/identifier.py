"""How likely a text is to be in each language, by py3langid."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any

NO_LANGUAGE = "zxx"
_ADDRESS = re.compile(r"(?<![!-~])[!-~]*?(?:[@#/_\\]|[a-z]\.[a-z])[!-~]*")
# The identifier often takes a short text in one of these languages for its close relative.
_MISTAKEN_FOR = {
    "hr": ("bs", "sr"),
    "id": ("ms",),
    "no": ("nn",),
    "zh": ("wuu", "yue"),
}


def words_of(text: str) -> list[str]:
    """The words that say something about the language, and so not those of addresses."""
    text = _ADDRESS.sub(" ", text)
    others = (ord(own) for own in set(text) if unicodedata.category(own)[0] not in "LM")
    return text.translate(dict.fromkeys(others, " ")).split()


def chances(words: list[str]) -> dict[str, float]:
    """By language code, the likeliest first."""
    return dict(_identifier().rank(f" {' '.join(words)} "))


def chance_of(language: str, found: Mapping[str, float]) -> float | None:
    """A language's share of ``chances``, or ``None`` if the identifier does not know it."""
    code = language.lower().replace("_", "-").partition("-")[0]
    if code not in found:
        return None
    return found[code] + sum(found.get(other, 0) for other in _MISTAKEN_FOR.get(code, ()))


def is_identifiable(language: str) -> bool:
    return chance_of(language, chances([])) is not None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
