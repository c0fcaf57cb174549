"""``Parser``: any kind of input to annotated sentences, lazily and in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar, Unpack, overload

from twinarc.arrays import Backend
from twinarc.batch import Batch
from twinarc.document import Document, Sentence
from twinarc.engine.engine import Engine
from twinarc.engine.request import ParseOptions, Request, at_least_one
from twinarc.errors import UsageError, errors_in_place
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.inputs import InputKind, read_files
from twinarc.formats.records import Fields
from twinarc.graph import Graph
from twinarc.jobs.cores import available_cores
from twinarc.jobs.executors import Threads, in_order
from twinarc.jobs.items import Parseable, fresh_batches, piped_items, split_pairs, table_advice
from twinarc.jobs.model import Model
from twinarc.jobs.outputs import OutputPlan
from twinarc.jobs.running import run
from twinarc.jobs.sinks import documents, number_sentences
from twinarc.jobs.work import Job
from twinarc.model.defaults import graph_name
from twinarc.model.spec import ModelSpec
from twinarc.tasks.base import Encoded

_WORDS_INSPECTED_AT_ONCE = 6000

Context = TypeVar("Context")
Result = TypeVar("Result")
Tasks: TypeAlias = str | Iterable[str] | None


class Parser:
    """A loaded model; ``twinarc.load`` makes one. Several threads may share it."""

    def __init__(
        self,
        model: Model | Engine,
        *,
        tasks: Tasks = None,
        threads: int | None = None,
        batch_size: int | None = None,
        language: str | None = None,
    ) -> None:
        self._model = model if isinstance(model, Model) else Model(model)
        self._model.choice(language)
        self._wanted = language
        self.tasks = self.spec.task_names if tasks is None else self._task_names(tasks)
        self.threads = at_least_one("threads", threads) or available_cores()
        self.batch_size = batch_size

    @property
    def spec(self) -> ModelSpec:
        return self._model.engine.spec

    @property
    def language(self) -> str | None:
        """The code of the language that was chosen, or ``None`` if the text is to decide."""
        return self._model.choice(self._wanted).language

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the model's languages."""
        return self.spec.languages

    def in_language(self, language: str | None) -> Parser:
        """A parser of that language or treebank, or of ``auto``, which shares this one's model."""
        if language is None:
            return self
        self._model.choice(language)
        other = copy(self)
        other._wanted = language
        return other

    def __repr__(self) -> str:
        return f"<twinarc.Parser {self.spec.card.name!r}: {', '.join(self.tasks)}>"

    def __call__(
        self,
        text: Parseable,
        *,
        input: InputKind = "text",
        tasks: Tasks = None,
        language: str | None = None,
        **options: Unpack[ParseOptions],
    ) -> Document:
        """Parse a string of the ``input`` kind, lists of words, a ``Document`` or a ``Graph``.

        A ``Document`` is left as it is: the result is a copy with the predictions. The options
        are ``confidence=True``, ``k_best=K`` and ``keep=True``, as in ``twinarc parse``, and
        ``on_error``, a function that gets the error of each bad sentence, which is then left out.
        ``language`` is a code such as ``"de"``, or ``"auto"``.
        """
        job = self.in_language(language).job(tasks, options)
        parsed = run(
            job, piped_items([text], input), threads=self.threads, batch_size=self.batch_size
        )
        (document,) = documents(parsed, options.get("on_error"), indexed=False)
        return document

    @overload
    def pipe(
        self,
        texts: Iterable[Parseable],
        *,
        as_tuples: Literal[False] = False,
        input: InputKind = "text",
        tasks: Tasks = None,
        processes: int | None = None,
        language: str | None = None,
        **options: Unpack[ParseOptions],
    ) -> Iterator[Document]: ...

    @overload
    def pipe(
        self,
        texts: Iterable[tuple[Parseable, Context]],
        *,
        as_tuples: Literal[True],
        input: InputKind = "text",
        tasks: Tasks = None,
        processes: int | None = None,
        language: str | None = None,
        **options: Unpack[ParseOptions],
    ) -> Iterator[tuple[Document, Context]]: ...

    def pipe(
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        input: InputKind = "text",
        tasks: Tasks = None,
        processes: int | None = None,
        language: str | None = None,
        **options: Unpack[ParseOptions],
    ) -> Iterator[Any]:
        """Parse many inputs lazily and in order, with batches shared between them.

        With ``as_tuples``, take ``(text, context)`` and yield ``(document, context)``. A bad input
        raises an error with its ``index``, after the documents before it. With ``on_error`` it
        gives an empty document instead, so that results stay in step with inputs.
        ``processes`` gives a long input to that many worker processes, with the same results.
        """
        if isinstance(texts, str | Document | Sentence | Graph):
            raise UsageError("pipe takes several inputs. For one, call parser(text).")
        if advice := table_advice(texts):
            raise UsageError(f"pipe cannot take a {type(texts).__name__}. {advice}")
        contexts: deque[Any] = deque()
        texts = split_pairs(texts, contexts) if as_tuples else texts
        parsed = run(
            self.in_language(language).job(tasks, options),
            piped_items(texts, input),
            threads=self.threads,
            processes=at_least_one("processes", processes) or 1,
            batch_size=self.batch_size,
        )
        found = documents(parsed, options.get("on_error"), indexed=True)
        return ((document, contexts.popleft()) for document in found) if as_tuples else found

    def stream(
        self,
        *files: StrPath | TextFile,
        input: InputKind | None = None,
        tasks: Tasks = None,
        encoding: str = "utf-8",
        text_field: str = "text",
        id_field: str | None = None,
        language: str | None = None,
        **options: Unpack[ParseOptions],
    ) -> Iterator[Sentence]:
        """Parse files or folders of any size in bounded memory, as ``twinarc parse`` does.

        ``text_field`` and ``id_field`` choose among the fields of JSONL, CSV, TSV and Parquet.
        """
        opened = [f if isinstance(f, TextFile) else TextFile(f, encoding) for f in files]
        job, on_error = self.in_language(language).job(tasks, options), options.get("on_error")
        read = partial(read_files, opened, input, fields=Fields(text_field, id_field))
        items = errors_in_place(read, skips=on_error is not None)
        parsed = run(job, items, threads=self.threads, batch_size=self.batch_size)
        return (item for item in number_sentences(parsed, on_error) if isinstance(item, Sentence))

    def job(self, tasks: Tasks, options: ParseOptions, plan: OutputPlan | None = None) -> Job:
        """What a worker needs to do these tasks, and to format them by the ``plan``."""
        names = self.tasks if tasks is None else self._task_names(tasks)
        return Job(self._model, Request.of(self.spec, names, options), self._wanted, plan)

    def inspect(
        self, sentences: Iterable[Sentence], look: Callable[[ModelSpec, Encoded, Backend], Result]
    ) -> Iterator[Result]:
        """Encode sentences in batches, and yield what ``look`` makes of each, to get raw scores.

        ``look`` gets the tasks, the batch and the networks of one treebank.
        """

        def work(engine: Engine, batch: Batch) -> Result:
            return look(engine.spec, engine.encode(batch), engine.backend)

        job, choice = self.job(None, {}), self._model.choice(self._wanted)
        marked = choice.marked(fresh_batches(sentences, _WORDS_INSPECTED_AT_ONCE))
        batches = (item for item in marked if isinstance(item, Batch))
        calls = (
            partial(work, engine, batch.take(own))
            for batch in batches
            for engine, own in job.by_engine(batch).items()
        )
        with Threads(self.threads) as threads:
            yield from (result for _, result in in_order(calls, threads.submit, threads.capacity))

    def of_treebank(self, name: str) -> Parser:
        """A parser with one treebank's labels and conventions. With no such treebank, this one."""
        if name not in self.spec.treebanks:
            return self
        model = self._model.of_treebank(name)
        tasks = [task for task in self.tasks if task in model.engine.spec.task_names] or None
        return Parser(model, tasks=tasks, threads=self.threads, batch_size=self.batch_size)

    def graph_name(self, framework: str | None = None) -> str:
        """The graph task of that name or framework or, with no name, the model's only one."""
        return graph_name(self.spec, framework)

    def _task_names(self, tasks: str | Iterable[str]) -> tuple[str, ...]:
        given = tasks.split(",") if isinstance(tasks, str) else tasks
        names = [str(name).strip() for name in given]
        for name in names or [""]:
            if name not in self.spec.task_names:
                known = ", ".join(self.spec.task_names)
                raise UsageError(f"this model has no task {name!r}. Choose from: {known}.")
        return tuple(name for name in self.spec.task_names if name in names)
