"""What a model learns by counting, before any network is trained: labels and vocabularies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from twinarc.document import Sentence
from twinarc.model.spec import Task
from twinarc.model.word_features import ReaderSpec
from twinarc.settings.training import Settings
from twinarc.tasks.base import TaskData, inventory
from twinarc.tasks.entities import ENTITIES, EntityTask
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.table import GRAPH_TASKS, TREEBANK_TASKS
from twinarc.training.data.training_data import TrainingData


def learn_tasks(data: TrainingData) -> dict[str, Task]:
    """The wanted tasks that the data annotates, and one for each graph."""
    return with_shared_tasks(learn_treebank_tasks(data), data)


def learn_treebank_tasks(data: TrainingData) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    settings = data.settings
    for name, kind in TREEBANK_TASKS.items() if data.treebanks else ():
        own = TaskData(
            name,
            data.treebank_sentences,
            tasks,
            decoder=settings.tree.decoder,
            objective=settings.tree.objective,
            reads_pos=settings.context.pos_width > 0,
            lexicon=settings.lemmas.lexicon,
            known_words=settings.card.language if settings.lemmas.simplemma else "",
        )
        if name in settings.tasks and (task := kind.learn(own)):
            tasks[name] = task
    return tasks


def with_shared_tasks(treebank_tasks: Mapping[str, Task], data: TrainingData) -> dict[str, Task]:
    """With those that are the same for every treebank: the entities and the graphs."""
    tasks = dict(treebank_tasks)
    corpora = [data.sentences[name] for name in (*data.treebanks, *data.entity_corpora)]
    marked = TaskData(ENTITIES, [sentence for own in corpora for sentence in own], tasks)
    if ENTITIES in data.settings.tasks and (entities := EntityTask.learn(marked)):
        tasks[ENTITIES] = entities
    for name in data.graph_corpora:
        own = TaskData(name, data.sentences[name], tasks)
        tasks[name] = GRAPH_TASKS[own.sentences[0].graphs[name].kind.task].learn(own)
    return tasks


def with_corpora(name: str, task: Task, data: TrainingData) -> Task:
    """The task, belonging to the treebanks that annotate it, or to its own graphs."""

    def annotates(treebank: str) -> bool:
        words = (word for sentence in data.sentences[treebank] for word in sentence.words)
        return any(getattr(word, cell) for word in words for cell in task.cells)

    if isinstance(task, EntityTask):  # its targets tell the sentences that teach it
        return replace(task, corpora=(*data.treebanks, *data.entity_corpora))
    if data.adds_only_entities:
        return task
    treebanks = [*filter(annotates, data.treebanks)] or data.treebanks
    return replace(task, corpora=tuple(treebanks if name in TREEBANK_TASKS else [name]))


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
