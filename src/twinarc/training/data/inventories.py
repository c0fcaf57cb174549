"""What a model learns by counting, before any network is trained: labels and vocabularies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.graph import UCCA
from twinarc.model.spec import UD, Task
from twinarc.model.word_features import ReaderSpec
from twinarc.settings.training import Settings
from twinarc.tasks.base import inventory
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.enhanced import ENHANCED, EnhancedTask
from twinarc.tasks.graphs.ucca import UccaTask
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.task import TreeTask, learn_relations


def learn_tasks(corpora: Mapping[str, Sequence[Sentence]], settings: Settings) -> dict[str, Task]:
    tasks = _treebank_tasks(corpora[UD], settings) if UD in corpora else {}
    for name, sentences in corpora.items():
        if name != UD:
            is_ucca = sentences[0].graphs[name].framework == UCCA
            tasks[name] = (UccaTask if is_ucca else BilexicalTask).learn(name, sentences)
    return tasks


def _treebank_tasks(sentences: Sequence[Sentence], settings: Settings) -> dict[str, Task]:
    """The wanted tasks on the encoder, less those that the treebank does not annotate."""
    words = [word for sentence in sentences for word in sentence.words]
    tasks: dict[str, Task] = {}
    if "tags" in settings.tasks and (tags := TagTask.learn(words)):
        tasks["tags"] = tags
    if "lemmas" in settings.tasks and (lemmas := LemmaTask.learn(words)):
        tasks["lemmas"] = lemmas.knowing(words)
    if "tree" in settings.tasks and any(word.head for word in words):
        pos = inventory(word.upos for word in words) if settings.context.pos_width else ()
        if settings.context.pos_width and not pos:
            message = "no word has a UPOS tag to feed the parser. Set context.pos_width=0."
            raise InputError(message, sentences[0].source)
        relations = learn_relations(words)
        tasks["tree"] = TreeTask(relations, settings.tree.decoder, settings.tree.objective, pos)
    if (
        ENHANCED in settings.tasks
        and "tree" in tasks
        and (enhanced := EnhancedTask.learn(sentences))
    ):
        tasks[ENHANCED] = enhanced
    return tasks


def word_counts(corpora: Mapping[str, Sequence[Sentence]]) -> Counter[str]:
    return Counter(lookup_form(w.form) for each in corpora.values() for s in each for w in s.words)


def reader_spec(
    settings: Settings, words: Sequence[str], pos: Sequence[str | None], *, trusts_given_pos: bool
) -> ReaderSpec | None:
    reader = settings.reader
    reads_words = bool(reader.word_width or reader.vectors)
    stages = {
        "pooler": reader.piece_lstm_width and settings.encoder.name,
        "reader": reads_words or reader.pos_width or reader.lstm_layers,
    }
    networks = tuple(name for name, present in stages.items() if present)
    if not networks:
        return None
    known = tuple(words) if reads_words else ()
    return ReaderSpec(
        networks, reads_words, known, inventory(pos), reader.pos_column, trusts_given_pos
    )
