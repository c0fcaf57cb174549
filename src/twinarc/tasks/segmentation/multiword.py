"""The lexicon of multiword tokens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from twinarc.arrays import Floats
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

    def split_points(self, key: str, scores: Floats, most: int) -> list[int]:
        """The offsets at which to cut an unseen token, at ``most`` so many.

        ``scores`` has the log odds that a word ends at each character. A cut takes one known
        clitic off either end of what is left, the likeliest first.
        """
        start, end, found = 0, len(key), list[int]()
        while len(found) < most:
            inner = range(start + 1, min(end, _LONGEST_SPLIT))
            points = [
                i for i in inner if key[start:i] in self.opening or key[i:end] in self.closing
            ]
            best = max(points, key=lambda i: scores[i - 1], default=0)
            if not best or scores[best - 1] <= 0:
                break
            found.append(best)
            start, end = (best, end) if key[start:best] in self.opening else (start, best)
        return sorted(found)


def cased_like(form: str, words: Sequence[str]) -> list[str]:
    """``Du`` gives De and le, and ``DU`` gives DE and LE."""
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if form[0].isupper() else list(words)
