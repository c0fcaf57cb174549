"""``Engine``: a loaded model, which segments and annotates one batch on its caller's thread."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from twinarc.arrays import Array, Backend
from twinarc.backends.treebanks import as_treebank
from twinarc.batch import Batch, Column
from twinarc.engine.encoder import word_vectors
from twinarc.engine.pipeline import Pipeline
from twinarc.engine.segmenter import segment
from twinarc.errors import ModelError
from twinarc.formats.text import Passage
from twinarc.model.pieces import Splitter
from twinarc.model.spec import ModelSpec
from twinarc.model.word_features import PosColumn
from twinarc.tasks.base import PLAIN, Encoded, Options
from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.tags import TagTask


class Engine:
    """A model's tasks on a backend. Several threads may share it.

    The ``supplier`` gives a graph model its POS tags and its dictionary of lemmas. It gives the
    tokens too, where the model has no segmenter or ``prefers_supplier``.
    """

    def __init__(
        self,
        spec: ModelSpec,
        splitter: Splitter | None,
        backend: Backend,
        supplier: Engine | None = None,
        *,
        prefers_supplier: bool = False,
    ) -> None:
        self.spec, self.backend, self.supplier = spec, backend, supplier
        self._splitter, self._prefers_supplier = splitter, prefers_supplier
        self._treebanks: dict[str, Engine] = {}

    def of_treebank(self, name: str) -> Engine:
        """An engine with a treebank's labels and conventions. With no such treebank, this one."""
        if name not in self.spec.treebanks:
            return self
        if name not in self._treebanks:
            spec, backend = as_treebank(self.spec, self.backend, name)
            self._treebanks[name] = Engine(
                spec,
                self._splitter,
                backend,
                self.supplier,
                prefers_supplier=self._prefers_supplier,
            )
        return self._treebanks[name]

    def segment(self, passages: Sequence[Passage]) -> tuple[Batch, list[int]]:
        """The passages' sentences, and how many each has."""
        supplier, own = self.supplier, self.spec.segmentation
        if supplier and supplier.spec.segmentation and (self._prefers_supplier or not own):
            return supplier.segment(passages)
        if not own:
            raise ModelError(
                "this model cannot cut text into words: it was trained without the task "
                "'tokens'. Give it words, with --input tokens or --input conllu."
            )
        return segment(passages, own, self.backend)

    def annotate(self, batch: Batch, tasks: Iterable[str], options: Options = PLAIN) -> Batch:
        """The batch with the predictions of those of the tasks that the model has."""
        pipeline = Pipeline(self.spec.tasks, tasks)
        if not (pipeline.asked and batch.packing.words):
            return batch
        return pipeline.annotate(self.encode(batch), self.backend, options)

    def encode(self, batch: Batch) -> Encoded:
        reader, inputs = self.spec.reader, dict[str, Array]()
        networks = reader.networks if reader else ()
        if self._splitter:
            pooler = "pooler" in networks
            inputs["vectors"] = word_vectors(batch, self._splitter, self.backend, pooler=pooler)
        if reader and "reader" in networks:
            tags = None
            if reader.pos and self.supplier:
                tags = self.supplier.tags(batch, reader.pos_column, reader.trusts_given_pos)
            inputs |= reader.features(batch, tags)
            vectors = self.backend.run("reader", inputs, batch.packing.node_offsets)["levels"]
        else:
            vectors = inputs["vectors"]
        lemmatiser = self.supplier.lemmatiser if self.supplier else None
        return Encoded(batch, vectors, self.encode, lemmatiser.mend if lemmatiser else None)

    @cached_property
    def lemmatiser(self) -> NodeLemmatiser | None:
        task = self.spec.tasks.get("lemmas")
        return NodeLemmatiser(task) if isinstance(task, LemmaTask) else None

    def tags(self, batch: Batch, column: PosColumn, trust_given: bool) -> Column:
        """Each word's tag, as a supplier gives it.

        Given tags count only where a sentence's every word has one. Some files tag just the words
        in the graph, and the gaps would give the answer away.
        """
        task, packing = self.spec.tasks.get("tags"), batch.packing
        if not isinstance(task, TagTask) or column not in task.columns:
            raise ModelError(
                f"the supplier {self.spec.card.name!r} does not predict {column.upper()}, which "
                "this model reads. Name another supplier."
            )
        untrusted = packing.any_word(~batch[column].filled() | (not trust_given))
        if not untrusted.any():
            return batch[column]
        predicted = self.annotate(batch, ["tags"])[column]
        return batch[column].replaced(untrusted[packing.owners], predicted)
