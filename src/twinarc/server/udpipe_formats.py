"""The formats and MISC attributes that UDPipe has beyond ours."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from twinarc.document import Document, Sentence, Token, spell

_NO_BREAK = "\xa0"  # stands for a space inside a word, in the horizontal format
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
# Written as they are, these would end the line for some readers.
_ESCAPES |= {c: rf"\u{ord(c):04X}" for c in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"}
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile("|".join(map(re.escape, _UNESCAPES)))


def vertical_to_horizontal(text: str) -> str:
    """From a word a line to a sentence a line. Further blank lines still end a paragraph."""
    forms = (_NO_BREAK.join(line.partition("\t")[0].split()) for line in re.split("\r\n?|\n", text))
    return "".join(form + " " if form else "\n" for form in forms)


def restore_inner_spaces(document: Document) -> None:
    for sentence in document.sentences:
        for token, word in zip(sentence.tokens, sentence.words, strict=True):
            token.form = word.form = word.form.replace(_NO_BREAK, " ")
            word.lemma = word.lemma and word.lemma.replace(_NO_BREAK, " ")
        sentence.set_comment("text", spell(sentence.tokens))


def record_layout(document: Document, options: Collection[str]) -> None:
    """Note in MISC where each token stood in the raw text, as the tokenizer's options ask."""
    text = document.text or ""
    spans = [token.span for token in document.tokens if token.span]
    edges = pairwise([*spans, (len(text), len(text))])
    for token, ((start, end), (following, _)) in zip(document.tokens, edges, strict=True):
        items = [] if token.space_after else ["SpaceAfter=No"]
        if "normalized_spaces" not in options:
            after = text[end:following]
            items = [] if after else ["SpaceAfter=No"]
            if after not in ("", " "):
                items.append(f"SpacesAfter={after.translate(_ESCAPING)}")
            if start == spans[0][0] and (before := text[:start].removeprefix("\ufeff")):
                items.append(f"SpacesBefore={before.translate(_ESCAPING)}")
        if "ranges" in options:
            items.append(f"TokenRange={start}:{end}")
        if len(token.words) == 1:
            token.words[0].misc = "|".join(items) or None
        else:
            token.cells = (*token.cells[:-1], "|".join(items) or "_")


def _horizontal(sentence: Sentence) -> str:
    return " ".join(word.form.replace(" ", _NO_BREAK) for word in sentence.words) + "\n"


def _vertical(sentence: Sentence) -> str:
    return "".join(word.form + "\n" for word in sentence.words) + "\n"


def _as_given(token: Token) -> str:
    items = (item.partition("=") for item in (token.misc or "").split("|"))
    misc = {name: _ESCAPE.sub(lambda m: _UNESCAPES[m[0]], value) for name, _, value in items}
    after = misc.get("SpacesAfter", " " if token.space_after else "")
    return misc.get("SpacesBefore", "") + misc.get("SpacesInToken", token.form) + after


@dataclass(frozen=True)
class Writer:
    """``paragraphs`` puts a blank line between them."""

    sentence: Callable[[Sentence], str]
    paragraphs: bool = False

    def __call__(self, document: Document) -> Iterator[str]:
        for number, sentence in enumerate(document.sentences):
            if self.paragraphs and number and sentence.starts_paragraph:
                yield "\n"
            yield self.sentence(sentence)


WRITERS = {
    "conllu": Writer(Sentence.to_conllu),
    "conllu=v2": Writer(Sentence.to_conllu),
    "horizontal": Writer(_horizontal),
    "horizontal=paragraphs": Writer(_horizontal, paragraphs=True),
    "vertical": Writer(_vertical),
    "vertical=paragraphs": Writer(_vertical, paragraphs=True),
    "plaintext": Writer(lambda sentence: "".join(map(_as_given, sentence.tokens))),
    "plaintext=normalized_spaces": Writer(lambda s: spell(s.tokens) + "\n", paragraphs=True),
}
