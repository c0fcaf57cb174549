"""Models described as plain data and as text, for ``twinarc info`` and ``twinarc models``."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from twinarc.errors import ModelError
from twinarc.model.card import facts, score_rows, size
from twinarc.model.folder import ModelFolder, bundled_models
from twinarc.model.packs import installable_packs, installed_packs, pack_folder
from twinarc.views.tables import table

_LONGEST_LISTED = 70
_INDENT = 18


def as_data(folder: ModelFolder) -> dict[str, Any]:
    return {
        **msgspec.to_builtins(folder.spec.card),
        "format_version": folder.spec.format_version,
        "path": str(folder.path),
        "bytes": size(folder),
        "tasks": folder.spec.task_names,
        "labels": folder.labels(),
    }


def as_text(folder: ModelFolder) -> str:
    card = folder.spec.card
    about = [("Model", card.name), *facts(folder).items(), *(("Credit", c) for c in card.credits)]
    labels = [(name, _label_list(labels)) for name, labels in folder.labels().items()]
    sections = ["\n".join(_entry(*entry) for entry in entries) for entries in (about, labels)]
    return "\n\n".join([*sections, *([table(score_rows(card))] if card.scores else [])])


def known_models() -> Iterator[dict[str, Any]]:
    """The bundled models, the installed packs, and the packs that lie ready to be installed."""
    bundled, packs = bundled_models(), installed_packs()
    for name in (*bundled, *sorted(packs.keys() - bundled)):
        known = {"name": name, "installed": True, "bundled": name in bundled}
        try:
            data = as_data(ModelFolder.open(name if name in bundled else pack_folder(packs[name])))
            known |= {key: data[key] for key in ("language", "tasks", "licence", "bytes", "path")}
        except (ModelError, OSError) as error:  # one damaged pack must not hide the others
            known["error"] = str(error)
        yield known
    for name, command in installable_packs().items():
        if name not in (*bundled, *packs):
            yield {"name": name, "installed": False, "bundled": False, "install": command}


def model_line(model: dict[str, Any]) -> str:
    """A line for one of ``known_models``."""
    if "tasks" not in model:
        return _entry(model["name"], model.get("error") or f"not installed: {model['install']}")
    kind, tasks = "bundled" if model["bundled"] else "pack", ", ".join(model["tasks"])
    about = [kind, model["language"], f"{model['bytes'] / 1e6:.1f} MB", tasks]
    return _entry(model["name"], "; ".join(filter(None, about)))


def _label_list(labels: Sequence[str]) -> str:
    if len(labels) > _LONGEST_LISTED:
        return f"{len(labels):,} (--json lists them)"
    return f"{len(labels)}: {' '.join(sorted(labels))}".removesuffix(": ")


def _entry(name: str, value: str) -> str:
    lines = textwrap.wrap(value, 100 - _INDENT, break_long_words=False, break_on_hyphens=False)
    return f"{name} ".ljust(_INDENT) + ("\n" + " " * _INDENT).join(lines)
