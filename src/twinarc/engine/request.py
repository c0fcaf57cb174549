"""What one call asks of a parser, and which sentences it can be asked of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict

from twinarc.batch import Batch, Header
from twinarc.document import Sentence
from twinarc.engine.pipeline import Pipeline
from twinarc.errors import InputError, OnError, UsageError
from twinarc.model.spec import TOKENS, TREE, ModelSpec
from twinarc.tasks.base import Options
from twinarc.tasks.stale import OWN_NUMBER
from twinarc.tasks.tree.given_heads import refuse_unsatisfiable

# Arc scores grow with the square of the length: the process takes about 600 MB at this many words.
MAX_SENTENCE_WORDS = 3000
MAX_K = 1000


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


@dataclass(frozen=True)
class Request:
    """The checked tasks and options of one call, and what they demand of a sentence."""

    tasks: tuple[str, ...]
    options: Options
    needs_tags: bool
    keeps_heads: bool

    @classmethod
    def of(cls, spec: ModelSpec, names: tuple[str, ...], asked: ParseOptions) -> Request:
        if unknown := asked.keys() - ParseOptions.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        if asked.get("on_error") is not None and not callable(asked["on_error"]):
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
        tasks = tuple(name for name in names if name != TOKENS)
        borrowed = Pipeline(spec.tasks, tasks).borrowed & {TREE}
        keeps_heads = bool(borrowed) or (options.keep and TREE in names)
        return cls(tasks, options, spec.needs_given_tags([*names, *borrowed]), keeps_heads)

    def problems(self, batch: Batch) -> dict[int, InputError]:
        """Why some sentences cannot be parsed, by their places."""
        sizes = batch.packing.sizes
        found = {
            index: too_long(int(sizes[index]), batch.headers[index])
            for index in (sizes > MAX_SENTENCE_WORDS).nonzero()[0].tolist()
        }
        has_arcs = self.keeps_heads and (batch.has("head") or batch.has("deprel"))
        if has_arcs or self.needs_tags or self.options.confidence or self.options.k_best:
            for index, sentence in enumerate(batch.sentences()):
                try:
                    self._check(sentence)
                except InputError as error:
                    found.setdefault(index, error)
        return found

    def _check(self, sentence: Sentence) -> None:
        if self.keeps_heads:
            refuse_unsatisfiable(sentence)
        self._refuse_overwriting(sentence)
        if self.needs_tags and not any(word.upos for word in sentence.words):
            message = (
                "this model's tree needs UPOS tags, and the sentence has none. Give CoNLL-U with "
                "tags, or include the task 'tags' if the model has it."
            )
            raise InputError(message, sentence.source, sentence.line)

    def _refuse_overwriting(self, sentence: Sentence) -> None:
        """A treebank may have its own uses for the keys that these options write."""
        keys = ["confidence"] if self.options.confidence else []
        if self.options.k_best:
            keys += ["rank", "probability"]
        taken = [
            (f"# {key} = {value}", sentence.line)
            for key in keys
            if (value := sentence.comment(key)) and not OWN_NUMBER.fullmatch(value)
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


def too_long(words: int, sentence: Header | Sentence) -> InputError:
    message = (
        f"a sentence of {words:,} words is over the limit of "
        f"{MAX_SENTENCE_WORDS:,}. Split it, or let --input text find the sentences."
    )
    return InputError(message, sentence.source, sentence.line)
