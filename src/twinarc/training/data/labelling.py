"""A teacher's labels for plain text, made once and kept in shards."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec

from twinarc.document import PREDICTED_CELLS, Document, Sentence
from twinarc.entities import set_entity_spans
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile, write_text
from twinarc.formats.inputs import InputKind, file_kind
from twinarc.model.folder import ModelFolder, read_versioned
from twinarc.model.spec import FORMAT_VERSION, TOKENS
from twinarc.parser import Parser
from twinarc.training.loop import Reporter

_WORDS_PER_SHARD = 24_000
_INDEX = "index.json"
_WORD_LINE = re.compile(r"^[0-9]+\t", re.MULTILINE)


class _Index(msgspec.Struct, frozen=True):
    """Written when a whole text is labelled."""

    format_version: int
    shards: int
    words: int


@dataclass(frozen=True)
class LabelledText:
    description: str
    digest: str
    files: list[TextFile]

    @classmethod
    def given(cls, files: Sequence[TextFile], labeller: str) -> LabelledText:
        """CoNLL-U that some parser has already written."""
        digests, words = [], 0
        for file in files:
            text = "".join(file.blocks())
            if not (own := len(_WORD_LINE.findall(text))):
                raise InputError("not CoNLL-U. To label plain text, name a --teacher.", file.name)
            digests.append(_digest([text.encode()]).encode())
            words += own
        return cls(_description(words, files, labeller), _digest(digests), list(files))


@dataclass(frozen=True)
class Labeller:
    """``cutter`` finds words and sentences. ``models`` are the folders of both parsers."""

    teacher: Parser
    cutter: Parser
    models: Sequence[ModelFolder]
    folder: Path
    reporter: Reporter

    def label(self, texts: Sequence[TextFile], kind: InputKind | None) -> LabelledText:
        """A text's folder is named after its content and the models', so none goes stale."""
        if not self.teacher.spec.treebank_tasks:
            raise UsageError("the teacher predicts no tags, lemmas or trees to learn from.")
        models = _digest(path.read_bytes() for model in self.models for path in model.files())
        files: list[Path] = []
        words = 0
        for number, text in enumerate(texts):
            parts = chain([models, file_kind(text, kind)], text.blocks())
            folder = self.folder / _digest(part.encode() for part in parts)
            if not (folder / _INDEX).exists():
                self._label(text, kind, folder, number / len(texts), 1 / len(texts))
            index = read_versioned(folder / _INDEX, _Index)
            files += [_shard_file(folder, shard) for shard in range(index.shards)]
            words += index.words
        return LabelledText(
            _description(words, texts, self.teacher.spec.card.name),
            _digest(str(path.relative_to(self.folder)).encode() for path in files),
            [TextFile(path) for path in files],
        )

    def _label(
        self, text: TextFile, kind: InputKind | None, folder: Path, done: float, share: float
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        tasks, size = list(self.teacher.spec.treebank_tasks), Path(text.path).stat().st_size
        number = words = 0
        for shard in shards(map(_bare, self.cutter.stream(text, input=kind, tasks=TOKENS))):
            count = sum(len(sentence.words) for sentence in shard)
            path = _shard_file(folder, number)
            if not path.exists():
                write_text([self.teacher(Document(shard), tasks=tasks).to_conllu()], path)
                self.reporter.step("labelling", done + share * text.bytes_read / size, None, count)
            number, words = number + 1, words + count
        if not words:
            raise InputError("no text to label.", text.name)
        index = msgspec.json.encode(_Index(FORMAT_VERSION, number, words))
        write_text([index.decode()], folder / _INDEX)


def _description(words: int, texts: Sequence[TextFile], teacher: str) -> str:
    names = ", ".join(dict.fromkeys(Path(text.name).name for text in texts))
    return f"{words:,} words of {names}, model-labelled by {teacher}"


def _bare(sentence: Sentence) -> Sentence:
    """So that every label is the teacher's."""
    for word in sentence.words:
        for cell in PREDICTED_CELLS:
            setattr(word, cell, None)
    set_entity_spans(sentence.tokens, ())
    return sentence


def shards(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    shard: list[Sentence] = []
    words = 0
    for sentence in sentences:
        shard.append(sentence)
        words += len(sentence.words)
        if words >= _WORDS_PER_SHARD:
            yield shard
            shard, words = [], 0
    if shard:
        yield shard


def _shard_file(folder: Path, number: int) -> Path:
    return folder / f"{number:05}.conllu.gz"


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:20]
