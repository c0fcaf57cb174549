"""Migrations: the JSON that an earlier release stored, as today's. Nothing else knows old formats.

A model of format 2 that was tuned from one of format 1 may have kept that one's fields, so each
migration goes by what a task holds, and not by the format's number.
"""

from __future__ import annotations

import re
from collections import ChainMap, defaultdict
from typing import Any

import msgspec

from twinarc.decode.ucca import BARE_ROOT, sibling_categories
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.edit_scripts import EditScript
from twinarc.tasks.lemmas.endings import ending_of

Json = dict[str, Any]

_COMMON_SCRIPTS = 150  # of those that need no ending, the others would be tried on every word
_EVEN_COUNT = 200  # so large that shorter endings have no say


class _Task(msgspec.Struct):
    """Just enough of a task to tell whether it is today's."""

    kind: str = ""
    known: list[str] = []
    siblings: list[Any] = []
    follows_dm_rules: bool = False

    def is_old(self) -> bool:
        lacks_siblings = self.kind == "ucca" and not self.siblings
        return bool(self.known) or lacks_siblings or self.follows_dm_rules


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
            task |= _MIGRATIONS.get(tasks[name].kind, _lemma_dictionary)(task)
        except (KeyError, TypeError, ValueError) as error:
            raise msgspec.ValidationError(f"the task {name} is incomplete: {error}") from None
    return msgspec.json.encode(stored)


def _framework_rules(dm: Json) -> Json:
    """Only DM had rules. Its single roles were the ARGs, and any others that the model listed."""
    roles = {role for label in dm["edge_labels"] for role in label.split("|")}
    single = [role for role in roles if re.fullmatch(r"ARG\d", role)] + dm.get("other_roles", [])
    return {"follows_dm_rules": False, "follows_rules": True, "single_roles": sorted(single)}


def _any_siblings(ucca: Json) -> Json:
    """Format 1 did not record which categories stand side by side, so all may."""
    spines = [*ucca["tags"], BARE_ROOT]
    pairs = {sibling_categories(tag, label) for tag in spines for label in ucca["arc_labels"]}
    return {"siblings": sorted(filter(None, pairs))}


def _lemma_dictionary(lemmas: Json) -> Json:
    """Format 1 had a classifier and a list of lemmas.

    Its dictionary proposes whatever a script makes of a form, and prefers a lemma of the list,
    with or without a capital.
    """
    known, scripts = lemmas["known"], list(map(EditScript._make, lemmas["scripts"]))
    counts: dict[str, dict[str, int]] = defaultdict(dict)  # by the ending that an edit needs
    for rank, script in enumerate(scripts):
        if script.old_suffix or rank < _COMMON_SCRIPTS:
            counts[ending_of(script.old_suffix)]["\t".join(script[1:])] = _EVEN_COUNT
    suffixes = {suffix[start:] for suffix in counts for start in range(len(suffix) + 1)}
    # Every edit that fits an ending is as likely as any other, so the classifier decides.
    endings = {
        ending: dict(ChainMap(*(counts[ending[start:]] for start in range(len(ending) + 1))))
        for ending in sorted(suffixes)
    }
    casings = dict.fromkeys((script.casing for script in scripts), 1)
    dictionary = Dictionary(
        tagged=False,
        forms={},
        lemmas={"": dict.fromkeys([*known, *map(str.capitalize, known)], 0)},
        endings={"+": endings},
        edits={},
        casings={f"   {capitals}": casings for capitals in ("lower", "title", "upper", "mixed")},
    )
    return {"known": [], "dictionary": lemmas.get("dictionary") or dictionary}


_MIGRATIONS = {"ucca": _any_siblings, "bilexical": _framework_rules}
