"""Opening what is pasted or dropped on the web page: text is parsed, and a treebank kept."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from twinarc.document import LANGUAGE_KEY, PREDICTED_CELLS, Document, Sentence
from twinarc.errors import InputError
from twinarc.evaluation.assessment import treebank_tasks
from twinarc.evaluation.entity_edits import claim_entities
from twinarc.formats.files import STANDARD_STREAM, OpenedFile, string_blocks
from twinarc.formats.inputs import InputKind, recognised
from twinarc.formats.markup import MARKUP_KINDS
from twinarc.formats.treebanks import read_treebank
from twinarc.model.spec import TREE
from twinarc.parser import Parser
from twinarc.server.page_schema import Entry, Opened

_SENTENCES_A_PART = 200
_TREEBANK_KINDS = ("conllu", "conllx")


def opened_parts(parser: Parser, data: bytes, name: str, kind: InputKind) -> Iterator[Opened]:
    """The sentences, a few at a time. Nothing is parsed until its part is asked for."""
    text = _decoded(data)
    entries, part = _entries(parser, text, _kind(text, name, kind)), None
    while following := list(islice(entries, _SENTENCES_A_PART)):
        part = Opened([entry for entry, _ in following], following[-1][1])
        yield part
    if not part:
        raise InputError("there are no words in it. Choose a file that has some, or type a text.")


def _decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("it is not UTF-8 text. Save its text as a .txt file in UTF-8.")
    return text


def _kind(text: str, name: str, asked: InputKind) -> InputKind:
    """A treebank is known by its name or content. Other pasted text is what the user says."""
    if asked == "conllu":
        return asked
    # Readers look a file's name up as a path, so they never get the client's.
    file = OpenedFile(f"<upload>{PurePath(name).suffix}", opened=string_blocks(text))
    try:
        _, kind = recognised(file, None)
    except InputError:
        if name:
            raise InputError("it holds data, not prose. Paste the text that you want.") from None
        return asked
    if kind in _TREEBANK_KINDS or (name and kind in MARKUP_KINDS):
        return kind
    if name and kind != "text":
        raise InputError(
            f"the page opens text and treebanks, and this is {kind}. "
            "Parse it with twinarc parse, or draw it with twinarc show."
        )
    return asked


def _entries(parser: Parser, text: str, kind: InputKind) -> Iterator[tuple[Entry, float]]:
    """Each sentence, with the share of the input that ends with it."""
    file = OpenedFile(STANDARD_STREAM, opened=string_blocks(text))
    tasks, confidence = treebank_tasks(parser), TREE in parser.tasks
    if kind not in _TREEBANK_KINDS:
        for parse in parser.stream(file, input=kind, tasks=tasks, confidence=confidence):
            entry = Entry("", segmented=kind != "tokens").with_sentence(parse)
            yield entry, (parse.tokens[-1].span or (0, 0))[1] / len(text)
        return
    sentences = list(read_treebank(file, "conllx" if kind == "conllx" else "conllu"))
    as_is = any(map(_is_annotated, sentences))
    for sentence in () if as_is else sentences:  # or the next parse would replace them
        claim_entities(sentence)
    bare = (Document([sentence]) for sentence in sentences)
    documents = parser.pipe(bare, tasks=tasks, confidence=confidence, keep=True)
    parses = (doc.sentences[0] for doc in documents)
    shown = sentences if as_is else parses
    for number, (given, sentence) in enumerate(zip(sentences, shown, strict=True), 1):
        entry = Entry("", as_is=as_is, language=given.comment(LANGUAGE_KEY))
        yield entry.with_sentence(sentence), number / len(sentences)


def _is_annotated(sentence: Sentence) -> bool:
    return any(getattr(w, cell) is not None for w in sentence.words for cell in PREDICTED_CELLS)
