"""Reading a treebank for training, and learning each task's labels from it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import StrPath, TextFile
from twinarc.runtime.spec import Task
from twinarc.tasks.base import inventory
from twinarc.tasks.lemmas import LemmaTask
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree import ROOT, TreeTask, relation
from twinarc.training.settings import Settings


@dataclass(frozen=True)
class Treebank:
    name: str
    sentences: list[Sentence]
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: StrPath, encoding: str = "utf-8") -> Treebank:
        file = TextFile(path, encoding)
        sentences = list(read_conllu(file.lines(), file.name))
        if not sentences:
            raise InputError("no sentences. Give a CoNLL-U treebank.", file.name)
        for sentence in sentences:
            _refuse_cycles(sentence)
        return cls(file.name, sentences, encoding)

    @property
    def words(self) -> int:
        return sum(len(sentence.words) for sentence in self.sentences)

    def digest(self) -> str:
        """Equal for equal annotation, however the file was saved."""
        text = "".join(sentence.to_conllu() for sentence in self.sentences)
        return hashlib.sha256(text.encode()).hexdigest()


def _refuse_cycles(sentence: Sentence) -> None:
    for word in sentence.words:
        ancestor = word.parent
        for _ in sentence.words:
            if ancestor is None:
                break
            if ancestor is word:
                message = f"word {word.id} is its own ancestor. Correct its HEAD, {word.head}."
                raise InputError(message, sentence.source, word.line)
            ancestor = ancestor.parent


def learn_tasks(sentences: Sequence[Sentence], settings: Settings) -> dict[str, Task]:
    """The wanted tasks on the encoder, less those that the treebank does not annotate."""
    words = [word for sentence in sentences for word in sentence.words]
    tasks: dict[str, Task] = {}
    if "tags" in settings.tasks and (tags := TagTask.learn(words)):
        tasks["tags"] = tags
    if "lemmas" in settings.tasks and (lemmas := LemmaTask.learn(words)):
        tasks["lemmas"] = lemmas
    if "tree" in settings.tasks and any(word.head for word in words):
        relations = [label for label in inventory(map(relation, words)) if label != ROOT]
        pos = inventory(word.upos for word in words) if settings.context.pos_width else ()
        if settings.context.pos_width and not pos:
            message = "no word has a UPOS tag to feed the parser. Set context.pos_width=0."
            raise InputError(message, sentences[0].source)
        tasks["tree"] = TreeTask(
            (ROOT, *(relations or ["dep"])), settings.tree.decoder, settings.tree.objective, pos
        )
    return tasks
