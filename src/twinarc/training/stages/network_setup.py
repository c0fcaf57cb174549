"""What a run's network learns from, and how it is judged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from twinarc.arrays import Ints
from twinarc.backends.dense import GPU_BATCH_SIZE
from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.engine.engine import Engine
from twinarc.errors import UsageError
from twinarc.evaluation.assessment import assess, assess_entities, assess_graphs
from twinarc.model.spec import UD
from twinarc.model.treebanks import label_rows
from twinarc.nn.parts import TorchBackend
from twinarc.parser import Parser
from twinarc.tasks.entities import ENTITIES
from twinarc.training.data.batches import Example, Examples, examples_of
from twinarc.training.data.corpus import Corpus
from twinarc.training.data.entity_corpora import treebank_for
from twinarc.training.data.training_data import TrainingData
from twinarc.training.hardware.machine import chosen_device
from twinarc.training.run.folder import Run
from twinarc.training.stages.network import NetworkStage
from twinarc.training.transfer.rehearsal import rehearsed_tasks, with_own_labels


def network_stage(run: Run, training_data: TrainingData) -> NetworkStage:
    network, splitter, reader = run.new_network(), run.splitter(), run.record.reader
    spec, training = run.model_spec(network.parts()), training_data.settings.training
    is_on_gpu = chosen_device(training_data.settings.machine).type != "cpu"
    batch_size = GPU_BATCH_SIZE if is_on_gpu else None
    backend = TorchBackend(network.parts(), batch_size)
    engine = Engine(spec, splitter, backend, training_data.supplier)
    parser = Parser(engine, threads=1, batch_size=batch_size)
    treebanks = {name: name for name in training_data.data}  # whose conventions each one follows
    for name in training_data.entity_corpora if spec.treebanks else ():
        sentences = training_data.sentences[name]
        treebanks[name] = treebank_for(spec, training_data.language(name), sentences)
    parsers = {name: parser.of_treebank(treebank) for name, treebank in treebanks.items()}
    tasks = {name: own.spec.corpus_tasks(name) for name, own in parsers.items()}
    base, rehearsed = run.base(), rehearsed_tasks(training_data, spec.tasks)
    for name in training_data.entity_corpora:
        own = parsers[name].spec.tasks
        tasks[name] = {task: own[task] for task in (*rehearsed, ENTITIES) if task in own}
    names = [name for name in training_data.data if tasks[name]]
    devs = [training_data.data[name].dev.sample(training.dev_share) for name in names]

    def prepared(name: str, sentences: Sequence[Sentence], *, gold: bool) -> Iterator[Example]:
        features: list[dict[str, Ints]] = [{} for _ in sentences]
        if reader is not None and sentences:
            batch = Batch.of(sentences)
            tags = training_data.tags.get(name) if gold else training_data.supplied_tags(sentences)
            for key, nodes in reader.features(batch, tags).items():
                parts = np.split(nodes, batch.packing.node_offsets[1:-1])
                for own, part in zip(features, parts, strict=True):
                    own[key] = part
        found = examples_of(sentences, features, splitter, tasks[name])
        return (example for example in found if len(example.forms) >= training.fewest_words)

    def corpus(name: str) -> Examples:
        sentences = training_data.sentences[name]
        if base and (untaught := [task for task in rehearsed if task in tasks[name]]):
            sentences = with_own_labels(base, treebanks[name], sentences, untaught)
        examples = list(prepared(name, sentences, gold=True))
        if not examples:
            raise UsageError(f"no sentence of {name} has training.fewest_words words.")
        if name not in training_data.graph_corpora and (copies := training_data.augmented(name)):
            examples += prepared(name, copies, gold=False)
        if training_data.labelled and [name] == training_data.treebanks[:1]:
            examples *= training.gold_repeats
            examples += training_data.taught(partial(prepared, name, gold=False))
        if not spec.treebanks:
            return Examples(examples, splitter, tasks[name])
        # Graphs are parsed along with a treebank's tasks, by default the first one's.
        number = spec.treebanks.get(treebanks[name], next(iter(spec.treebanks.values()))).number
        return Examples(
            examples, splitter, tasks[name], number, label_rows(tasks[name], spec.tasks)
        )

    def dev_scores() -> dict[str, float]:
        return {
            key: score for dev in devs for key, score in _scores(parsers[dev.name], dev).items()
        }

    return NetworkStage(
        network, {name: corpus(name) for name in names}, dev_scores, training_data.settings
    )


def _scores(parser: Parser, dev: Corpus) -> dict[str, float]:
    """Dev scores, each named after its corpus, as in ``dm LF``, unless that is ``ud``."""
    prefix = "" if dev.name == UD else f"{dev.name} "
    if dev.graphs:
        scores = assess_graphs(parser, dev.name, dev.graphs, mrp=False)
    elif dev.marks_only_entities and ENTITIES in parser.tasks:
        scores = assess_entities(parser, dev.sentences, raw=False)
    else:
        scores = assess(parser, dev.sentences, raw=False)
    return {prefix + name: scores[name].f1 for name in dev.metrics(parser.spec) if name in scores}
