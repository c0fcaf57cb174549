"""The names of a model's languages and treebanks, as users and UDPipe's clients write them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from twinarc.model.language_codes import english_names
from twinarc.model.spec import ModelSpec

AUTO = "auto"
_SAME_LANGUAGE = 1  # the distance of nb from no, as langcodes counts it


def chosen_language(spec: ModelSpec, name: str) -> str | None:
    """The treebank or language code that a name stands for, if the model has it.

    ``de``, ``de-AT``, ``deu``, ``ger``, ``German``, ``de_gsd`` and ``german-gsd`` all do.
    """
    key = name.strip().lower()
    if key in spec.treebanks or key in spec.languages:
        return key
    if found := language_names(spec).get(key):
        return found
    return _closest(key, spec.languages)


def language_names(spec: ModelSpec) -> dict[str, str]:
    """Each name that UDPipe would know, with the treebank or language code that it stands for."""
    names = {name: code for code in reversed(spec.languages) for name in _names(code)}
    for name, treebank in spec.treebanks.items():
        corpus = name.removeprefix(f"{treebank.language}_")
        spelled = [f"{language}-{corpus}" for language in _names(treebank.language)]
        names |= dict.fromkeys([name, *spelled], name)
    return names


def _names(code: str) -> Iterator[str]:
    from langcodes import Language  # slow to import

    yield code.lower()
    with suppress(ValueError, LookupError):  # a code that ISO does not have
        language = Language.get(code)
        yield from english_names().get(language.language or code, ())
        yield from (language.language or code, language.to_alpha3(), language.to_alpha3("B"))


def _closest(tag: str, codes: tuple[str, ...]) -> str | None:
    """The code of the tag's language, whatever its region or script."""
    from langcodes import Language, closest_supported_match, tag_is_valid

    if not tag_is_valid(tag) or not (language := Language.get(tag).language):
        return None
    return closest_supported_match(language, [*filter(tag_is_valid, codes)], _SAME_LANGUAGE)
