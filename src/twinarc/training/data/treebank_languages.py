"""The language of each treebank in a run: the card's, the one in its name, or the base model's."""

from __future__ import annotations

import re
from collections.abc import Mapping

from twinarc.errors import UsageError
from twinarc.model.language_codes import english_names, stated_codes
from twinarc.model.spec import UD, ModelSpec
from twinarc.settings.training import Settings, updated
from twinarc.training.data.corpus import Split

_PREFIX = re.compile(r"[a-z]{2,3}(?=_)|[a-z]{2}$")


def treebank_language(name: str, settings: Settings) -> str:
    """The card's language if it states just one, or else the code that the name starts with."""
    if len(stated := stated_codes(settings.card.language)) == 1:
        return stated[0]
    prefix = _PREFIX.match(name)
    return prefix[0] if prefix and prefix[0] in english_names() else ""


def with_language(
    settings: Settings, data: Mapping[str, Split], base: ModelSpec | None
) -> Settings:
    """The settings, with the run's language on the card if it has only one."""
    annotated = [name for name, split in data.items() if split.train.framework == UD]
    # A file of entities takes its language from a treebank or the base, where there is one.
    treebanks = [name for name in annotated if not data[name].train.marks_only_entities]
    if not treebanks and base is None:
        treebanks = annotated
    languages = {name: treebank_language(name, settings) for name in treebanks}
    stated = set(languages.values()) - {""}
    if stated and (unstated := [name for name, code in languages.items() if not code]):
        raise UsageError(
            f"the treebank {unstated[0]!r} does not state its language, and another one does. "
            "Start each name with a code, as in de_mine=FILE, or set card.language for all."
        )
    if settings.card.language or len(stated) > 1:
        return settings
    inherited = base.card.language if base and len(base.languages) < 2 else ""
    return updated(settings, {"card.language": stated.pop() if stated else inherited})
