"""What the web page and its routes send each other. It is no public interface.

Browsers store entries, so an ``Entry`` that a release wrote must stay readable.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.evaluation.correction import Cell, Draft, Value
from twinarc.evaluation.selection import sentence_doubt
from twinarc.formats.conllu import format_sentence, read_conllu
from twinarc.hand_marks import is_checked, marked_cells


class Entry(Struct, frozen=True):
    """A sentence as the page stores it. The server keeps nothing between requests.

    In one that is ``as_is``, the cells are a treebank's. In one that is ``segmented``, a model cut
    the words, and another may cut them again. ``language`` is what the user or the file chose.
    ``spans`` has the tokens' offsets in raw text, which CoNLL-U cannot hold. The fields from
    ``text`` on only repeat what ``conllu`` says.
    """

    conllu: str
    as_is: bool = False
    segmented: bool = False
    language: str | None = None
    spans: list[tuple[int, int]] = []
    text: str = ""
    id: str | None = None
    marked: bool = False
    checked: bool = False
    doubt: float | None = None

    def draft(self) -> Draft:
        sentences = list(read_conllu(self.conllu.split("\n")))
        if len(sentences) != 1:
            raise UsageError("an entry is one sentence.")
        for token, span in zip(sentences[0].tokens, self.spans, strict=False):
            token.span = span
        return Draft(sentences[0], self.as_is)

    def with_sentence(self, sentence: Sentence) -> Entry:
        spans = [token.span for token in sentence.tokens if token.span]
        is_rated = not self.as_is and any(word.head is not None for word in sentence.words)
        return replace(
            self,
            conllu=format_sentence(sentence),
            spans=spans if len(spans) == len(sentence.tokens) else [],
            text=sentence.text,
            id=sentence.id,
            marked=any(map(marked_cells, sentence.words)),
            checked=is_checked(sentence),
            doubt=round(sentence_doubt(sentence), 4) if is_rated else None,
        )


def treebank_doubt(sentence: Sentence, parse: Sentence) -> float | None:
    """A treebank has no confidences of the model's, so it is judged by the model's ``parse``."""
    return None if parse.confidence is None else round(sentence_doubt(parse, sentence), 4)


class Opened(Struct):
    """One line of the reply to ``open``. ``done`` is the share of the input that is behind."""

    entries: list[Entry]
    done: float


class ModelRequest(Struct, forbid_unknown_fields=True, kw_only=True):
    """``language`` holds for the sentences that have none of their own. Without it, they decide."""

    model: str
    language: str | None = None


class SentenceRequest(ModelRequest):
    """``origin`` is the entry among whose alternatives this one was chosen. ``previous`` has what
    stood in its place before the last change.
    """

    entry: Entry
    origin: Entry | None = None
    previous: list[Entry] = []


class BatchRequest(ModelRequest):
    """``output`` chooses entries that are parsed again, their doubts, or a format to download."""

    entries: list[Entry]
    output: Literal["entries", "doubts", "json", "mrp"] = "entries"


class ForeignRequest(ModelRequest):
    text: str


class SetCells(Struct, tag="cells"):
    word: int
    cells: dict[Cell, Value]


class SetEntity(Struct, tag="entity"):
    """The entity of ``word`` becomes the words ``first`` to ``last`` or, with no label, goes."""

    word: int
    first: int
    last: int
    label: str | None


class Release(Struct, tag="release"):
    word: int


class UseModel(Struct, tag="use-model"):
    pass


class Check(Struct, tag="check"):
    checked: bool


class SetLanguage(Struct, tag="language"):
    language: str | None


class RewriteToken(Struct, tag="token"):
    word: int
    form: str
    words: list[str] = []


class SplitToken(Struct, tag="split-token"):
    word: int
    at: int


class JoinTokens(Struct, tag="join-tokens"):
    word: int


class SplitSentence(Struct, tag="split-sentence"):
    word: int
    id: str | None = None


class JoinSentences(Struct, tag="join-sentences"):
    following: Entry


Edit: TypeAlias = (
    SetCells
    | SetEntity
    | Release
    | UseModel
    | Check
    | SetLanguage
    | RewriteToken
    | SplitToken
    | JoinTokens
    | SplitSentence
    | JoinSentences
)


class EditRequest(ModelRequest):
    """The edits are made in turn. After a split, they apply to the first sentence."""

    entry: Entry
    edits: list[Edit]


class Edited(Struct):
    """``dropped`` has the forms of the words whose corrections no longer apply."""

    entries: list[Entry]
    dropped: list[str]


class Foreign(Struct):
    """Text in another language than it was parsed as, and the served model that has it, if any.

    ``language`` is ``None`` where it is not clear which it is. ``pack`` is one to install.
    """

    language: str | None
    model: str | None
    pack: str | None


class Option(Struct):
    """One tree that a sentence may have. ``drawings`` has SVG, by the name of the view."""

    entry: Entry
    probability: float | None
    doubt: float | None
    words: list[dict[str, object]]
    drawings: dict[str, str]


class Changes(Struct):
    """What the last change did. For each word, ``cells`` has the old value of each that differs,
    with ``ner`` for its entity, and ``None`` if the word is new. ``drawing`` is the tree against
    the old one.
    """

    cells: list[dict[str, object] | None]
    drawing: str | None


class Card(Struct):
    """All that the page shows of one sentence, which is the option of this ``rank``.

    ``suggested`` has, for each word of a treebank, the cells that the model would change. It
    is empty if the model predicts no cell. ``language`` is what the model takes it for, and
    ``labels`` what the model knows in that language.
    """

    options: list[Option]
    rank: int
    changes: Changes | None
    comments: list[str]
    suggested: list[dict[str, object]]
    problems: list[str]
    language: str | None
    foreign: Foreign | None
    labels: dict[str, Sequence[str]]
