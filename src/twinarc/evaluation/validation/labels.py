"""The checks of tags, features and relations: against UD's, and against those of a model."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal, TypeAlias

import regex

from twinarc.evaluation.validation.rows import Row
from twinarc.model.spec import ModelSpec

Labels: TypeAlias = Mapping[str, tuple[str, ...]]
# UD's labels, a treebank's own labels in CoNLL-U, or CoNLL-X, which has no rules for labels.
Scheme: TypeAlias = Literal["ud", "own", "conllx"]

_TAGS = tuple(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
_RELATIONS = tuple(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()
)
# What a cell's label starts with, and what may follow. DEPS may add a marker and a case.
_UNIVERSAL = {
    "UPOS": (_TAGS, ""),
    "DEPREL": (_RELATIONS, "(:[a-z]+)?"),
    "DEPS": (
        (*_RELATIONS, "ref"),
        r"(:[a-z]+)?(:(?P<word>[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)(_(?&word))*)?(:[a-z]+)?",
    ),
}
_LABELLED_CELLS = ("upos", "xpos", "feats", "deprel")
_PAIR = re.compile(r"[^\s=|]+=[^\s=|]+")
_FEATURE_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?")
_FEATURE_VALUE = re.compile(r"[A-Z0-9][A-Za-z0-9]*")


def treebank_labels(spec: ModelSpec) -> Labels:
    """What the model's treebank had in each cell. Features are single, as in ``Number=Sing``."""
    found = {cell: own for task in spec.tasks.values() for cell, own in task.labels().items()}
    if "feats" in found:
        found["feats"] = [item for feats in found["feats"] for item in _single_features(feats)]
    return {
        cell: tuple(sorted(set(found[cell]) - {"_"})) for cell in _LABELLED_CELLS if cell in found
    }


def _single_features(feats: str) -> Iterator[str]:
    """``Case=Acc,Nom`` counts as two."""
    for item in feats.split("|"):
        name, _, values = item.partition("=")
        yield from (f"{name}={value}" for value in values.split(",") if value)


def is_well_formed(feats: str) -> bool:
    """Whether FEATS is pairs such as ``Number=Sing``, with ``|`` between them."""
    return all(map(_PAIR.fullmatch, feats.split("|")))


def label_problems(row: Row, labels: Labels, scheme: Scheme) -> Iterator[str]:
    """What is wrong with the labels of a word or an empty node. A model's tags replace UD's."""
    if row.feats != "_" and (problem := _feats_problem(row.feats, scheme)):
        yield f"has FEATS {row.feats!r:.60}, {problem}"
    for cell, known in labels.items():
        value = getattr(row, cell)
        for label in _single_features(value) if cell == "feats" else [value]:
            if label != "_" and label not in known:
                advice = _advice(label, known)
                yield f"has {cell.upper()} {label!r:.60}, which the model's treebank lacks.{advice}"
    if scheme == "conllx":
        return
    own = [("UPOS", row.upos), ("DEPREL", row.deprel)]
    own = [(cell, label) for cell, label in own if label != "_" and cell.lower() not in labels]
    own += [("DEPS", label) for _, label in row.edges if label]
    for cell, label in own:
        if problem := _universal_problem(cell, label, scheme):
            yield f"has {cell} {label!r:.60}, {problem}"


@lru_cache(4096)
def _feats_problem(feats: str, scheme: Scheme) -> str | None:
    if not is_well_formed(feats):
        return "which is not of the form Name=Value|Name=Value."
    items = feats.split("|")
    features = dict(item.split("=") for item in items)
    if len({name.lower() for name in features}) < len(items):
        return "with a feature twice."
    if scheme == "conllx":
        return None
    for name, listed in features.items():
        values = listed.split(",")
        if not _FEATURE_NAME.fullmatch(name) or not all(map(_FEATURE_VALUE.fullmatch, values)):
            return "but names and values are Latin letters and digits, and start with a capital."
        if len(set(values)) < len(values) or values != sorted(values, key=str.lower):
            return f"but the values of {name} must be in alphabetical order, each once."
    if items != (in_order := sorted(items, key=str.lower)):
        return f"which is not in alphabetical order. Write {'|'.join(in_order):.200}."
    return None


@lru_cache(4096)
def _universal_problem(cell: str, label: str, scheme: Scheme) -> str | None:
    known, subtypes = _UNIVERSAL[cell]
    main = label if cell == "UPOS" else label.partition(":")[0]
    is_miscased = main not in known and (main.lower() in known or main.upper() in known)
    if is_miscased or (scheme == "ud" and main not in known):
        advice = _advice(main, known) or " For labels of your own, say --any-labels."
        return f"which is not one of UD's.{advice}"
    if scheme == "ud" and not regex.fullmatch(subtypes, label[len(main) :]):
        return "which is not of the form nsubj or nsubj:pass, in small letters."
    return None


@lru_cache(4096)
def _advice(label: str, known: Collection[str]) -> str:
    """The likeliest label that was meant, if one is close."""
    by_case = {each.lower(): each for each in known}
    close = get_close_matches(label.lower(), by_case, 1, cutoff=0.7)
    return f" Is it {by_case[close[0]]}?" if close else ""
