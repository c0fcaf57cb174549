"""Named entities, and the marks in MISC that hold them.

An entity's first word has ``NER=B-PER`` and its others ``NER=I-PER``, as in IOB2. A word outside
has no mark. Other tools' marks are read too: the key ``ner``, ``O``, IOB1, BIOES and BILOU.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from twinarc.words import Phrase, Token, Word

OUTSIDE = "O"
ENTITY_METRIC = "Entities"
_KEY = "NER="
_KEYS = (_KEY, "ner=")
_OPENING, _CLOSING = frozenset("BSU"), frozenset("ELSU")
_PREFIXES = _OPENING | _CLOSING | {"I", "M"}


class EntitySpan(NamedTuple):
    """An entity's type, and its words as a slice of their sentence."""

    start: int
    stop: int
    label: str


@dataclass(init=False, repr=False, eq=False)
class Entity(Phrase):
    """A name: adjacent words of one sentence, with a ``label`` such as ``PER``."""

    label: str

    def __init__(self, words: list[Word], label: str) -> None:
        ids = range(words[0].id, words[-1].id + 1)
        tops = [word for word in words if word.head not in ids]
        super().__init__(words, next((w for w in tops if w.deprel != "punct"), (tops or words)[0]))
        self.label = label

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and (self.words, self.label) == (other.words, other.label)

    def __hash__(self) -> int:
        return super().__hash__()

    def __repr__(self) -> str:
        return f"<Entity {self.text!r} {self.label}>"


def read_mark(misc: str | None) -> str | None:
    """The tag in a MISC cell as it is written, such as ``B-PER`` or ``O``; ``None`` if none is."""
    if not misc or "=" not in misc:
        return None
    marks = (item[len(_KEY) :] for item in misc.split("|") if item.startswith(_KEYS))
    return next(marks, None)


def with_mark(misc: str | None, tag: str | None) -> str | None:
    """The MISC cell with this tag in place of any that it has. ``None`` only removes."""
    items = [item for item in misc.split("|") if not item.startswith(_KEYS)] if misc else []
    if tag is not None:
        # Before the keys that sort after it, such as SpaceAfter, as treebanks order them.
        place = next((at for at, item in enumerate(items) if item > _KEY), len(items))
        items.insert(place, _KEY + tag)
    return "|".join(items) or None


def split_tag(tag: str | None) -> tuple[str, str | None]:
    """A tag's prefix and its type. A bare type, as CoreNLP writes, has the prefix ``I``."""
    if not tag or tag in (OUTSIDE, "_", "0"):
        return OUTSIDE, None
    if tag[2:] and ((tag[0] in _PREFIXES and tag[1] == "-") or tag[:2] in ("B_", "I_")):
        return tag[0], tag[2:]
    if tag[2:] and tag[-2:] in ("-B", "-I"):
        return tag[-1], tag[:-2]
    return "I", tag


def tag_spans(tags: Iterable[str | None]) -> list[EntitySpan]:
    """The entities in one sentence's tags. One that continues nothing opens an entity."""
    spans: list[EntitySpan] = []
    open_label = None
    for place, tag in enumerate(tags):
        prefix, label = split_tag(tag)
        if label and label == open_label and prefix not in _OPENING:
            spans[-1] = spans[-1]._replace(stop=place + 1)
        elif label:
            spans.append(EntitySpan(place, place + 1, label))
        open_label = None if prefix in _CLOSING else label
    return spans


def span_tags(spans: Iterable[EntitySpan], words: int) -> list[str | None]:
    """The IOB2 tags of a sentence of so many words, with ``None`` outside the entities."""
    tags: list[str | None] = [None] * words
    for start, stop, label in spans:
        tags[start:stop] = [f"B-{label}", *[f"I-{label}"] * (stop - start - 1)]
    return tags


def word_tags(tokens: Iterable[Token]) -> list[str | None]:
    """Each word's tag. Stanza marks a multiword token as a whole, and its words share that."""
    tags: list[str | None] = []
    for token in tokens:
        own = [read_mark(word.misc) for word in token.words]
        if len(own) > 1 and not any(own) and (whole := read_mark(token.misc)):
            own = shared_tags(whole, len(own))
        tags += own
    return tags


def shared_tags(tag: str, words: int) -> list[str | None]:
    """The tags of a multiword token's words, from the token's own."""
    prefix, label = split_tag(tag)
    if label is None:
        return [OUTSIDE] * words
    first, last = "B" if prefix in _OPENING else "I", "E" if prefix in _CLOSING else "I"
    return [f"{own}-{label}" for own in (first, *"I" * (words - 2), last)]


def entity_spans(tokens: Iterable[Token]) -> list[EntitySpan]:
    """The entities that a sentence's marks give. With no marks, there are none."""
    return tag_spans(word_tags(tokens))


def has_marks(tokens: Iterable[Token]) -> bool:
    """Whether anything says where a sentence's entities are, if only by ``O``."""
    return any(word_tags(tokens))


def may_have_marks(text: str) -> bool:
    """Whether some CoNLL-U has a mark, without reading its sentences."""
    return any(f"{before}{key}" in text for key in _KEYS for before in "\t|")


def set_entity_spans(tokens: Sequence[Token], spans: Iterable[EntitySpan]) -> None:
    """Mark exactly these entities in a sentence."""
    words = [word for token in tokens for word in token.words]
    for word, tag in zip(words, span_tags(spans, len(words)), strict=True):
        word.misc = with_mark(word.misc, tag)
    for token in tokens:
        if read_mark(token.cells[-1]):
            token.cells = (*token.cells[:-1], with_mark(token.cells[-1], None) or "_")
