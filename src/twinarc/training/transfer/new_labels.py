"""Where a label that is new to a model starts from.

From nothing it would be some thirty nats behind, which a few dozen sentences never make up. So
it starts as a copy of the label that the model gives its words now, a little less likely.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import torch

from twinarc.document import Sentence
from twinarc.engine.loading import load_engine
from twinarc.evaluation.assessment import predicted_trees
from twinarc.model.folder import ModelFolder
from twinarc.model.spec import Task
from twinarc.nn.network import Network
from twinarc.parser import Parser

Donors: TypeAlias = dict[str, dict[int, int]]  # by column: each new label's number, to an old one

_BEHIND = 3.0
_ENOUGH_WORDS = 20  # for each label
_MOST_WORDS = 10_000  # for all of them, since each word costs the parse of a sentence


def find_donors(base: ModelFolder, tasks: Mapping[str, Task], gold: Sequence[Sentence]) -> Donors:
    old, new = _inventories(base.spec.tasks), _inventories(tasks)
    added = {column: set(new[column][len(old[column]) :]) for column in old.keys() & new.keys()}
    # A lemma rule may apply where its donor does not, unless that is the one that always does.
    donors: Donors = {}
    if added.pop("lemma", ()):
        donors["lemma"] = dict.fromkeys(range(len(old["lemma"]), len(new["lemma"])), 0)
    seen: Counter[tuple[str, object]] = Counter()
    sample = []
    enough = min(_ENOUGH_WORDS, 1 + _MOST_WORDS // (1 + sum(map(len, added.values()))))
    for sentence in gold:
        cells = [
            (c, getattr(w, c)) for w in sentence.words for c in added if getattr(w, c) in added[c]
        ]
        if any(seen[cell] < enough for cell in cells):
            sample.append(sentence)
            seen.update(cells)
    if not sample:
        return donors
    parser = Parser(load_engine(base), threads=1)
    if parser.spec.needs_given_tags(parser.tasks):
        sample = [sentence for sentence in sample if any(word.upos for word in sentence.words)]
    guesses: dict[tuple[str, object], Counter[object]] = defaultdict(Counter)
    for sentence, parsed in zip(sample, predicted_trees(parser, sample), strict=True):
        for word, guess in zip(sentence.words, parsed.words, strict=True):
            for column in added if guess.head != 0 else added.keys() - {"deprel"}:
                guesses[column, getattr(word, column)][getattr(guess, column) or "_"] += 1
    for (column, label), counts in guesses.items():
        usual = counts.most_common(1)[0][0]
        if label in added[column] and usual in old[column]:
            donor = old[column].index(usual)
            donors.setdefault(column, {})[new[column].index(label)] = donor
    return donors


def _inventories(tasks: Mapping[str, Task]) -> dict[str, tuple[object, ...]]:
    return {cell: own for task in tasks.values() for cell, own in task.cell_labels().items()}


@torch.no_grad()
def copy_donors(network: Network, donors: Donors) -> None:
    layers = {
        c: own for head in network.task_heads.values() for c, own in head.label_layers().items()
    }
    for column, pairs in donors.items():
        bias, new, old = layers[column][-1].get_parameter("bias"), [*pairs], [*pairs.values()]
        bias[new] = bias[old] - _BEHIND
        for layer in layers[column]:
            by_label = layer.get_parameter("weight").view(len(bias), -1)
            by_label[new] = by_label[old]
