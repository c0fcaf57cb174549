"""What the web page and its routes send each other. It is no public interface."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.evaluation.correction import Cell, Draft, Value
from twinarc.evaluation.selection import sentence_doubt
from twinarc.formats.conllu import format_sentence, read_conllu


class Entry(Struct, frozen=True):
    """A sentence as the page stores it. The server keeps nothing between requests.

    ``spans`` has the tokens' offsets in raw text, which CoNLL-U cannot hold.
    """

    conllu: str
    text: str = ""
    id: str | None = None
    corrected: list[tuple[int, Cell]] = []
    as_is: bool = False
    doubt: float | None = None
    spans: list[tuple[int, int]] = []

    def draft(self) -> Draft:
        sentences = list(read_conllu(self.conllu.split("\n")))
        if len(sentences) != 1 or not all(
            1 <= id <= len(sentences[0].words) for id, _ in self.corrected
        ):
            raise UsageError("an entry is one sentence, with corrections of its own words.")
        for token, span in zip(sentences[0].tokens, self.spans, strict=False):
            token.span = span
        return Draft(sentences[0], frozenset(self.corrected), self.as_is)


def entry_of(draft: Draft, parse: Sentence | None = None) -> Entry:
    """The draft or, unless it is to stay as it is, the model's ``parse`` of it."""
    sentence = draft.sentence if draft.as_is or parse is None else parse
    return Entry(
        format_sentence(sentence),
        sentence.text,
        sentence.id,
        sorted(draft.corrected),
        draft.as_is,
        doubt_of(draft, sentence, parse),
        [token.span for token in sentence.tokens if token.span],
    )


def doubt_of(draft: Draft, sentence: Sentence, parse: Sentence | None) -> float | None:
    """A tree of the model's has its own confidences. A treebank's is judged by ``parse``."""
    if parse is None or parse.confidence is None:
        return None
    return round(sentence_doubt(parse if draft.as_is else sentence, sentence), 4)


class Opened(Struct):
    """One line of the reply to ``open``. ``done`` is the share of the input that is behind."""

    entries: list[Entry]
    done: float


class SentenceRequest(Struct, forbid_unknown_fields=True):
    """First the tree of the rank ``adopt`` is taken, and then ``word`` is changed or released."""

    model: str
    entry: Entry
    adopt: int = 1
    word: int | None = None
    cells: dict[Cell, Value] = {}
    release: bool = False


class BatchRequest(Struct, forbid_unknown_fields=True):
    """``output`` chooses new entries, or the sentences in a format to download."""

    model: str
    entries: list[Entry]
    output: Literal["entries", "json", "mrp"] = "entries"


class Option(Struct):
    """One tree that a sentence may have. ``drawings`` has SVG, by the name of the view."""

    conllu: str
    probability: float | None
    doubt: float | None
    words: list[dict[str, object]]
    drawings: dict[str, str]


class Card(Struct):
    """All that the page shows of one sentence. ``options`` starts with its own tree.

    ``suggested`` has, for each word of a treebank, the cells that the model would change. It
    is empty if the model predicts no cell.
    """

    entry: Entry
    comments: list[str]
    options: list[Option]
    suggested: list[dict[str, object]]
    problems: list[str]
