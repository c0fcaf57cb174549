"""From a run's kept weights to a model folder that parses without torch."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from twinarc.engine.loading import load_engine
from twinarc.evaluation.assessment import assess, assess_entities, assess_graphs
from twinarc.formats.graph_words import has_tokens
from twinarc.model.card import model_card
from twinarc.model.folder import (
    CARD_FILE,
    ENCODER_FILE,
    SPEC_FILE,
    SUPPLIER_FOLDER,
    TOKENIZER_FILE,
    ModelFolder,
    bundled_models,
)
from twinarc.model.pieces import PieceSpec
from twinarc.model.spec import TREE, UD
from twinarc.nn.parts import Part
from twinarc.nn.pretrained import architecture
from twinarc.parser import Parser
from twinarc.scoring import GRAPH_METRICS, Score
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.training.data.corpus import Corpus
from twinarc.training.export.calibrating import calibrated
from twinarc.training.export.graph_calibration import calibrated_graphs
from twinarc.training.export.least_chances import with_least_chances
from twinarc.training.export.quantize import quantize
from twinarc.training.export.vocabulary import trim_embeddings, trimmed_spec, trimmed_tokenizer
from twinarc.training.onnx_graph import to_onnx
from twinarc.training.run.folder import NETWORK, Run


def export(
    run: Run, out: Path, scored_on: Mapping[str, Sequence[Corpus]], *, int8: bool = True
) -> ModelFolder:
    """Write the model into ``out``, with its scores on ``dev`` or ``test`` corpora on its card.

    ``model.json`` goes last, so the folder is a whole model or none.
    """
    parts = run.trained_parts()
    pieces, encoder_files = _trimmed_encoder(run, parts)
    spec = run.model_spec(parts, weights="int8" if int8 else "float32")
    spec = msgspec.structs.replace(spec, pieces=pieces)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=out) as temporary:
        if spec.supplier and spec.supplier not in bundled_models():
            ModelFolder.open(spec.supplier).copy_to(Path(temporary, SUPPLIER_FOLDER))
            spec = msgspec.structs.replace(spec, supplier=SUPPLIER_FOLDER)
        staged = ModelFolder(Path(temporary), spec)
        for name, part in parts.items():
            model = to_onnx(part)
            if int8:
                quantize(model, dither=run.tunes_int8())
            staged.network_file(name).write_bytes(model.SerializeToString())
        for name, data in encoder_files.items():
            (staged.path / name).write_bytes(data)

        spec.checksums.update(staged.checksums())

        parser = Parser(load_engine(staged))
        for corpus in scored_on.get("dev", ()):
            task = spec.tasks.get(corpus.name)
            if isinstance(task, BilexicalTask) and task.record.rules:
                task = with_least_chances(parser, task, corpus.graphs)
                spec = msgspec.structs.replace(spec, tasks=spec.tasks | {corpus.name: task})
                parser = Parser(load_engine(ModelFolder(staged.path, spec)))
        dev = {c.name: c.sentences for c in scored_on.get("dev", ()) if c.fills("head")}
        if spec.tree and dev:
            tree = calibrated(parser, spec.tree, dev)
            spec = msgspec.structs.replace(spec, tasks=spec.tasks | {TREE: tree})
        for corpus in scored_on.get("dev", ()):
            if corpus.graphs:
                own = calibrated_graphs(parser, corpus.name, corpus.graphs)
                spec = msgspec.structs.replace(spec, tasks=spec.tasks | {corpus.name: own})
        spec.card.scores.update(card_scores(parser, scored_on))
        kept = run.checkpoints(NETWORK).progress().kept
        share = run.record.settings.training.dev_share
        sample = "dev" if share == 1 else f"dev ({100 * share:g}%)"
        for key, score in _rounded(kept.scores if kept else {}).items():
            corpus_name, _, metric = key.rpartition(" ")
            title = f"{corpus_name} {sample}, before export".strip()
            spec.card.scores.setdefault(title, {})[metric] = score
        (staged.path / SPEC_FILE).write_bytes(msgspec.json.encode(spec))
        (staged.path / CARD_FILE).write_text(model_card(ModelFolder(staged.path, spec)), "utf-8")

        (out / SPEC_FILE).unlink(missing_ok=True)
        for file in sorted(staged.path.rglob("*"), key=lambda f: f == staged.path / SPEC_FILE):
            if file.is_file():
                target = out / file.relative_to(staged.path)
                target.parent.mkdir(exist_ok=True)
                file.replace(target)
    return ModelFolder(out, spec)


def _trimmed_encoder(
    run: Run, parts: Mapping[str, Part]
) -> tuple[PieceSpec | None, dict[str, bytes]]:
    """The encoder's framing and files. Its part loses the pieces that the run does not keep."""
    pieces, kept = run.record.pieces, run.record.kept_pieces
    names = (TOKENIZER_FILE, ENCODER_FILE) if pieces else ()
    files = {name: (run.folder / name).read_bytes() for name in names}
    if not (pieces and kept):
        return pieces, files
    transformer = parts["encoder"].module.transformer
    trim_embeddings(transformer, kept)
    return trimmed_spec(pieces, kept), {
        TOKENIZER_FILE: trimmed_tokenizer(files[TOKENIZER_FILE].decode(), kept).encode(),
        ENCODER_FILE: architecture(transformer),
    }


def card_scores(
    parser: Parser, scored_on: Mapping[str, Sequence[Corpus]]
) -> dict[str, dict[str, float]]:
    """F1 by metric, under the titles that a card shows."""
    return {
        title: _rounded({metric: score.f1 for metric, score in scores.items()})
        for split, corpora in scored_on.items()
        for corpus in corpora
        for title, scores in _scores(parser.of_treebank(corpus.name), split, corpus)
    }


def _scores(parser: Parser, split: str, corpus: Corpus) -> Iterator[tuple[str, dict[str, Score]]]:
    """The metrics of the model's own tasks, from each kind of input that it can parse."""
    spec = parser.spec
    if corpus.graphs:
        scores = assess_graphs(parser, corpus.name, corpus.graphs)
        way = "gold words" if has_tokens(corpus.graphs[0]) else "raw text"
        yield f"{corpus.name} {split}, {way}", {m: scores[m] for m in GRAPH_METRICS if m in scores}
        return
    metrics = corpus.metrics(spec)
    ways = {"gold words": metrics} if metrics else {}
    if spec.segmentation and not spec.needs_given_tags(parser.tasks):
        ways["raw text"] = ["Tokens", "Sentences", "Words", *metrics]
    only_entities = corpus.marks_only_entities and ENTITIES in parser.tasks
    for way, wanted in ways.items():
        assessment = assess_entities if only_entities else assess
        scores = assessment(parser, corpus.sentences, raw=way == "raw text")
        title = f"{corpus.name} {split}, {way}".removeprefix(f"{UD} ")
        yield title, {metric: scores[metric] for metric in wanted if metric in scores}


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {metric: round(score, 2) for metric, score in scores.items()}
