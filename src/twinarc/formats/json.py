"""JSON output: one object, written as a stream with a sentence on each line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from twinarc.document import LANGUAGE_KEY, Sentence
from twinarc.entities import entity_spans
from twinarc.formats.mrp import graph_object

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# Some readers end a line at the first three, and UTF-8 cannot hold a lone surrogate.
_ESCAPED_IN_JSONL = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_WORD_KEYS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def write_json(sentences: Iterable[Sentence]) -> Iterator[str]:
    return join_json(format_value(sentence_object(sentence)) for sentence in sentences)


def format_value(value: object) -> str:
    return _ENCODER.encode(value)


def one_line(text: str) -> str:
    """JSON that every reader of JSONL takes for one line."""
    return _ESCAPED_IN_JSONL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def format_members(value: Mapping[str, object]) -> dict[str, str]:
    """An object's members as JSON, so that one can be replaced without reading the others."""
    return {name: format_value(member) for name, member in value.items()}


def join_members(members: Mapping[str, str]) -> str:
    listed = ", ".join(f"{format_value(name)}: {member}" for name, member in members.items())
    return f"{{{listed}}}"


def join_json(objects: Iterable[str]) -> Iterator[str]:
    """The whole object, from the JSON of each sentence."""
    opening = separator = '{"sentences": [\n'
    for text in objects:
        yield separator + text
        separator = ",\n"
    yield '{"sentences": []}\n' if separator == opening else "\n]}\n"


def sentence_object(sentence: Sentence) -> dict[str, object]:
    """``language``, ``confidence`` and ``trees`` appear only where the sentence has them.

    So do ``entities``, which are an empty list where they were looked for and none was found.
    """
    words = [{key: getattr(word, key) for key in _WORD_KEYS} for word in sentence.words]
    optional: dict[str, object] = {}
    if language := sentence.comment(LANGUAGE_KEY):
        optional["language"] = language
    if sentence.confidence is not None:
        optional["confidence"] = sentence.confidence
        for described, word in zip(words, sentence.words, strict=True):
            described["confidence"] = word.confidence
    if sentence.entities_sought or entity_spans(sentence.tokens):
        optional["entities"] = [
            {"text": e.text, "label": e.label, "span": e.span, "words": [w.id for w in e.words]}
            for e in sentence.entities
        ]
    if sentence.trees:
        optional["trees"] = [asdict(tree) for tree in sentence.trees]
    return {
        "id": sentence.id,
        "text": sentence.text,
        "comments": sentence.comments,
        "tokens": [
            {"form": t.form, "span": t.span, "words": [w.id for w in t.words], "misc": t.misc}
            for t in sentence.tokens
        ],
        "words": words,
        "empty_nodes": [
            {
                key: None if cell == "_" and key != "form" else cell
                for key, cell in zip(_WORD_KEYS, (node.id, *node.cells), strict=True)
            }
            for node in sentence.empty_nodes
        ],
        "graphs": {name: graph_object(graph) for name, graph in sentence.graphs.items()},
        **optional,
    }
