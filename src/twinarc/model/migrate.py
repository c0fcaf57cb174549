"""Migrations: the JSON that an earlier release stored, as today's. Nothing else knows old formats.

A model of format 2 that was tuned from one of format 1 may have kept that one's fields, so each
migration goes by what a task holds, and not by the format's number.
"""

from __future__ import annotations

from typing import Any

import msgspec

from twinarc.decode.ucca import BARE_ROOT, sibling_categories
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.edit_scripts import EditScript

Json = dict[str, Any]


class _Task(msgspec.Struct):
    """Just enough of a task to tell whether it is today's."""

    kind: str = ""
    known: list[str] = []
    siblings: list[Any] = []

    def is_old(self) -> bool:
        return bool(self.known) or (self.kind == "ucca" and not self.siblings)


class _Stored(msgspec.Struct):
    tasks: dict[str, _Task] = {}


def migrate(text: str | bytes) -> str | bytes:
    """Today's JSON for a model, a run or a treebank's conventions. Most is returned as it is."""
    tasks = msgspec.json.decode(text, type=_Stored).tasks
    if not (old := [name for name, task in tasks.items() if task.is_old()]):
        return text
    stored = msgspec.json.decode(text)
    for name in old:
        task = stored["tasks"][name]
        try:
            task |= _any_siblings(task) if tasks[name].kind == "ucca" else _lemma_dictionary(task)
        except (KeyError, TypeError, ValueError) as error:
            raise msgspec.ValidationError(f"the task {name} is incomplete: {error}") from None
    return msgspec.json.encode(stored)


def _any_siblings(ucca: Json) -> Json:
    """Format 1 did not record which categories stand side by side, so all may."""
    spines = [*ucca["tags"], BARE_ROOT]
    pairs = {sibling_categories(tag, label) for tag in spines for label in ucca["arc_labels"]}
    return {"siblings": sorted(filter(None, pairs))}


def _lemma_dictionary(lemmas: Json) -> Json:
    """Format 1 had a classifier and a list of lemmas.

    Its dictionary proposes whatever a script makes of a form, and prefers a lemma of the list.
    """
    endings: dict[str, dict[str, int]] = {}
    for script in map(EditScript._make, lemmas["scripts"]):
        for start in range(len(script.old_suffix) + 1):
            endings.setdefault(script.old_suffix[start:], {})["\t".join(script[1:])] = 1
    casings = dict.fromkeys((script[0] for script in lemmas["scripts"]), 1)
    dictionary = Dictionary(
        tagged=False,
        forms={},
        lemmas={"": dict.fromkeys(lemmas["known"], 0)},
        endings={"+": endings},
        edits={},
        casings={f"   {capitals}": casings for capitals in ("lower", "title", "upper", "mixed")},
    )
    return {"known": [], "dictionary": lemmas.get("dictionary") or dictionary}
