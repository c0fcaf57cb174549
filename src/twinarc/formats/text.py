"""Plain text: running text, one sentence a line, and words that are already split."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from twinarc.document import Sentence, Token, Word, spell
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import LINE_BREAKS, whole_lines
from twinarc.formats.invisible import SEPARATORS, is_blank
from twinarc.formats.line_lists import ends_sentence, is_line_list
from twinarc.formats.tally import Tally

NEW_PARAGRAPH = "# newpar"
LINE_END = re.compile(r"\r\n?|\n")  # as line numbers are counted
_PASSAGE_CHARACTERS = 20_000
_LONGEST_LINE = 200_000  # characters, where a line is one sentence
_PERHAPS_LINES = (
    "a paragraph of lines with no punctuation was read as wrapped text ({count} in all). If each "
    "line is a sentence, say --input lines."
)
_UNSPACED = rf"[^\s{SEPARATORS}]+"
_GIVEN_WORD = re.compile(rf"{_UNSPACED}(?:[\xa0\u2007\u202f]{_UNSPACED})*")  # no-break spaces join


@dataclass(frozen=True, slots=True)
class Passage:
    """Untokenised text that no sentence crosses, unless it is ``unfinished``.

    ``offset`` and ``line`` place its first character in the input.
    """

    text: str
    offset: int
    line: int
    source: str | None
    starts_paragraph: bool
    one_sentence: bool = False
    unfinished: bool = False
    id_comment: str | None = None  # where the passage is a graph's whole input
    language: str | None = None  # once it has been chosen


def read_paragraphs(
    blocks: Iterable[str],
    source: str | None = None,
    *,
    one_a_line: bool = False,
    tally: Tally | None = None,
) -> Iterator[Passage]:
    """Paragraphs, which end at blank lines or at each line.

    A long one is several passages, and so is one that plainly has a sentence on each line. One
    that only may have is counted in the ``tally``.
    """
    parts: list[str] = []
    start = offset = 0
    first_line = line = 1
    starts_paragraph, line_is_blank = True, True

    def passages(*, unfinished: bool) -> Iterator[Passage]:
        text = "".join(parts)
        whole = Passage(text, start, first_line, source, starts_paragraph, unfinished=unfinished)
        yield from _split_line_list(whole, parts, tally)
        parts.clear()

    for block in blocks:
        has_text = not is_blank(block)
        if has_text and parts and offset - start >= _PASSAGE_CHARACTERS:
            yield from passages(unfinished=True)
            starts_paragraph = False
        if has_text and not parts:
            start, first_line = offset, line
        if has_text or parts:
            parts.append(block)
        offset += len(block)
        line_is_blank &= not has_text
        if block.endswith(LINE_BREAKS):
            if (line_is_blank or one_a_line) and parts:
                yield from passages(unfinished=False)
                starts_paragraph = True
            line, line_is_blank = line + 1, True
    if parts:
        yield from passages(unfinished=False)


def _split_line_list(passage: Passage, parts: list[str], tally: Tally | None) -> Iterator[Passage]:
    """The passage or, if it has a sentence on each line, a passage for each."""
    lines = parts[:-1] if is_blank(parts[-1]) else parts
    are_whole = all(line.endswith(LINE_BREAKS) for line in lines[:-1])
    answer = is_line_list(lines) if are_whole else "no"
    if answer == "perhaps" and tally:
        tally.add(_PERHAPS_LINES, passage.line)
    if answer != "yes":
        yield passage
        return
    cuts = [i for i in range(1, len(lines)) if ends_sentence(lines[i - 1], lines[i])]
    offset = passage.offset
    for first, end in pairwise([0, *cuts, len(parts)]):
        text = "".join(parts[first:end])
        is_open = end == len(parts) and passage.unfinished
        yield replace(
            passage,
            text=text,
            offset=offset,
            line=passage.line + first,
            starts_paragraph=passage.starts_paragraph and not first,
            unfinished=is_open and not (text.endswith(LINE_BREAKS) and ends_sentence(text, "")),
        )
        offset += len(text)


def read_lines(
    blocks: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Passage]:
    """One sentence a line. A blank line starts a paragraph."""
    offset, starts_paragraph = 0, True
    for number, line in enumerate(whole_lines(blocks, source), 1):
        blank = is_blank(line)
        if (length := len(line.rstrip("\r\n"))) > _LONGEST_LINE:
            message = (
                f"a sentence of {length:,} characters is over the limit of {_LONGEST_LINE:,}. "
                "For running text, use --input text."
            )
            skip_or_raise(InputError(message, source, number), on_error)
        elif not blank:
            yield Passage(line, offset, number, source, starts_paragraph, one_sentence=True)
        offset, starts_paragraph = offset + len(line), blank


def read_tokens(
    blocks: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Sentence]:
    """One sentence a line, with spaces or tabs between its words."""
    for line in read_lines(blocks, source, on_error):
        words = [word for word in _GIVEN_WORD.finditer(line.text) if not is_blank(word[0])]
        found = [(word[0], line.offset + word.start()) for word in words]
        surface = (found[0][1], line.text[words[0].start() : words[-1].end()])
        tokens = _given_tokens(found)
        comments = [NEW_PARAGRAPH] if line.starts_paragraph else []
        comments.append(f"# text = {spell(tokens)}")
        yield Sentence(
            tokens, comments, surface=surface, source=source, line=line.line, entities_sought=False
        )


def from_word_lists(
    word_lists: Iterable[Sequence[str]], on_error: OnError = None
) -> tuple[list[Sentence], str]:
    """Sentences, and the text that their spans point into: one sentence a line."""
    sentences, lines = [], []
    offset = 0
    for number, given in enumerate(word_lists, 1):
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(
                f"sentence {number} is {given!r:.40}, not a list of words. Pass a list of lists, "
                'such as [["She", "left"]]; for several texts, use parser.pipe(texts).'
            )
        forms = list(given)
        if problem := _word_list_problem(forms):
            skip_or_raise(InputError(f"sentence {number} {problem}"), on_error)
            continue
        *starts, offset = accumulate((len(form) + 1 for form in forms), initial=offset)
        lines.append(" ".join(forms))
        tokens = _given_tokens(zip(forms, starts, strict=True))
        sentences.append(Sentence(tokens, [f"# text = {lines[-1]}"], entities_sought=False))
    return sentences, "\n".join(lines)


def _word_list_problem(forms: Sequence[object]) -> str | None:
    for form in forms:
        if not _is_word(form):
            return (
                f"has the word {form!r:.40}. A word is a string with no tab or line break, and no "
                "space at either end."
            )
    return None if forms else "has no words. Leave it out."


def _is_word(form: object) -> bool:
    return isinstance(form, str) and "\t" not in form and form.splitlines() == [form.strip()]


def _given_tokens(found: Iterable[tuple[str, int]]) -> list[Token]:
    return [
        Token(form, [Word(number, form)], (start, start + len(form)))
        for number, (form, start) in enumerate(found, 1)
    ]


def running_text(sentences: Iterable[Sentence]) -> str:
    """The text that annotated sentences were cut from, with blank lines between paragraphs."""
    parts: list[str] = []
    for sentence in sentences:
        if parts and sentence.starts_paragraph:
            parts[-1] = "\n\n"
        parts += [spell(sentence.tokens), " " if sentence.tokens[-1].space_after else ""]
    return "".join(parts)
