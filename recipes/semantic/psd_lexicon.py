"""The word lists of ``psd_words.toml``, arranged for look-up."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("psd_words.toml").read_text("utf-8"))


def _by_word(lists: Mapping[str, str]) -> dict[str, str]:
    """Each word's key. A word in several lists belongs to the first."""
    return {word: key for key, words in reversed(list(lists.items())) for word in words.split()}


CLASSES = {name: frozenset(words.split()) for name, words in _LISTS["classes"].items()}
ADVERBS = _by_word(_LISTS["adverbs"])
PREPOSITIONS = _by_word(_LISTS["prepositions"])
TIME_PREPOSITIONS = _by_word(_LISTS["time_prepositions"])
SUBORDINATORS = _by_word(_LISTS["subordinators"])
CONJUNCTIONS = _by_word(_LISTS["conjunctions"])
SYMBOLS = _by_word(_LISTS["symbols"])

# The functors that a head may give to a preposition's noun, in the order of the file.
ARGUMENTS: dict[tuple[str, str], list[str]] = {}
for _functor, _heads in _LISTS["arguments"].items():
    for _preposition, _lemmas in _heads.items():
        for _lemma in _lemmas.split():
            ARGUMENTS.setdefault((_lemma, _preposition), []).append(_functor)
