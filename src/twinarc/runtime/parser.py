"""``Parser``: any kind of input to annotated sentences, lazily and in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from itertools import chain
from typing import Any, Literal, TypeAlias, TypeVar, Unpack, overload

from twinarc.arrays import Backend
from twinarc.columns import with_objects
from twinarc.document import Document, Sentence
from twinarc.errors import ModelError, UsageError
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.inputs import DocumentStart, InputKind, Item, read_files
from twinarc.formats.records import Fields
from twinarc.formats.text import Passage
from twinarc.graph import LICENSED_FRAMEWORKS, Graph
from twinarc.model.defaults import SEMANTIC_MODEL
from twinarc.model.pieces import Splitter
from twinarc.model.spec import ModelSpec
from twinarc.runtime.annotator import Annotator, chunks
from twinarc.runtime.language_choice import LanguageChoice
from twinarc.runtime.parallel import parse_in_processes
from twinarc.runtime.request import MAX_K, MAX_SENTENCE_WORDS, ParseOptions, Request, at_least_one
from twinarc.runtime.segmenter import Segmenter, TreebankSegmenters
from twinarc.runtime.streams import (
    Parseable,
    Parsed,
    Unparsed,
    acceptable,
    documents,
    numbered,
    piped_items,
    split_pairs,
    table_advice,
    until_failure,
)
from twinarc.runtime.supplier import Supplier
from twinarc.runtime.threads import available_cores, ordered_map
from twinarc.runtime.treebank_backend import as_treebank
from twinarc.tasks.base import Encoded
from twinarc.tasks.batching import DEFAULT_BATCH_SIZE

__all__ = ["MAX_K", "MAX_SENTENCE_WORDS", "Parser", "Tasks"]

Context = TypeVar("Context")
Result = TypeVar("Result")
Tasks: TypeAlias = str | Iterable[str] | None


class Parser:
    """A loaded model; ``twinarc.load`` makes one. Several threads may share it."""

    def __init__(
        self,
        spec: ModelSpec,
        splitter: Splitter | None,
        backend: Backend,
        *,
        supplier: Supplier | None = None,
        tasks: Tasks = None,
        threads: int | None = None,
        batch_size: int | None = None,
        language: str | None = None,
    ) -> None:
        self.spec = spec
        self._choice = LanguageChoice(spec, language)
        self.tasks = spec.task_names if tasks is None else self._checked(tasks)
        self.threads = at_least_one("threads", threads) or available_cores()
        self.batch_size = at_least_one("batch_size", batch_size) or DEFAULT_BATCH_SIZE
        self._splitter, self._supplier = splitter, supplier
        self._treebanks: dict[str, Parser] = {}
        tagger = None
        if supplier and spec.reader:
            column, trust_given = spec.reader.pos_column, spec.reader.trusts_given_pos
            tagger = partial(supplier.tags, column=column, trust_given=trust_given)
        lemmatiser = supplier.lemmatiser() if supplier else None
        self._annotator = Annotator(splitter, backend, spec.reader, tagger, lemmatiser)
        self._segmenter = supplier.segmenter if supplier else None
        if spec.segmentation and not (supplier and supplier.segmenter and supplier.named_by_user):
            self._segmenter = Segmenter(spec.segmentation, backend)

    @property
    def language(self) -> str | None:
        """The code of the language that was chosen, or ``None`` if the text is to decide."""
        return self._choice.language

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the model's languages."""
        return self.spec.languages

    def in_language(self, language: str | None) -> Parser:
        """A parser of that language or treebank, or of ``auto``, which shares this one's model."""
        if language is None:
            return self
        other = copy(self)
        other._choice = LanguageChoice(self.spec, language)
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
        request, parser = self._request(tasks, options), self.in_language(language)
        (document,) = parser._documents([text], input, request, indexed=False)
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
        if isinstance(texts, str | Document | Graph):
            raise UsageError("pipe takes several inputs. For one, call parser(text).")
        if advice := table_advice(texts):
            raise UsageError(f"pipe cannot take a {type(texts).__name__}. {advice}")
        contexts: deque[Any] = deque()
        texts = split_pairs(texts, contexts) if as_tuples else texts
        names = self.tasks if tasks is None else self._checked(tasks)
        request, parser = self._request(names, options), self.in_language(language)
        if processes is None or at_least_one("processes", processes) == 1:
            found = parser._documents(texts, input, request, indexed=True)
        else:
            items = piped_items(texts, input, request.on_error, indexed=True)
            found = documents(parse_in_processes(parser, items, names, options, processes))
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
        items = read_files(opened, input, options.get("on_error"), Fields(text_field, id_field))
        parsed = self.in_language(language).parse_items(items, tasks=tasks, **options)
        return (item for item in parsed if isinstance(item, Sentence))

    def parse_items(
        self,
        items: Iterable[Item],
        *,
        tasks: Tasks = None,
        numbers: Iterator[str] | None = None,
        **options: Unpack[ParseOptions],
    ) -> Iterator[DocumentStart | Sentence]:
        """Parse what the readers of ``formats.inputs`` give, keeping the documents' starts.

        ``numbers`` replaces 1, 2, 3 and so on as the sentences' ids.
        """
        return with_objects(self._in_columns(items, tasks, options, numbers))

    def _in_columns(
        self,
        items: Iterable[Item],
        tasks: Tasks,
        options: ParseOptions,
        numbers: Iterator[str] | None = None,
    ) -> Iterator[DocumentStart | Sentence]:
        """``parse_items`` for a writer, which may never need the objects of words."""
        return numbered(self._parsed(items, self._request(tasks, options), indexed=False), numbers)

    def _documents(
        self, texts: Iterable[Any], kind: InputKind, request: Request, *, indexed: bool
    ) -> Iterator[Document]:
        items = piped_items(texts, kind, request.on_error, indexed=indexed)
        return documents(self._parsed(items, request, indexed=indexed))

    def inspect(
        self, sentences: Iterable[Sentence], look: Callable[[ModelSpec, Encoded, Backend], Result]
    ) -> Iterator[Result]:
        """Encode sentences in chunks, and yield what ``look`` makes of each, to get raw scores.

        ``look`` gets the tasks, the chunk and the networks of one treebank. In a model of several,
        the chunks hold copies of the sentences, and come treebank by treebank.
        """

        def work(chunk: list[Sentence]) -> Result:
            annotator = self._annotator
            return look(self.spec, annotator.encode(chunk, self.batch_size), annotator.backend)

        if not self.spec.treebanks:
            return ordered_map(work, chunks(sentences, self.threads), self.threads)
        marked = self._with_languages(sentence.copy() for sentence in sentences)
        owned = self._by_treebank(each for each in marked if isinstance(each, Sentence))
        return chain.from_iterable(parser.inspect(own, look) for parser, own in owned.items())

    def _by_treebank(self, sentences: Iterable[Sentence]) -> dict[Parser, list[Sentence]]:
        """Sentences that have their languages, under the parser of each one's treebank."""
        found: dict[Parser, list[Sentence]] = {}
        for sentence in sentences:
            found.setdefault(self._parser_of(sentence), []).append(sentence)
        return found

    def _parser_of(self, item: Passage | Sentence) -> Parser:
        return self.of_treebank(self._choice.treebank(item))

    def of_treebank(self, name: str) -> Parser:
        """A parser with one treebank's labels and conventions. With no such treebank, this one."""
        if name not in self.spec.treebanks:
            return self
        if name not in self._treebanks:
            spec, backend = as_treebank(self.spec, self._annotator.backend, name)
            self._treebanks[name] = Parser(
                spec,
                self._splitter,
                backend,
                supplier=self._supplier,
                tasks=[task for task in self.tasks if task in spec.task_names] or None,
                threads=self.threads,
                batch_size=self.batch_size,
            )
        return self._treebanks[name]

    def graph_name(self, framework: str | None = None) -> str:
        """The graph task of that name or framework or, with no name, the model's only one."""
        graphs = self.spec.graph_tasks
        wanted = framework and framework.lower()
        if wanted and wanted in graphs:
            return wanted
        fitting = [name for name, task in graphs.items() if wanted in (None, task.framework)]
        if len(fitting) == 1:
            return fitting[0]
        if not fitting and wanted in LICENSED_FRAMEWORKS:
            raise UsageError(
                f"this model has no graph {framework!r}, and no bundled one does: the only "
                f"training data for {wanted.upper()} is licensed by the LDC. With that data, run "
                f"`twinarc train --preset graph-small --train train.{wanted}.sdp --dev "
                f"dev.{wanted}.sdp --out runs/{wanted}`, and name that model."
            )
        if not graphs:
            raise UsageError(
                "this model predicts no semantic graph. Name one that does: "
                f"{SEMANTIC_MODEL} has the frameworks dm and ucca."
            )
        problem = "has several graphs" if fitting else f"has no graph {framework!r}"
        raise UsageError(f"this model {problem}. Choose with --framework: {', '.join(graphs)}.")

    def _checked(self, tasks: str | Iterable[str]) -> tuple[str, ...]:
        given = tasks.split(",") if isinstance(tasks, str) else tasks
        names = [str(name).strip() for name in given]
        for name in names or [""]:
            if name not in self.spec.task_names:
                known = ", ".join(self.spec.task_names)
                raise UsageError(f"this model has no task {name!r}. Choose from: {known}.")
        return tuple(name for name in self.spec.task_names if name in names)

    def _request(self, tasks: Tasks, options: ParseOptions) -> Request:
        names = self.tasks if tasks is None else self._checked(tasks)
        return Request(self.spec, names, options)

    def _with_languages(self, items: Iterable[Unparsed]) -> Iterable[Unparsed]:
        """A choice depends on the text around it, so it is made before that is cut into shards."""
        return self._choice.marked(until_failure(items))

    def _segmented(self, items: Iterable[Unparsed]) -> Iterator[Parsed]:
        if shared := self._segmenter:
            apart = TreebankSegmenters(lambda each: self._parser_of(each)._segmenter or shared)
            yield from (apart if self.spec.treebanks else shared).sentences(items)
            return
        for item in items:
            if isinstance(item, Passage):
                raise ModelError(
                    "this model cannot cut text into words: it was trained without the task "
                    "'tokens'. Give it words, with --input tokens or --input conllu."
                )
            yield item

    def _parsed(
        self, items: Iterable[Unparsed], request: Request, *, indexed: bool
    ) -> Iterator[Parsed]:
        def annotate(chunk: list[Parsed]) -> list[Parsed]:
            found = [item for item in chunk if isinstance(item, Sentence)]
            for sentence in found:
                sentence.model_language = sentence.model_language or self._choice.assumed
            for parser, own in self._by_treebank(found).items():
                pipelines = request.pipelines(parser.spec)
                parser._annotator.annotate(own, pipelines, self.batch_size, request.options)
            return chunk

        segmented = self._segmented(self._with_languages(items))
        checked = acceptable(segmented, request, indexed=indexed)
        jobs = chunks(checked, self.threads, self.batch_size)
        for chunk in ordered_map(annotate, jobs, self.threads):
            yield from chunk
