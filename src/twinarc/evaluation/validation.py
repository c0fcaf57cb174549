"""Checking a treebank: its format, its trees, and its labels against those of a model."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import TypeAlias

from twinarc.decode.constraints import first_cycle
from twinarc.document import Sentence, Word, spell
from twinarc.errors import InputError, OnError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import read_blocks
from twinarc.formats.treebanks import treebank_kind
from twinarc.model.spec import ModelSpec

Labels: TypeAlias = Mapping[str, tuple[str, ...]]

_LABELLED_CELLS = ("upos", "xpos", "feats", "deprel")
_FEATURE = re.compile(r"[^\s=|]+=[^\s=|]+")


def treebank_labels(spec: ModelSpec) -> Labels:
    """What the model's treebank had in each cell. Features are single, as in ``Number=Sing``."""
    found = {cell: own for task in spec.tasks.values() for cell, own in task.labels().items()}
    if "feats" in found:
        found["feats"] = [item for feats in found["feats"] for item in _single_features(feats)]
    return {
        cell: tuple(sorted(set(found[cell]) - {"_"})) for cell in _LABELLED_CELLS if cell in found
    }


def _single_features(feats: str) -> Iterator[str]:
    """``Case=Acc,Nom`` counts as two."""
    for item in feats.split("|"):
        name, _, values = item.partition("=")
        yield from (f"{name}={value}" for value in values.split(",") if value)


class Validator:
    """Checks files in turn, and counts their ``sentences``. ``partial`` allows empty cells."""

    def __init__(self, labels: Labels, *, partial: bool = False) -> None:
        self.sentences = 0
        self._labels = labels
        self._partial = partial
        self._ids: dict[str, str] = {}

    def problems(self, file: TextFile) -> Iterator[InputError]:
        """Every problem, in order. A sentence that cannot be read has only its first."""
        unread: list[InputError] = []
        before = self.sentences
        try:
            for sentence in _sentences(file, unread.append):
                self.sentences += 1
                found = sentence_problems(sentence, self._labels, partial=self._partial)
                yield from (*unread, *self._repeated_id(sentence), *found)
                unread.clear()
        except InputError as error:
            unread.append(error)
        if not unread and self.sentences == before:
            unread.append(InputError("no sentences to check.", file.name))
        yield from unread

    def _repeated_id(self, sentence: Sentence) -> Iterator[InputError]:
        if sentence.id in self._ids:
            message = f"sent_id {sentence.id!r:.60} is also that of {self._ids[sentence.id]}."
            yield InputError(message, sentence.source, sentence.line)
        elif sentence.id:
            self._ids[sentence.id] = f"{sentence.source}:{sentence.line}"


def _sentences(file: TextFile, on_error: OnError) -> Iterator[Sentence]:
    found = read_blocks(file.blocks(), treebank_kind(file.path) or "conllu", file.name, on_error)
    return (item for item in found if isinstance(item, Sentence))


def sentence_problems(
    sentence: Sentence, labels: Labels, *, partial: bool = False
) -> list[InputError]:
    """What is wrong with a sentence that could be read, by line."""
    found = [*_tree_problems(sentence)]
    for word in sentence.words:
        messages = [*_cell_problems(word), *_unknown_labels(word, labels)]
        found += ((word, message) for message in messages)
    if not partial:
        found += _empty_cells(sentence)
    problems = [
        InputError(f"word {word.id} {word.form!r:.40} {message}", sentence.source, word.line)
        for word, message in found
    ]
    problems += [*_text_problems(sentence), *_enhanced_problems(sentence)]
    return sorted(problems, key=lambda problem: problem.line or 0)


def _tree_problems(sentence: Sentence) -> Iterator[tuple[Word, str]]:
    for word in sentence.words:
        if word.head == 0 and sentence.root and word is not sentence.root:
            yield word, f"is a second root, after word {sentence.root.id}."
        if word.head and (word.deprel or "").lower() == "root":
            yield word, f"has the relation root, but its HEAD is {word.head}, not 0."
        if word.head == 0 and word.deprel and word.deprel.lower() != "root":
            yield word, f"has HEAD 0, but its relation is {word.deprel!r:.40}, not root."
    heads = [word.head for word in sentence.words]
    while cycle := first_cycle(heads):
        path = " → ".join(map(str, [*cycle, cycle[0]]))
        yield sentence.words[cycle[0] - 1], f"is in a cycle of heads: {path:.80}."
        heads[cycle[0] - 1] = None


def _empty_cells(sentence: Sentence) -> Iterator[tuple[Word, str]]:
    """One problem a sentence. UPOS counts as missing only where other words have it."""
    required = ["head", "deprel", *["upos"] * any(word.upos for word in sentence.words)]
    gaps = {
        w.id: [cell.upper() for cell in required if getattr(w, cell) is None]
        for w in sentence.words
    }
    if unfinished := [word for word in sentence.words if gaps[word.id]]:
        first, *others = unfinished
        more = f" Other words with empty cells: {len(others)}." if others else ""
        yield first, f"has no {' and no '.join(gaps[first.id])}.{more}"


def is_well_formed(feats: str) -> bool:
    """Whether FEATS is pairs such as ``Number=Sing``, with ``|`` between them."""
    return all(map(_FEATURE.fullmatch, feats.split("|")))


def _cell_problems(word: Word) -> Iterator[str]:
    if not word.feats:
        return
    names = [item.partition("=")[0].lower() for item in word.feats.split("|")]
    if not is_well_formed(word.feats):
        yield f"has FEATS {word.feats!r:.60}, which is not of the form Name=Value|Name=Value."
    elif len(set(names)) < len(names):
        yield f"has a feature twice in {word.feats!r:.60}."


def _unknown_labels(word: Word, labels: Labels) -> Iterator[str]:
    for cell, known in labels.items():
        value = getattr(word, cell)
        for label in _single_features(value or "") if cell == "feats" else [value]:
            if label and (advice := _advice(label, known)) is not None:
                yield f"has {cell.upper()} {label!r:.60}, which the model's treebank lacks.{advice}"


@lru_cache(4096)
def _advice(label: str, known: Collection[str]) -> str | None:
    """``None`` for a known label. For another, the likeliest meant, if one is close."""
    if label in known:
        return None
    by_case = {each.lower(): each for each in known}
    close = get_close_matches(label.lower(), by_case, 1, cutoff=0.7)
    return f" Is it {by_case[close[0]]}?" if close else ""


def _text_problems(sentence: Sentence) -> Iterator[InputError]:
    text, spelled = sentence.comment("text"), spell(sentence.tokens)
    if text is not None and _normalised(text) != _normalised(spelled):
        message = f"# text differs from the tokens, which spell {spelled!r:.200}."
        yield InputError(message, sentence.source, sentence.line)


def _normalised(text: str) -> Iterable[str]:
    return unicodedata.normalize("NFC", text).split()


def _enhanced_problems(sentence: Sentence) -> Iterator[InputError]:
    empty_nodes = {node.id for node in sentence.empty_nodes}
    for word in sentence.words:
        try:
            heads = [head for head, _ in word.enhanced]
        except InputError as error:
            yield error
            continue
        for head in heads:
            if head == word.id or (isinstance(head, str) and head not in empty_nodes):
                message = f"DEPS names {head}, which is not another node of the sentence."
                yield InputError(message, sentence.source, word.line)
