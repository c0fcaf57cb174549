"""The lexicon of multiword tokens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from twinarc.document import Token
from twinarc.tasks.quotes import lookup_form

_LONGEST_SPLIT = 100  # characters


def is_concatenation(token: Token) -> bool:
    """True of ``didn't`` (did, n't), and false of ``du`` (de, le)."""
    return "".join(word.form for word in token.words) == token.form


def learn_lexicon(tokens: Iterable[Token]) -> dict[str, tuple[str, ...]]:
    """Each multiword token's commonest words, all in lower case."""
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for token in tokens:
        if len(token.words) > 1:
            seen[lookup_form(token.form)][tuple(lookup_form(w.form) for w in token.words)] += 1
    return {form: counts.most_common(1)[0][0] for form, counts in sorted(seen.items())}


class Clitics(NamedTuple):
    """Words that open or close several different concatenations, such as ``'s``."""

    opening: frozenset[str]
    closing: frozenset[str]

    @classmethod
    def of(cls, lexicon: Mapping[str, tuple[str, ...]]) -> Clitics:
        joined = [words for form, words in lexicon.items() if "".join(words) == form]
        counts = (Counter(words[end] for words in joined) for end in (0, -1))
        return cls(*(frozenset(w for w, n in each.items() if n > 1) for each in counts))

    def split_points(self, key: str) -> list[int]:
        """Where an unseen token may be cut in two: only beside a known clitic."""
        points = range(1, min(len(key), _LONGEST_SPLIT))
        return [i for i in points if key[:i] in self.opening or key[i:] in self.closing]


def cased_like(form: str, words: Sequence[str]) -> list[str]:
    """``Du`` gives De and le, and ``DU`` gives DE and LE."""
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if form[0].isupper() else list(words)
