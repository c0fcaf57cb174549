"""The lexicon of multiword tokens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from twinarc.document import Token
from twinarc.tasks.segmentation.characters import PLAIN_QUOTES


def lexicon_key(form: str) -> str:
    return normalize("NFC", form).lower().translate(PLAIN_QUOTES)


def is_concatenation(token: Token) -> bool:
    """True of ``didn't`` (did, n't), and false of ``du`` (de, le)."""
    return "".join(word.form for word in token.words) == token.form


def learn_lexicon(tokens: Iterable[Token]) -> dict[str, tuple[str, ...]]:
    """Each multiword token's commonest words, all in lower case."""
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for token in tokens:
        if len(token.words) > 1:
            seen[lexicon_key(token.form)][tuple(lexicon_key(w.form) for w in token.words)] += 1
    return {form: counts.most_common(1)[0][0] for form, counts in sorted(seen.items())}


def cased_like(form: str, words: Sequence[str]) -> list[str]:
    """``Du`` gives De and le, and ``DU`` gives DE and LE."""
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if form[0].isupper() else list(words)
