"""Another model that gives a graph model tokens, POS tags and a dictionary of lemmas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from twinarc.document import Sentence
from twinarc.errors import ModelError
from twinarc.model.spec import ModelSpec
from twinarc.model.word_features import PosColumn
from twinarc.runtime.annotator import Annotator, chunks
from twinarc.runtime.segmenter import Segmenter
from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.tags import TagTask


@dataclass(frozen=True)
class Supplier:
    spec: ModelSpec
    annotator: Annotator
    segmenter: Segmenter | None
    named_by_user: bool = False  # then its tokens win over the model's own

    def lemmatiser(self) -> NodeLemmatiser | None:
        task = self.spec.tasks.get("lemmas")
        return NodeLemmatiser(task) if isinstance(task, LemmaTask) else None

    def tags(
        self, sentences: Sequence[Sentence], column: PosColumn, *, trust_given: bool
    ) -> list[list[str | None]]:
        """Each word's tag, with the sentences left as they are.

        Given tags count only where every word has one. Some files tag just the words in the
        graph, and the gaps would give the answer away.
        """
        task = self.spec.tasks.get("tags")
        if not isinstance(task, TagTask) or column not in task.columns:
            raise ModelError(
                f"the supplier {self.spec.card.name!r} does not predict {column.upper()}, which "
                "this model reads. Name another supplier."
            )
        tagged = [s if trust_given and _is_tagged(s, column) else s.copy() for s in sentences]
        copies = (copy for copy, given in zip(tagged, sentences, strict=True) if copy is not given)
        for chunk in chunks(copies):
            self.annotator.annotate(chunk, [task])
        return [[getattr(word, column) for word in sentence.words] for sentence in tagged]


def _is_tagged(sentence: Sentence, column: PosColumn) -> bool:
    return all(getattr(word, column) for word in sentence.words)
