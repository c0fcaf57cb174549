"""From a run's kept weights to a model folder that parses without torch."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from twinarc.nn.parts import Part
from twinarc.runtime.assessment import assess
from twinarc.runtime.card import CARD_FILE, model_card
from twinarc.runtime.folder import SPEC_FILE, TOKENIZER_FILE, ModelFolder
from twinarc.runtime.onnx_backend import OnnxBackend
from twinarc.runtime.parser import Parser
from twinarc.runtime.spec import FORMAT_VERSION, Card, ModelSpec
from twinarc.training.onnx_graph import to_onnx
from twinarc.training.quantize import quantize
from twinarc.training.run import NETWORK, Run
from twinarc.training.settings import flattened
from twinarc.training.treebank import Treebank


def export(
    run: Run, out: Path, treebanks: Mapping[str, Treebank], *, int8: bool = True
) -> ModelFolder:
    """Write the model into ``out``, with its scores on ``treebanks`` on its card.

    ``model.json`` goes last, so the folder is a whole model or none.
    """
    parts = run.trained_parts()
    spec = model_spec(run, parts, weights="int8" if int8 else "float32")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=out) as temporary:
        staged = ModelFolder(Path(temporary), spec)
        for name, part in parts.items():
            model = to_onnx(part)
            if int8:
                quantize(model)
            staged.network_file(name).write_bytes(model.SerializeToString())
        if spec.pieces:
            shutil.copyfile(run.folder / TOKENIZER_FILE, staged.path / TOKENIZER_FILE)

        parser = Parser(spec, staged.splitter(), OnnxBackend(staged))
        for name, treebank in treebanks.items():
            spec.card.scores.update(_scores(parser, name, treebank))
        if kept := run.checkpoints(NETWORK).progress().kept:
            spec.card.scores["dev, gold words, before export"] = _rounded(kept.scores)
        (staged.path / SPEC_FILE).write_bytes(msgspec.json.encode(spec))
        (staged.path / CARD_FILE).write_text(model_card(staged), "utf-8")

        (out / SPEC_FILE).unlink(missing_ok=True)
        for file in sorted(staged.path.iterdir(), key=lambda file: file.name == SPEC_FILE):
            file.replace(out / file.name)
    return ModelFolder(out, spec)


def model_spec(run: Run, parts: Mapping[str, Part], *, weights: str) -> ModelSpec:
    record, stated = run.record, run.record.settings.card
    parameters = {p for part in parts.values() for p in part.module.parameters()}
    card = Card(
        name=stated.name or run.out.resolve().name,
        language=stated.language,
        licence=stated.licence,
        treebank=stated.treebank,
        credits=stated.credits,
        encoder=record.settings.encoder.name if record.tasks else "",
        train=record.train.summary,
        dev=record.dev.summary,
        parameters=sum(parameter.numel() for parameter in parameters),
        weights=weights,
        settings={
            key: value
            for key, value in flattened(record.settings).items()
            if not key.startswith(("machine.", "card."))
        },
    )
    return ModelSpec(
        FORMAT_VERSION, card, tuple(parts), record.pieces, record.tasks, record.segmentation
    )


def _scores(parser: Parser, name: str, treebank: Treebank) -> dict[str, dict[str, float]]:
    """The metrics of the model's own tasks, from each kind of input that it can parse."""
    metrics = [metric for task in parser.spec.tasks.values() for metric in task.metrics()]
    ways = {"gold words": metrics} if metrics else {}
    if parser.spec.segmentation and not parser.spec.needs_given_tags(parser.tasks):
        ways["raw text"] = ["Tokens", "Sentences", "Words", *metrics]
    found = {}
    for way, wanted in ways.items():
        scores = assess(parser, treebank.sentences, raw=way == "raw text")
        found[f"{name}, {way}"] = _rounded({metric: scores[metric].f1 for metric in wanted})
    return found


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {metric: round(score, 2) for metric, score in scores.items()}
