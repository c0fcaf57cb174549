"""Whole triples from the bundled model. triples.jsonl is model-written, and so are its answers."""

import json
from pathlib import Path

from support import SHARED, needs_shared


def cases(path):
    lines = map(json.loads, path.read_text("utf-8").splitlines())
    return [case for case in lines if "triple" in case]


def parts(triple):
    modifiers = [[role, preposition, str(phrase)] for role, preposition, phrase in triple.modifiers]
    found = {**triple, "verb": triple.verb and triple.verb.lemma, "modifiers": modifiers}
    del found["passive"]
    return found


def failures(parser, cases, is_right):
    """The texts that give no triple which ``is_right`` accepts."""
    documents = parser.pipe(case["text"] for case in cases)
    return [
        case["text"]
        for case, doc in zip(cases, documents, strict=True)
        if not any(is_right(parts(t), case["triple"]) for s in doc for t in s.triples)
    ]


def is_exact(found, expected):
    return {name: value for name, value in found.items() if value} == expected


def test_most_triples_are_right_in_every_part(english):
    wrong = failures(english, cases(Path(__file__).with_name("triples.jsonl")), is_exact)
    assert len(wrong) <= 15, wrong


@needs_shared
def test_the_shared_facts(english):
    facts = cases(SHARED / "cases/facts.jsonl")
    wrong = failures(english, facts, lambda found, expected: found | expected == found)
    assert len(wrong) <= 0.15 * len(facts), wrong
