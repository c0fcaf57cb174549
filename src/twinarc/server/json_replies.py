"""The replies of ``/parse``, for one text or many: sentences, rows or CoNLL-U."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from twinarc.document import Document, Sentence, opens_document, with_document_ids
from twinarc.errors import UsageError
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.json import sentence_object
from twinarc.formats.tables import unsought_notice
from twinarc.model.spec import UD
from twinarc.rows import RowKind, layout_of
from twinarc.server import schema
from twinarc.server.batching import all_notices, request_notices
from twinarc.server.models import Attribution
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views import svg

# Each row repeats its sentence, so a short text of lists can ask for a huge reply.
_MOST_BYTES_OF_ROWS = 1 << 28


@dataclass(frozen=True)
class Replies:
    """How to answer one request. ``ids`` names its ``texts``, and is ``None`` for one ``text``.

    ``drawn`` has the tasks, if drawings are asked for. ``has_own_ids`` says that the input brings
    its sentences' ids.
    """

    attribution: Attribution
    ids: Sequence[str] | None
    rows: tuple[RowKind, ...]
    drawn: tuple[str, ...] | None
    has_own_ids: bool

    def conllu(self, documents: Sequence[Document]) -> bytes:
        self._number_sentences(documents)
        for id, document in zip(self.ids or (), documents, strict=False):
            if document and not any(map(opens_document, document[0].comments)):
                document[0].comments.insert(0, DocumentStart(id).newdoc_comment())
        return "".join(document.to_conllu() for document in documents).encode()

    def json(self, documents: Sequence[Document]) -> bytes:
        # A sentence at a time: this JSON is some forty times as long as its text.
        self._number_sentences(documents)
        reply = io.BytesIO()
        model = self._model(documents[0]) if self.ids is None else self.attribution.name
        reply.write(b'{"model":%b,' % msgspec.json.encode(model))
        for kind in self.rows:
            reply.write(b'"%b":' % kind.encode())
            _write_list(self._records(kind, documents, reply), reply)
            reply.write(b",")
        if not self.rows:
            self._write_sentences(documents, reply)
        reply.write(b'"notices":%b}' % msgspec.json.encode(request_notices(documents)))
        return reply.getvalue()

    def _number_sentences(self, documents: Sequence[Document]) -> None:
        """Let the ids run on through the texts, as they do through a file's records."""
        if self.has_own_ids or len(documents) < 2:
            return
        sentences = (sentence for document in documents for sentence in document)
        for number, sentence in enumerate(sentences, 1):
            sentence.set_comment("sent_id", str(number))
            for graph in sentence.graphs.values():
                graph.id = str(number)

    def _model(self, document: Document) -> str:
        return self.attribution.for_document(document).name

    def _records(
        self, kind: RowKind, documents: Sequence[Document], reply: io.BytesIO
    ) -> Iterator[dict[str, object]]:
        layout = layout_of(kind)
        for id, document in zip(self.ids or ["1"], documents, strict=False):
            for own_id, sentence in with_document_ids(document):
                if kind == "entities" and not sentence.entities_sought:
                    sentence.notices.append(unsought_notice(sentence.text))
                for record in layout.records(sentence, own_id or id, sentence.id):
                    if reply.tell() > _MOST_BYTES_OF_ROWS:
                        raise UsageError("too many rows for one reply. Send the text in parts.")
                    yield record

    def _write_sentences(self, documents: Sequence[Document], reply: io.BytesIO) -> None:
        if self.ids is None:
            self._write_document(documents[0], reply)
            return
        reply.write(b'"documents":[')
        for place, (id, document) in enumerate(zip(self.ids, documents, strict=True)):
            own = msgspec.json.encode(id), msgspec.json.encode(self._model(document))
            reply.write(b"," if place else b"")
            reply.write(b'{"id":%b,"model":%b,' % own)
            self._write_document(document, reply)
            reply.write(b'"notices":%b}' % msgspec.json.encode(all_notices(document)))
        reply.write(b"],")

    def _write_document(self, document: Document, reply: io.BytesIO) -> None:
        reply.write(b'"sentences":')
        _write_list(map(self._sentence_object, document), reply)
        reply.write(b",")

    def _sentence_object(self, sentence: Sentence) -> dict[str, object]:
        if self.drawn is None:
            return sentence_object(sentence)
        return sentence_object(sentence) | {"drawings": list(_drawings(sentence, self.drawn))}


def _write_list(values: Iterable[object], reply: io.BytesIO) -> None:
    reply.write(b"[")
    for place, value in enumerate(values):
        reply.write(b"," if place else b"")
        reply.write(msgspec.json.encode(value))
    reply.write(b"]")


def _drawings(sentence: Sentence, tasks: tuple[str, ...]) -> Iterator[schema.Drawing]:
    if sentence.root:
        for rank, tree in enumerate(sentence.alternatives() or [sentence], 1):
            against = sentence if rank > 1 else None
            yield schema.Drawing(UD, rank, svg(tree, graph=UD, against=against))
    for name in [*([ENHANCED] if ENHANCED in tasks else []), *sentence.graphs]:
        yield schema.Drawing(name, 1, svg(sentence, graph=name))
