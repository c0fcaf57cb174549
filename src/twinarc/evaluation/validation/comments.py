"""The checks of a sentence's comments: its text, its ids, and the start of a paragraph."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from twinarc.document import Sentence, spell

# UD's validator sets no rules for a newdoc or newpar that has an id.
_COMMENT = re.compile(r"#\s*(sent_id|text|parallel_id)\s*=|#\s*(newdoc|newpar)(?:\s+\S+)?$")
_PARALLEL_ID = re.compile(r"([a-z]+/[-0-9a-z]+)(?:/(?=.)(?:alt([1-9]\d*))?(?:part([1-9]\d*))?)?")
_LOOKS_LIKE_ID = re.compile(r"# ?(sent_id|parallel_id)")


def text_problem(sentence: Sentence) -> str | None:
    """Whether ``# text`` is the tokens, with whitespace just where they have a space after."""
    if (text := sentence.comment("text")) is None:
        return None
    rest = unicodedata.normalize("NFC", text)
    for token in sentence.tokens:
        form = unicodedata.normalize("NFC", token.form)
        if not rest.startswith(form):
            break
        rest = rest[len(form) :]
        if token.space_after and rest[:1].strip() and token is not sentence.tokens[-1]:
            return f"# text has no space after {token.form!r:.40}, which lacks SpaceAfter=No."
        rest = rest.lstrip() if token.space_after else rest
    else:
        if not rest:
            return None
    return f"# text differs from the tokens, which spell {spell(sentence.tokens)!r:.200}."


class Comments:
    """Checks each sentence's comments, and its ids against those of the sentences before it."""

    def __init__(self, *, partial: bool) -> None:
        self._required = () if partial else ("sent_id", "text")
        self._places: dict[tuple[str, str], str] = {}
        self._versions: dict[str, tuple[int, int]] = {}
        self._last_has_space = True

    def problems(self, sentence: Sentence) -> Iterator[str]:
        keys = []
        for comment in sentence.comments:
            if found := _COMMENT.match(comment):
                keys.append(found[1] or found[2])
            elif found := _LOOKS_LIKE_ID.match(comment):
                yield f"{comment!r:.60} is not of the form # {found[1]} = value."
        yield from (f"no # {key}. Add one." for key in self._required if key not in keys)
        yield from (f"# {key} twice." for key in dict.fromkeys(keys) if keys.count(key) > 1)
        if not self._last_has_space and {"newdoc", "newpar"} & set(keys):
            yield "a new paragraph or document, but the token before it has SpaceAfter=No."
        self._last_has_space = sentence.tokens[-1].space_after
        for key, check in (("sent_id", _sent_id_problem), ("parallel_id", self._parallel_problem)):
            if (id := sentence.comment(key)) is None:
                continue
            if (key, id) in self._places:
                yield f"{key} {id!r:.60} is also that of {self._places[key, id]}."
            elif problem := check(id):
                yield f"{key} {id!r:.60} {problem}"
            self._places.setdefault((key, id), f"{sentence.source}:{sentence.line}")

    def _parallel_problem(self, id: str) -> str | None:
        """The alternatives and the parts of one parallel sentence are each numbered from 1."""
        if not (found := _PARALLEL_ID.fullmatch(id)):
            return "is not of the form corpus/sentence, with /alt1 or /part1 if any."
        numbers = int(found[2] or 0), int(found[3] or 0)
        if last := self._versions.get(found[1]):
            follows = numbers == tuple(each + 1 if each else 0 for each in last)
        else:
            follows = max(numbers) <= 1
        self._versions[found[1]] = numbers
        return None if follows else "is out of turn. Number a sentence's alt and part from 1."


def _sent_id_problem(id: str) -> str | None:
    return None if re.fullmatch(r"[^\s/]+", id) else "must be one word, with no slash."
