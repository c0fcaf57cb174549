"""What a run takes over from the model that it starts from: settings, labels and vocabulary."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from twinarc.errors import UsageError
from twinarc.model.folder import ModelFolder
from twinarc.model.spec import ModelSpec, Task
from twinarc.settings.training import Settings, flattened, stored_settings, updated
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.tasks.table import TREEBANK_TASKS, framework_of
from twinarc.training.data.training_data import TrainingData

# A few hundred sentences need short, gentle training, in small batches.
_DEFAULTS: dict[str, Any] = {
    "training.reshape": False,
    "training.epochs": 8,
    "training.max_steps": 0,
    "training.patience": 0,
    "training.share": 1.0,
    "training.dev_share": 1.0,
    "training.epoch_share": 1.0,
    "training.favoured": (),
    "training.batch_pieces": 400,
    "training.batch_sentences": 0,
    "training.fewest_batches": 8,
    "training.encoder_rate": 5e-5,
    "training.rate": 1e-3,
    "training.warmup_steps": 20,
    "encoder.frozen": None,
    "encoder.pieces_kept": 0,  # the model may know more languages than the new data has
    "entities.rate": 0,
    "lemmas.lexicon": "",  # its words are in the model already
    "segmenter.epochs": 4,
    "segmenter.rate": 1e-3,
    "segmenter.patterns": "",
    "segmenter.word_list": "",
    "segmenter.sentences": "",
}
_FREE_SECTIONS = ("seed", "tasks", "supplier", "training.", "augmentation.", "machine.", "card.")
_FREE_ENDINGS = (
    *("dropout", "_weight", ".epochs", ".rate", ".batch_characters", ".text_ratio"),
    *(".patterns", ".pattern_ratio", ".substitution", ".pieces_kept", ".unmarked_cost"),
    *(".freeze_embeddings", ".frozen_layers", ".decoder", ".objective", ".lexicon"),
    *(".edge_loss", ".by_feature", ".pieces_restored", ".word_list", ".sentences"),
    *(".sentence_ratio", ".simplemma", ".frozen"),
)
_RESHAPED = (
    *("encoder.layers", "encoder.heads", "encoder.feed_forward", "encoder.activation"),
    *("encoder.mixed_layers", "encoder.pieces_per_word"),
    *("tree.", "lemmas.", "entities.", "graph.edge_width", "graph.label_width", "segmenter."),
)


def inherited_settings(base: ModelFolder) -> Settings:
    """The model's own, with a fine-tuning schedule. Its licence and credits carry over."""
    card, own = base.spec.card, stored_settings(base)
    tasks = [name for name in own.tasks if name in base.spec.task_names] or own.tasks
    changes = {
        **_DEFAULTS,
        "training.encoder_rate": min(own.training.encoder_rate, _DEFAULTS["training.encoder_rate"]),
        "training.rate": min(own.training.rate, _DEFAULTS["training.rate"]),
        "tasks": list(dict.fromkeys([*tasks, ENTITIES])),  # learned only from data that marks them
        "supplier": str(base.supplier() or own.supplier),
        "card": {"language": "", "licence": card.licence, "credits": card.credits},
    }
    return updated(own, changes)


def _shape_changes(base: ModelFolder, settings: Settings) -> dict[str, tuple[Any, Any]]:
    """The old and new value of each setting that shapes weights of the model's."""
    before = flattened(stored_settings(base))
    has_graphs = base.spec.graph_tasks or ENHANCED in base.spec.tasks
    unused = [] if has_graphs else ["graph.edge_width", "graph.label_width"]
    if ENTITIES not in base.spec.tasks:
        unused.append("entities.width")
    return {
        key: (before[key], value)
        for key, value in flattened(settings).items()
        if value != before[key]
        and not (key.startswith(_FREE_SECTIONS) or key.endswith(_FREE_ENDINGS) or key in unused)
    }


def check_shape(base: ModelFolder, settings: Settings) -> None:
    for key, (old, new) in _shape_changes(base, settings).items():
        reshaped = key.startswith(_RESHAPED)
        if not (reshaped and settings.training.reshape):
            unless = " without training.reshape" if reshaped else ""
            raise UsageError(
                f"{base.spec.card.name} has {key}={old!r}, which shapes its weights, so "
                f"--init cannot change it to {new!r}{unless}."
            )


def keeps_segmenter(base: ModelFolder, settings: Settings) -> bool:
    return not any(key.startswith("segmenter.") for key in _shape_changes(base, settings))


def extended_tasks(
    base: ModelSpec, learned: Mapping[str, Task], data: TrainingData
) -> dict[str, Task]:
    """The model's tasks, with the new labels.

    A graph that is not trained on is left out, unless the run only adds entities to the model.
    """
    wanted = [*(data.settings.tasks if data.treebanks else ()), *learned]
    if data.adds_only_entities:
        wanted += base.tasks
    tasks: dict[str, Any] = {name: task for name, task in base.tasks.items() if name in wanted}
    for name, task in learned.items():
        if framework_of(tasks.get(name, task)) != framework_of(task):
            raise UsageError(f"the model's {name} is another framework. Write NAME=FILE.")
        tasks[name] = tasks[name].extended(task) if name in tasks else task
    return {name: tasks[name] for name in (*TREEBANK_TASKS, *tasks) if name in tasks}
