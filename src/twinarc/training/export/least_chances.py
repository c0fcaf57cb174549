"""Choosing on dev how unlikely the edges of a graph over words may be."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import msgspec

from twinarc.evaluation.assessment import predicted_graphs
from twinarc.formats.graph_words import graph_sentence, tokens_of
from twinarc.graph import Graph
from twinarc.parser import Parser
from twinarc.scoring import evaluate_graphs
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.joining import LeastChances

_MOST_GRAPHS = 2000  # all their scores stay in memory
_JOINING = (0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.4)
_EXTRA = (0.0, 0.4, 0.5, 0.6, 0.7)


def with_least_chances(parser: Parser, task: BilexicalTask, dev: Sequence[Graph]) -> BilexicalTask:
    """The parser's task, set to join as many parts as it can at no cost in LF on dev."""
    sample = dev[:: 1 + len(dev) // _MOST_GRAPHS]
    gold = [replace(graph, id=str(number)) for number, graph in enumerate(sample)]
    sentences = (graph_sentence(g, tokens_of(g)) for g in predicted_graphs(parser, task.name, gold))
    batches = list(
        parser.inspect(sentences, lambda _, own, backend: (task.scores(own, backend), own.batch))
    )

    def labelled_f1(least: LeastChances) -> float:
        trial = msgspec.structs.replace(task, least_chances=least)
        decoded = (trial.decode(scores, batch) for scores, batch in batches)
        found = [header.graphs[task.name] for batch in decoded for header in batch.headers]
        return evaluate_graphs(gold, found, mrp=False)["LF"].f1

    return msgspec.structs.replace(task, least_chances=choose_least_chances(cache(labelled_f1)))


def choose_least_chances(score: Callable[[LeastChances], float]) -> LeastChances:
    """The best ``extra``, and then the lowest ``joining`` that scores as well as no joining."""
    extra = max(_EXTRA, key=lambda extra: score(LeastChances(_JOINING[0], extra)))
    plain = LeastChances()
    trials = (LeastChances(joining, extra) for joining in _JOINING)
    return next((trial for trial in trials if score(trial) >= score(plain)), plain)
