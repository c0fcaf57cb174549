"""Which installed model serves a request that names none."""

from __future__ import annotations

from contextlib import suppress

from twinarc.errors import ModelError, UsageError
from twinarc.frameworks import FRAMEWORKS, SEMANTIC_MODEL, bundled_frameworks
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder
from twinarc.model.languages import AUTO, chosen_language
from twinarc.model.packs import how_to_install, installed_packs, pack_folder
from twinarc.model.spec import ModelSpec

MULTILINGUAL_MODEL = "multi"
MULTI_LANGUAGES = (
    "ar cs da de el en es fa fi fr he hi hr id it ja ko nl no pl pt ro ru sk sl sv tr uk vi zh"
).split()
INSTALL_MULTI = how_to_install(MULTILINGUAL_MODEL)


def graph_model(framework: str | None) -> str | None:
    """The model for a semantic graph. One that no model has goes to one that says why."""
    record = FRAMEWORKS.get((framework or "").lower())
    return (record.model or SEMANTIC_MODEL) if record else None


def default_model(framework: str | None, language: str | None = None) -> str:
    if model := graph_model(framework):
        return model
    if language is None:
        return DEFAULT_MODEL
    if found := model_of_language(language):
        return found
    wanted = "several languages" if language == AUTO else f"the language {language!r:.40}"
    raise ModelError(
        f"no installed model has {wanted}. For {', '.join(MULTI_LANGUAGES)}, {INSTALL_MULTI}. "
        "For any other, `twinarc train` makes a model from a UD treebank."
    )


def model_of_language(language: str) -> str | None:
    """The installed model that has a language and the fewest others; for ``auto``, the most."""
    if language == "en" or chosen_language(ModelFolder.open(DEFAULT_MODEL).spec, language):
        return DEFAULT_MODEL
    packs = _pack_specs()
    counts = {name: len(spec.languages) for name, spec in packs.items()}
    if language == AUTO:
        return max(
            (name for name in packs if counts[name] > 1), key=counts.__getitem__, default=None
        )
    having = (name for name, spec in packs.items() if chosen_language(spec, language))
    return min(having, key=counts.__getitem__, default=None)


def pack_languages() -> dict[str, str]:
    """For each language of an installed pack, the pack that has it and the fewest others."""
    packs = sorted(_pack_specs().items(), key=lambda pack: len(pack[1].languages))
    return {code: name for name, spec in reversed(packs) for code in spec.languages}


def _pack_specs() -> dict[str, ModelSpec]:
    packs = {}
    for name, package in sorted(installed_packs().items()):
        with suppress(ModelError):  # one damaged pack must not hide the others
            if (spec := ModelFolder.open(pack_folder(package)).spec).treebank_tasks:
                packs[name] = spec
    return packs


def graph_name(spec: ModelSpec, framework: str | None) -> str:
    """The graph task of that name or framework or, with no name, the model's only one."""
    graphs = spec.graph_tasks
    wanted = framework and framework.lower()
    if wanted and wanted in graphs:
        return wanted
    fitting = [name for name, task in graphs.items() if wanted in (None, task.framework)]
    if len(fitting) == 1:
        return fitting[0]
    record = FRAMEWORKS.get(wanted or "")
    if not fitting and record and record.licensor:
        raise UsageError(
            f"this model has no graph {framework!r}, and no bundled one does: the only "
            f"training data for {record.name.upper()} is licensed by {record.licensor}. With that "
            f"data, run `twinarc train --preset graph-small --train train.{wanted}.sdp --dev "
            f"dev.{wanted}.sdp --out runs/{wanted}`, and name that model."
        )
    if not graphs:
        raise UsageError(
            "this model predicts no semantic graph. Name one that does: "
            f"{SEMANTIC_MODEL} has the frameworks {bundled_frameworks('and')}."
        )
    problem = "has several graphs" if fitting else f"has no graph {framework!r}"
    raise UsageError(f"this model {problem}. Choose with --framework: {', '.join(graphs)}.")
