"""What one call asks of a parser, and which sentences it can be asked of."""

from __future__ import annotations

import re
from typing import TypedDict

from twinarc.columns import word_count
from twinarc.document import Sentence
from twinarc.errors import InputError, OnError, UsageError
from twinarc.model.spec import TOKENS, TREE, ModelSpec
from twinarc.runtime.pipeline import Pipeline
from twinarc.tasks.base import Options
from twinarc.tasks.tree.given_heads import refuse_unsatisfiable

# Arc scores grow with the square of the length: the process takes about 600 MB at this many words.
MAX_SENTENCE_WORDS = 3000
MAX_K = 1000
_NUMBER = re.compile(r"[0-9.]+(e-[0-9]+)?")


class ParseOptions(TypedDict, total=False):
    """A parser's keyword arguments."""

    confidence: bool
    k_best: int | None
    keep: bool
    on_error: OnError


def at_least_one(name: str, value: int | None) -> int | None:
    if value is not None and (not isinstance(value, int) or value < 1):
        raise UsageError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    return value


class Request:
    """The checked tasks and options of one call."""

    def __init__(self, spec: ModelSpec, names: tuple[str, ...], asked: ParseOptions) -> None:
        if unknown := asked.keys() - ParseOptions.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        self.on_error = asked.get("on_error")
        if self.on_error is not None and not callable(self.on_error):
            raise UsageError("on_error takes a function, which is called with each InputError.")
        options = Options(
            asked.get("confidence", False), asked.get("k_best"), asked.get("keep", False)
        )
        if (at_least_one("k_best", options.k_best) or 0) > MAX_K:
            raise UsageError(f"k_best is {options.k_best:,}, over the limit of {MAX_K:,}.")
        if (options.k_best and TREE not in names) or (
            options.confidence and not spec.has_confidence(names)
        ):
            advice = "Add it to the tasks" if TREE in spec.tasks else "This model does not have it"
            raise UsageError(
                f"k-best trees need the task 'tree', and confidence that or a graph. {advice}."
            )
        self._asked = [name for name in names if name != TOKENS]
        pipeline = Pipeline(spec.tasks, self._asked)
        self.options = options
        borrows_tree = TREE in pipeline.borrowed
        self._needs_tags = spec.needs_given_tags([*names, *[TREE] * borrows_tree])
        self._keeps_heads = borrows_tree or (options.keep and TREE in names)

    def pipelines(self, spec: ModelSpec) -> list[Pipeline]:
        """What to run for the model, or for one of its treebanks, which may lack a task."""
        asked = [name for name in self._asked if name in spec.tasks]
        return [Pipeline(spec.tasks, asked)] if asked else []

    def check(self, sentence: Sentence) -> Sentence:
        refuse_too_long(sentence)
        if self._keeps_heads:
            refuse_unsatisfiable(sentence)
        self._refuse_overwriting(sentence)
        if self._needs_tags and not any(word.upos for word in sentence.words):
            message = (
                "this model's tree needs UPOS tags, and the sentence has none. Give CoNLL-U with "
                "tags, or include the task 'tags' if the model has it."
            )
            raise InputError(message, sentence.source, sentence.line)
        return sentence

    def _refuse_overwriting(self, sentence: Sentence) -> None:
        """A treebank may have its own uses for the keys that these options write."""
        keys = ["confidence"] * self.options.confidence
        keys += ["rank", "probability"] * bool(self.options.k_best)
        taken = [
            (f"# {key} = {value}", sentence.line)
            for key in keys
            if (value := sentence.comment(key)) and not _NUMBER.fullmatch(value)
        ]
        if self.options.confidence:
            taken += [
                (word.misc, word.line)
                for word in sentence.words
                if word.misc and "|Confidence=" in f"|{word.misc}" and word.confidence is None
            ]
        if taken:
            message = f"{taken[0][0]!r:.60} is your own, and would be overwritten. Rename its key."
            raise InputError(message, sentence.source, taken[0][1])


def refuse_too_long(sentence: Sentence) -> None:
    if (words := word_count(sentence)) > MAX_SENTENCE_WORDS:
        message = (
            f"a sentence of {words:,} words is over the limit of "
            f"{MAX_SENTENCE_WORDS:,}. Split it, or let --input text find the sentences."
        )
        raise InputError(message, sentence.source, sentence.line)
