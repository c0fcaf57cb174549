"""Which installed model serves a request that names none."""

from __future__ import annotations

from contextlib import suppress

from twinarc.errors import ModelError
from twinarc.graph import DM, LICENSED_FRAMEWORKS, UCCA
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder
from twinarc.model.languages import AUTO, chosen_language
from twinarc.model.packs import how_to_install, installed_packs, pack_folder
from twinarc.model.spec import ModelSpec

SEMANTIC_MODEL, MULTILINGUAL_MODEL = "en-semantic", "multi"
MULTI_LANGUAGES = "cs da de en es fi fr hr id it ja ko nl no pt ro ru sv tr vi zh".split()
INSTALL_MULTI = how_to_install(MULTILINGUAL_MODEL)


def default_model(framework: str | None, language: str | None = None) -> str:
    """PAS and PSD go to the model of graphs too, which says why it lacks them."""
    if (framework or "").lower() in (DM, UCCA, *LICENSED_FRAMEWORKS):
        return SEMANTIC_MODEL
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
    packs: dict[str, ModelSpec] = {}
    for name, package in sorted(installed_packs().items()):
        with suppress(ModelError):  # one damaged pack must not hide the others
            if (spec := ModelFolder.open(pack_folder(package)).spec).treebank_tasks:
                packs[name] = spec
    counts = {name: len(spec.languages) for name, spec in packs.items()}
    if language == AUTO:
        return max(
            (name for name in packs if counts[name] > 1), key=counts.__getitem__, default=None
        )
    having = (name for name, spec in packs.items() if chosen_language(spec, language))
    return min(having, key=counts.__getitem__, default=None)
