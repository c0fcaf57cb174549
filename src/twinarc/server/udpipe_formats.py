"""The formats and MISC attributes that UDPipe has beyond ours."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from twinarc.document import NO_SPACE, Document, Sentence, Token, Word, spell
from twinarc.formats.text import LINE_END, NEW_PARAGRAPH

_NO_BREAK = "\xa0"  # stands for a space inside a word, in the horizontal format
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile("|".join(map(re.escape, _UNESCAPES)))


def read_words(text: str, *, vertical: bool) -> Document:
    """Read a sentence a line or, if ``vertical``, a word a line, with blank lines between.

    Only spaces and tabs separate. Any further blank line starts a paragraph.
    """
    sentences: list[Sentence] = []
    forms: list[str] = []
    starts_paragraph = True
    for number, line in enumerate([*LINE_END.split(text.removeprefix("\ufeff")), ""], 1):
        if vertical:
            cells = [line.lstrip(" \t").partition("\t")[0]]
        else:
            cells = [cell.replace(_NO_BREAK, " ") for cell in re.split("[ \t]", line)]
        found = [form for cell in cells if (form := cell.strip(" "))]
        forms += found
        if not forms:
            starts_paragraph = True
        elif not (vertical and found):
            tokens = [Token(form, [Word(id, form)]) for id, form in enumerate(forms, 1)]
            comments = [NEW_PARAGRAPH] * starts_paragraph
            comments += [f"# sent_id = {len(sentences) + 1}", f"# text = {spell(tokens)}"]
            sentences.append(Sentence(tokens, comments, line=number - len(forms) * vertical))
            forms, starts_paragraph = [], False
    return Document(sentences)


def without_last_comments(conllu: str) -> str:
    """UDPipe passes over comments that no sentence follows."""
    lines = LINE_END.split(conllu)
    while lines and lines[-1].lstrip("\ufeff \t")[:1] in ("", "#"):
        lines.pop()
    return "\n".join(lines)


def record_layout(document: Document, options: Collection[str]) -> None:
    """Note in MISC where each token stood in the raw text, as the tokenizer's options ask."""
    text = document.text or ""
    spans = [token.span for token in document.tokens if token.span]
    edges = pairwise([*spans, (len(text), len(text))])
    for token, ((start, end), (following, _)) in zip(document.tokens, edges, strict=True):
        items = [] if token.space_after else [NO_SPACE]
        if "normalized_spaces" not in options:
            after = text[end:following]
            items = [] if after else [NO_SPACE]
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
    "horizontal": Writer(_horizontal),
    "vertical": Writer(_vertical),
    "plaintext": Writer(lambda sentence: "".join(map(_as_given, sentence.tokens))),
}
WRITER_VARIANTS = {  # by format and option
    ("horizontal", "paragraphs"): Writer(_horizontal, paragraphs=True),
    ("vertical", "paragraphs"): Writer(_vertical, paragraphs=True),
    ("plaintext", "normalized_spaces"): Writer(lambda s: spell(s.tokens) + "\n", paragraphs=True),
}
