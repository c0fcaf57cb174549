"""Noticing a document that is clearly not in the model's language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import regex

from twinarc.document import Sentence
from twinarc.formats.inputs import DocumentStart, Item
from twinarc.model.spec import ModelSpec
from twinarc.tasks.lemmas.task import LemmaTask

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_ADDRESS = regex.compile(r"(?<![!-~])[!-~]*?(?:[@#/_\\]|[a-z]\.[a-z])[!-~]*")
_SAMPLE = 2000  # characters from the start of each document
_FEWEST_LETTERS = 16
_MOST_KNOWN = 0.6  # of the words; with more, the slow identifier is not even loaded
_MOST_OWN_CHANCE = 0.02
_LEAST_NAMED_CHANCE = 0.9  # a short text is easily taken for a related language
UNDETERMINED = "und"


def watching_language(
    items: Iterable[Item], spec: ModelSpec, warn: Callable[[str], None]
) -> Iterator[Item]:
    """Pass the items on, and ``warn`` of the first document in another language.

    This needs a model whose card states its language, and whose lemmatiser has a dictionary.
    """
    items, name, sample = iter(items), "", ""
    lemmas = spec.tasks.get("lemmas")
    if not (spec.card.language and isinstance(lemmas, LemmaTask) and lemmas.dictionary):
        yield from items
        return
    is_known = lemmas.dictionary.knows

    def warned() -> bool:
        if found := other_language(sample, spec.card.language, is_known):
            named = f" ({found})" * (found != UNDETERMINED)
            warn(
                f"warning: {name or 'the input'} seems to be in another language{named} than "
                f"the model {spec.card.name} ({spec.card.language}), so its analysis will be "
                "wrong. Name a model of that language with --model: `twinarc models` lists those "
                "that are installed, and `twinarc train` makes one from a UD treebank."
            )
        return bool(found)

    for item in items:
        yield item
        if isinstance(item, DocumentStart):
            if len(sample) < _SAMPLE and warned():
                break
            name, sample = item.id if item.whole_file else f"the document {item.id}", ""
        elif len(sample) < _SAMPLE:
            text = " ".join(w.form for w in item.words) if isinstance(item, Sentence) else item.text
            sample += f"{text[: _SAMPLE - len(sample)]}\n"
            if len(sample) >= _SAMPLE and warned():
                break
    else:
        if len(sample) < _SAMPLE:
            warned()
    yield from items


def other_language(text: str, language: str, is_known: Callable[[str], bool]) -> str | None:
    """The code of the text's language, if that is clearly not ``language``."""
    words = _WORD.findall(_ADDRESS.sub(" ", text))
    # A capital may mark a foreign name in the model's own language.
    plain = [word for word in words if not word.istitle()]
    if sum(map(len, plain)) < _FEWEST_LETTERS:
        return None
    if sum(is_known(word) for word in plain) > _MOST_KNOWN * len(plain):
        return None
    chances: dict[str, float] = dict(_identifier().rank(" ".join(words)))
    best, own = next(iter(chances)), chances.get(regex.split("[-_]", language)[0].lower())
    if own is None or own > _MOST_OWN_CHANCE or best == "zxx":  # that is no language at all
        return None
    return best if chances[best] > _LEAST_NAMED_CHANCE else UNDETERMINED


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
