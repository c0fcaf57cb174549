"""Put a trained entity head into a copy of a model, whose own networks keep every byte.

    twinarc train --init MODEL --train train.conllu --dev dev.conllu --out HEAD \\
        --set tasks=entities --set encoder.frozen=true
    python recipes/english/add_entities.py MODEL HEAD OUT

The card gains the head's data, scores and credits.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

from twinarc.entities import ENTITY_METRIC
from twinarc.model.card import model_card
from twinarc.model.folder import CARD_FILE, SPEC_FILE, ModelFolder
from twinarc.model.spec import FORMAT_VERSION, Card
from twinarc.nn.recovery import recovered_weights
from twinarc.settings.training import stored_settings
from twinarc.tasks.entities import ENTITIES


def add_entities(model: ModelFolder, head: ModelFolder, out: Path) -> None:
    if ENTITIES in model.spec.tasks or ENTITIES not in head.spec.tasks:
        raise SystemExit("HEAD must have the task 'entities', and MODEL must not.")
    if not _share_encoder(model, head):
        raise SystemExit("HEAD has another encoder. Train it from MODEL with encoder.frozen=true.")
    model.copy_to(out)
    spec = replace(
        model.spec,
        format_version=FORMAT_VERSION,
        card=_card(model, head),
        networks=(*model.spec.networks, ENTITIES),
        tasks=model.spec.tasks | {ENTITIES: head.spec.tasks[ENTITIES]},
    )
    both = ModelFolder(out, spec)
    both.network_file(ENTITIES).write_bytes(head.checked(head.network_file(ENTITIES)))
    spec.checksums.update(both.checksums())
    (out / SPEC_FILE).write_bytes(msgspec.json.encode(spec))
    (out / CARD_FILE).write_text(model_card(both), "utf-8")


def _share_encoder(model: ModelFolder, head: ModelFolder) -> bool:
    ours, theirs = (recovered_weights(folder, "encoder") for folder in (model, head))
    return ours.keys() == theirs.keys() and all(
        weight.shape == theirs[name].shape and torch.allclose(weight, theirs[name], atol=1e-6)
        for name, weight in ours.items()
    )


def _card(model: ModelFolder, head: ModelFolder) -> Card:
    card, added = model.spec.card, head.spec.card
    scores = {title: dict(own) for title, own in card.scores.items()}
    for title, own in added.scores.items():
        if ENTITY_METRIC in own:
            scores.setdefault(title, {})[ENTITY_METRIC] = own[ENTITY_METRIC]
    settings = {key: value for key, value in added.settings.items() if key.startswith("entities.")}
    settings["tasks"] = list(dict.fromkeys([*stored_settings(model).tasks, ENTITIES]))
    weights = recovered_weights(head, ENTITIES)
    learned = (weights[name] for name in weights if name.endswith((".weight", ".bias")))
    sources = [*(data.train.file for data in added.data.values()), added.lessons]
    lessons = [card.lessons, f"for entities, {' and '.join(filter(None, sources))}"]
    return replace(
        card,
        credits=tuple(dict.fromkeys([*card.credits, *added.credits])),
        parameters=card.parameters + sum(weight.numel() for weight in learned),
        scores=scores,
        settings=card.settings | settings,
        lessons="; ".join(filter(None, lessons)),
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "head", "out"):
        arguments.add_argument(name)
    given = arguments.parse_args()
    add_entities(ModelFolder.open(given.model), ModelFolder.open(given.head), Path(given.out))


if __name__ == "__main__":
    main()
