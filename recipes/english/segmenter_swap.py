"""Write a copy of a model that has a new segmenter and dictionary, and score it for its card."""

import argparse
import shutil
from pathlib import Path

import msgspec
from msgspec.structs import replace

from twinarc.engine.loading import load_engine
from twinarc.model.card import model_card
from twinarc.model.folder import CARD_FILE, SPEC_FILE, ModelFolder
from twinarc.nn.recovery import recovered_weights
from twinarc.parser import Parser
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.training.data.corpus import read_named
from twinarc.training.export.onnx_models import card_scores

NETWORKS = ("segmenter", "breaks")
CREDITS = (
    "The segmenter also learned the sentence breaks of the Redwoods treebank (MIT; its Wikipedia "
    "text CC BY-SA 3.0), by Dan Flickinger, Stephan Oepen, Emily M. Bender, Rob Malouf and the "
    "DELPH-IN collaboration: https://github.com/delph-in/erg",
    "The segmenter also learned from GUM, by Amir Zeldes and its annotators (annotations CC BY "
    "4.0; text CC BY 2.5, CC BY 4.0 and CC BY-SA 3.0): https://gucorpling.org/gum/",
)


def segmenter_parameters(folder: ModelFolder) -> int:
    weights = (recovered_weights(folder, name) for name in NETWORKS if name in folder.spec.networks)
    return sum(
        w.numel() for own in weights for name, w in own.items() if name.endswith(("weight", "bias"))
    )


def swap(
    model: ModelFolder,
    donor: ModelFolder,
    out: Path,
    dictionary: Path,
    dev: str,
    test: str,
    settings_of: ModelFolder | None,
) -> None:
    old, new = model.spec.card, donor.spec.card
    if settings_of:
        old = replace(old, settings=settings_of.spec.card.settings)
    settings = {key: value for key, value in new.settings.items() if key.startswith("segmenter.")}
    has_texts = any(credit.startswith("Text ") for credit in old.credits)  # as the students do
    texts = [credit for credit in new.credits if credit.startswith("Text ") and not has_texts]
    tasks = ["tokens", *model.spec.tasks]  # which --init then trains
    card = replace(
        old,
        credits=tuple(dict.fromkeys((*old.credits, *texts, *CREDITS))),
        parameters=old.parameters - segmenter_parameters(model) + segmenter_parameters(donor),
        settings=old.settings | settings | {"segmenter.patterns": "", "tasks": tasks},
        scores={title: own for title, own in old.scores.items() if "before export" in title},
    )
    taken = [name for name in NETWORKS if name in donor.spec.networks]
    lemmas = msgspec.json.decode(dictionary.read_bytes(), type=Dictionary)
    spec = replace(
        model.spec,
        format_version=max(model.spec.format_version, donor.spec.format_version),
        card=card,
        networks=(*taken, *(name for name in model.spec.networks if name not in NETWORKS)),
        tasks={
            name: replace(task, dictionary=lemmas) if isinstance(task, LemmaTask) else task
            for name, task in model.spec.tasks.items()
        },
        segmentation=donor.spec.segmentation,
    )
    if not (out.exists() and out.samefile(model.path)):
        model.copy_to(out)
    swapped = ModelFolder(out, spec)
    for name in taken:
        shutil.copyfile(donor.network_file(name), swapped.network_file(name))
    spec.checksums.update(swapped.checksums())
    scored_on = {"dev": [*read_named([dev]).values()], "test": [*read_named([test]).values()]}
    card.scores.update(card_scores(Parser(load_engine(swapped), threads=1), scored_on))
    (out / SPEC_FILE).write_bytes(msgspec.json.encode(spec))
    (out / CARD_FILE).write_text(model_card(swapped), "utf-8")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", type=ModelFolder.open)
    arguments.add_argument("donor", type=ModelFolder.open, help="the model with the new segmenter")
    arguments.add_argument("out", type=Path, help="may be the model's own folder")
    arguments.add_argument("--dictionary", type=Path, required=True, help="from dictionary.py")
    arguments.add_argument("--dev", required=True)
    arguments.add_argument("--test", required=True)
    arguments.add_argument(
        "--settings-of", type=ModelFolder.open, help="the main stage, which --init is to follow"
    )
    swap(**vars(arguments.parse_args()))
