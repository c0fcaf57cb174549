"""A sentence as the rows of its file, so that words, ranges and empty nodes are checked alike."""

from __future__ import annotations

from typing import NamedTuple

from twinarc.document import Sentence


class Row(NamedTuple):
    line: int | None
    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: str
    deprel: str
    deps: str
    misc: str

    @property
    def is_word(self) -> bool:
        return self.id.isdecimal()

    @property
    def is_range(self) -> bool:
        return "-" in self.id

    @property
    def name(self) -> str:
        kind = "word" if self.is_word else "token" if self.is_range else "empty node"
        return f"{kind} {self.id} {self.form!r:.40}"

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The head and the relation of each item of DEPS."""
        return [] if self.deps == "_" else [e.partition(":")[::2] for e in self.deps.split("|")]


def rows_of(sentence: Sentence) -> list[Row]:
    block = sentence.to_conllu().partition("\n\n")[0]
    rows = [line.split("\t", 9) for line in block.split("\n") if not line.startswith("#")]
    before = next(place for place, cells in enumerate(rows) if cells[0] == "1")
    line = sentence.words[0].line
    return [Row(line and line - before + place, *cells) for place, cells in enumerate(rows)]
