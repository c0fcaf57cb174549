"""Moving the boundaries of words and sentences, while the annotation around them stays."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from twinarc.document import (
    LANGUAGE_KEY,
    NO_SPACE,
    PREDICTED_CELLS,
    EmptyNode,
    Sentence,
    Token,
    Word,
    opens_document,
    spell,
)
from twinarc.entities import EntitySpan, entity_spans
from twinarc.errors import UsageError
from twinarc.evaluation.entity_edits import spans_after_rewriting, spans_within, write_entities
from twinarc.graph import Span
from twinarc.hand_marks import (
    ARC_CELLS,
    ENTITY_CELL,
    TAG_CELLS,
    marked_cells,
    set_checked,
    set_marks,
)

_EDGE = re.compile(r"([0-9]+(?:\.[0-9]+)?)(:.+)")
_SPACE_AFTER = ("SpaceAfter=", "SpacesAfter=")
_ONCE_A_SENTENCE = re.compile(rf"#\s*(newpar\b|(sent_id|text|{LANGUAGE_KEY})\s*=)")
_DEPS = 7  # among an empty node's cells


@dataclass(frozen=True)
class Recut:
    """A sentence with new boundaries, and the word id and name of each cell that they left open.

    ``dropped`` has the forms of the words that lost a correction, since it no longer applies.
    ``had_deps`` says that there was an enhanced graph, of which no edge may be left.
    """

    sentence: Sentence
    undecided: frozenset[tuple[int, str]]
    dropped: tuple[str, ...]
    had_deps: bool


@dataclass
class Stretch:
    """Tokens on their way into a sentence. Their words have their old ids, or 0 if they are new.

    ``heirs`` leads from the id of a word that is gone to that of the word that gets its
    dependents. ``rewritten`` has the words whose forms are new. ``entities`` count the words
    from the stretch's first, as they now are.
    """

    tokens: list[Token]
    empty_nodes: Sequence[EmptyNode] = ()
    heirs: Mapping[int, int] = field(default_factory=dict)
    rewritten: Sequence[Word] = ()
    entities: Sequence[EntitySpan] = ()


def word_at(sentence: Sentence, id: object) -> Word:
    if not isinstance(id, int) or not 1 <= id <= len(sentence.words):
        raise UsageError(f"the sentence has no word {id!r:.40}.")
    return sentence.words[id - 1]


def sorted_edges(edges: Iterable[str]) -> str | None:
    """A DEPS cell."""

    def order(edge: str) -> tuple[list[str], str]:
        head, _, label = edge.partition(":")
        return [part.zfill(9) for part in head.split(".")], label

    return "|".join(sorted(set(edges), key=order)) or None


def rewrite_token(sentence: Sentence, id: int, form: str, words: Sequence[str]) -> Recut:
    """Give a word's token this form. With several ``words``, it is a multiword token."""
    place, form = _token_place(sentence, id), _clean_form(form)
    forms = [_clean_form(word) for word in words] or [form]
    if forms != [form] and len(forms) == 1:
        raise UsageError("a multiword token has two words or more. For one word, list none.")
    old = sentence.tokens[place]
    token = Token(form, [Word(0, each) for each in forms], old.span, old.cells)
    return _replace_tokens(sentence, place, place + 1, [token])


def split_token(sentence: Sentence, id: int, at: int) -> Recut:
    """Cut a word's token in two, after ``at`` of its characters. The text stays as it is."""
    place = _token_place(sentence, id)
    old = sentence.tokens[place]
    left, right = old.form[: max(at, 0)].rstrip(), old.form[at:].lstrip()
    if not (left and right):
        raise UsageError(f"“{old.form}” cannot be split there. Choose a place inside it.")
    first, second = _plain_token(left, old.span), _plain_token(right, old.span)
    if old.span and old.span[1] - old.span[0] == len(old.form):
        first.span = old.span[0], old.span[0] + len(left)
        second.span = old.span[1] - len(right), old.span[1]
    if left + right == old.form:
        first.words[0].misc = NO_SPACE
    return _replace_tokens(sentence, place, place + 1, [first, second])


def join_tokens(sentence: Sentence, id: int) -> Recut:
    """Make one word of a word's token and the next. A space between them stays in its form."""
    place = _token_place(sentence, id)
    if place + 1 == len(sentence.tokens):
        raise UsageError("no word follows in this sentence. Join the sentences first.")
    first, second = sentence.tokens[place : place + 2]
    span = (first.span[0], second.span[1]) if first.span and second.span else None
    return _replace_tokens(sentence, place, place + 2, [_plain_token(spell([first, second]), span)])


def split_sentence(sentence: Sentence, id: int, new_id: str | None) -> list[Recut]:
    """Start a sentence at a word's token. Of the comments, it gets only the language."""
    sentence, place = sentence.copy(), _token_place(sentence, id)
    if not place:
        raise UsageError("the sentence already starts there.")
    start, nodes = sentence.tokens[place].words[0].id, sentence.empty_nodes
    first = Stretch(sentence.tokens[:place], [node for node in nodes if node.after < start])
    second = Stretch(sentence.tokens[place:], [node for node in nodes if node.after >= start])
    spans = entity_spans(sentence.tokens)
    first.entities = spans_within(spans, 0, start - 1)
    second.entities = spans_within(spans, start - 1, len(sentence.words))
    if new_id is not None and new_id.splitlines() != [new_id]:
        raise UsageError("a sentence's id is one line.")
    values = {"sent_id": new_id} | {key: sentence.comment(key) for key in ("text", LANGUAGE_KEY)}
    comments = [f"# {key} = {value}" for key, value in values.items() if value]
    columns = _filled_columns(sentence.words)
    return [assemble([first], sentence.comments, columns), assemble([second], comments, columns)]


def join_sentences(first: Sentence, second: Sentence) -> Recut:
    """One sentence with the first's id. It keeps the root that a person chose, or the first."""
    if any(map(opens_document, second.comments)):
        raise UsageError("the next sentence starts another document, so the two cannot be joined.")
    first, second = first.copy(), second.copy()
    roots = [word for word in (*first.words, *second.words) if word.head == 0]
    for root in sorted(roots, key=lambda word: "head" not in marked_cells(word))[1:]:
        root.head = -1  # which names no word, so that it is left open as any lost head is
        root.deps = sorted_edges(e for e in (root.deps or "").split("|") if e[:2] != "0:")
    others = [c for c in second.comments if not _ONCE_A_SENTENCE.match(c)]
    comments = [*first.comments, *(c for c in others if c not in first.comments)]
    stretches = [
        Stretch(each.tokens, each.empty_nodes, entities=entity_spans(each.tokens))
        for each in (first, second)
    ]
    return assemble(stretches, comments, _filled_columns([*first.words, *second.words]))


def _token_place(sentence: Sentence, id: int) -> int:
    word = word_at(sentence, id)
    return next(place for place, token in enumerate(sentence.tokens) if word in token.words)


def _plain_token(form: str, span: Span | None) -> Token:
    return Token(form, [Word(0, form)], span)


def _clean_form(form: str) -> str:
    form = unicodedata.normalize("NFC", " ".join(form.split()))
    if all(unicodedata.category(character)[0] in "CZ" for character in form):
        raise UsageError("a word cannot be empty. To be rid of one, join it to its neighbour.")
    if any(unicodedata.category(character) == "Cc" for character in form):
        raise UsageError("a word cannot hold a control character. Type it again.")
    return form


def _filled_columns(words: Sequence[Word]) -> set[str]:
    return {c for c in PREDICTED_CELLS if any(getattr(w, c) is not None for w in words)}


def _replace_tokens(sentence: Sentence, start: int, stop: int, tokens: list[Token]) -> Recut:
    """``tokens`` have bare words. Each takes over the cells of the old word that it continues."""
    sentence = sentence.copy()
    old_tokens = sentence.tokens[start:stop]
    old = [word for token in old_tokens for word in token.words]
    new = [word for token in tokens for word in token.words]
    spacing = [_spacing(token.misc) for token in (*tokens[:-1], old_tokens[-1])]
    places = range(old[0].id - 1, old[-1].id)
    entities = spans_after_rewriting(entity_spans(sentence.tokens), places, new)
    inherited = {cell for word in old for cell in marked_cells(word) & {ENTITY_CELL}}
    pairs = _continuations(old, new)
    for before, after in pairs:
        for name in ("id", *PREDICTED_CELLS, "misc"):
            setattr(after, name, getattr(before, name))
    for token, items in zip(tokens, spacing, strict=True):
        set_spacing(token, items)
    for word in new:
        set_marks(word, marked_cells(word) | inherited | {"form"})

    gone = [word for word in old if word not in dict(pairs)]
    unchanged = [after for before, after in pairs if before.form == after.form]
    stretch = Stretch(
        [*sentence.tokens[:start], *tokens, *sentence.tokens[stop:]],
        sentence.empty_nodes,
        {word.id: pairs[0][0].id for word in gone},
        [word for word in new if word not in unchanged],
        entities,
    )
    recut = assemble([stretch], sentence.comments, _filled_columns(sentence.words))
    dropped = (word.form for word in gone if marked_cells(word) - {"form", ENTITY_CELL})
    return replace(recut, dropped=(*dropped, *recut.dropped))


def _continuations(old: Sequence[Word], new: Sequence[Word]) -> list[tuple[Word, Word]]:
    """Pairs of an old word and the new one that it becomes. The highest in the tree is first."""
    if len(old) == len(new):
        return list(zip(old, new, strict=True))
    pairs: list[tuple[Word, Word]] = []
    free = list(new)
    for word in sorted(old, key=lambda word: (word.head is None, _depth(word))):
        same = [other for other in free if other.form == word.form]
        if same or not pairs:
            heir = max(same or free, key=lambda other: sum(map(str.isalnum, other.form)))
            pairs.append((word, heir))
            free.remove(heir)
    return pairs


def _depth(word: Word) -> int:
    above = {word.id}
    while (parent := word.parent) and parent.id not in above:  # a treebank may have a cycle
        above.add(parent.id)
        word = parent
    return len(above)


def _spacing(misc: str | None) -> list[str]:
    return [item for item in (misc or "").split("|") if item.startswith(_SPACE_AFTER)]


def set_spacing(token: Token, items: Sequence[str]) -> None:
    """Say what follows a token: in its word's MISC or, if it has several, on its range line."""

    def respaced(misc: str | None, added: Sequence[str]) -> str | None:
        others = (item for item in (misc or "").split("|") if not item.startswith(_SPACE_AFTER))
        return "|".join(filter(None, (*others, *added))) or None

    is_multiword = len(token.words) > 1
    if is_multiword:
        token.cells = (*token.cells[:-1], respaced(token.misc, items) or "_")
    for word in token.words:
        word.misc = respaced(word.misc, () if is_multiword else items)


def assemble(stretches: Sequence[Stretch], comments: Sequence[str], columns: set[str]) -> Recut:
    """Number the words afresh, and all that refers to them. It had the cells of ``columns``."""
    undecided: set[tuple[int, str]] = set()
    dropped: list[str] = []
    nodes: list[EmptyNode] = []
    entities: list[EntitySpan] = []
    count = 0
    for stretch in stretches:
        words = [word for token in stretch.tokens for word in token.words]
        ids = {word.id: number for number, word in enumerate(words, count + 1) if word.id}
        ids |= {0: 0} | {gone: ids[heir] for gone, heir in stretch.heirs.items()}
        names = {str(old): str(new) for old, new in ids.items()}
        taken = Counter(node.after for node in nodes)
        for node in stretch.empty_nodes:
            after = ids.get(node.after) or count
            taken[after] += 1
            names[node.id] = f"{after}.{taken[after]}"
        nodes += (_moved_node(node, names) for node in stretch.empty_nodes)
        for number, word in enumerate(words, count + 1):
            if not _move_word(word, number, ids, names):
                dropped += [word.form] if marked_cells(word) & ARC_CELLS else []
                set_marks(word, marked_cells(word) - ARC_CELLS)
                undecided |= {(number, cell) for cell in ARC_CELLS}
        for word in stretch.rewritten:
            for cell in set(TAG_CELLS) - marked_cells(word):
                setattr(word, cell, None)
                undecided.add((word.id, cell))
        entities += (EntitySpan(count + a, count + b, label) for a, b, label in stretch.entities)
        count += len(words)

    tokens = [token for stretch in stretches for token in stretch.tokens]
    sentence = Sentence(tokens, list(comments), sorted(nodes, key=lambda node: node.after))
    write_entities(sentence, entities)
    set_checked(sentence, False)
    if sentence.confidence is not None:
        sentence.confidence = None
    if sentence.text.split() != spell(tokens).split():
        sentence.set_comment("text", spell(tokens))
    open_cells = frozenset(each for each in undecided if each[1] in columns)
    return Recut(sentence, open_cells, tuple(dropped), "deps" in columns)


def _move_word(word: Word, number: int, ids: Mapping[int, int], names: Mapping[str, str]) -> bool:
    """Give a word its new id and head. False if it is new or has lost its head."""
    is_new = not word.id
    word.id, word.deps = number, _moved_deps(word.deps, str(number), names)
    if word.head is None:
        return not is_new
    if ids.get(word.head, number) == number:
        word.head = word.deprel = None
        return False
    word.head = ids[word.head]
    return True


def _moved_node(node: EmptyNode, names: Mapping[str, str]) -> EmptyNode:
    cells = list(node.cells)
    cells[_DEPS] = _moved_deps(cells[_DEPS], names[node.id], names) or "0:root"
    return EmptyNode(names[node.id], tuple(cells) if node.cells[_DEPS] != "_" else node.cells)


def _moved_deps(deps: str | None, own: str, names: Mapping[str, str]) -> str | None:
    """Without the edges from nodes that are gone. A cell with some other use stays as it is."""
    edges = [_EDGE.fullmatch(item) for item in (deps or "").split("|")]
    if not all(edges):
        return deps
    moved = ((names.get(edge[1], own), edge[2]) for edge in edges if edge)
    return sorted_edges(head + label for head, label in moved if head != own)
