import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from msgspec.structs import replace
from onnx import numpy_helper

import twinarc
from twinarc.batch import Batch
from twinarc.decode import is_projective
from twinarc.engine.encoder import word_vectors
from twinarc.engine.engine import Engine
from twinarc.model.folder import ModelFolder
from twinarc.nn.encoder import Encoder
from twinarc.nn.parts import TorchBackend
from twinarc.nn.pretrained import load_transformer
from twinarc.settings.network import EncoderSettings
from twinarc.settings.training import TrainingSettings
from twinarc.training.data.corpus import read_corpora, read_splits
from twinarc.training.export.onnx_models import export
from twinarc.training.export.quantize import quantize
from twinarc.training.onnx_graph import to_onnx
from twinarc.training.run.folder import Run
from twinarc.training.train import train

from support import assert_tree, rows, sentences_of, toy
from support.backends import Comparing

PUBLISHED_SHAPE = (
    "context.projection=12",
    "context.pos_width=4",
    "context.lstm_layers=2",
    "context.lstm_width=8",
    "context.dropout=0.33",
    "encoder.root_replaces_separator=false",
    "encoder.casing=false",
    "tree.decoder=eisner",
    "tree.objective=probability",
)
TUNED_SHAPE = (
    "encoder.activation=relu",
    "encoder.activation_limit=1.5",
    "encoder.heads=1",
    "segmenter.break_dilations=1,2",
)
LONG = sentences_of(rows(*(f"{n} {'cats' if n % 3 else 'Oslo'}" for n in range(1, 91))))


def briefly_trained(toy_files, encoder, out, *changes):
    data = read_splits(toy_files[1:], toy_files[1:])
    settings = toy.settings(encoder, "training.max_steps=3", "machine.precision=auto", *changes)
    return train(data, out, settings, toy.Listener())


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [*((name, ()) for name in toy.CONFIGS), ("bert", PUBLISHED_SHAPE), ("bert", TUNED_SHAPE)],
)
def test_onnx_computes_what_torch_does(toy_files, tmp_path, architecture, changes):
    encoder = toy.save_encoder(tmp_path / "encoder", architecture)
    run = briefly_trained(toy_files, encoder, tmp_path / "run", *changes)
    folder = export(run, tmp_path / "float32", {}, int8=False)
    backend = Comparing(folder, run)
    parser = twinarc.Parser(Engine(folder.spec, folder.splitter(), backend), threads=1)
    given = twinarc.Document([*twinarc.read(toy_files[1]).sentences, *LONG])
    list(parser.pipe([given, "x", "The cat pulled. " * 3]))
    assert backend.seen == set(folder.spec.networks)

    export(run, tmp_path / "int8", {})
    parsed = twinarc.load(tmp_path / "int8")(given)
    assert parsed == twinarc.load(tmp_path / "int8", batch_size=1)(given)
    for sentence in parsed.sentences:
        assert_tree(sentence)
    batch = Batch.of(parsed.sentences)
    assert changes != PUBLISHED_SHAPE or is_projective(batch.heads(), batch.packing).all()


def test_a_tree_only_model_asks_for_what_it_reads(toy_files, toy_encoder, tmp_path):
    run = briefly_trained(toy_files, toy_encoder, tmp_path, "tasks=tree", *PUBLISHED_SHAPE)
    folder = export(run, tmp_path, {"dev": read_corpora(toy_files[1])})
    assert "dev, raw text" not in folder.spec.card.scores
    parser = twinarc.load(tmp_path)
    with pytest.raises(twinarc.ModelError, match="--input tokens"):
        parser("The cat pulled.")
    with pytest.raises(twinarc.InputError, match="needs UPOS"):
        parser([["The", "cat"]])
    assert_tree(parser(rows("1 The _ DET", "2 cat _ NOUN"), input="conllu").sentences[0])


@pytest.mark.parametrize(("share", "sample"), [(1, "dev"), (0.07, "dev (7%)")])
def test_the_card_says_how_much_of_dev_training_scored(
    toy_files, toy_encoder, tmp_path, share, sample
):
    run = briefly_trained(toy_files, toy_encoder, tmp_path, f"training.dev_share={share}")
    assert list(export(run, tmp_path, {}).spec.card.scores) == [f"{sample}, before export"]


def test_training_and_parsing_see_the_same_word_vectors(toy_model, toy_files):
    run = Run.open(toy_model)
    network, random = run.new_network().eval(), np.random.default_rng(0)
    sentences = [*LONG, *twinarc.read(toy_files[1]).sentences[:3]]
    examples = toy.examples(run, sentences)
    (plan,) = examples.plan(TrainingSettings(batch_pieces=10_000), random)
    batch = examples.collate(plan, toy.settings("unused", "encoder.piece_dropout=0"), random).on(
        torch.device("cpu")
    )
    by_forms = {tuple(w.form for w in sentence.words): sentence for sentence in sentences}

    given = Batch.of([by_forms[tuple(example.forms)] for example in plan])
    parsing = word_vectors(given, run.splitter(), TorchBackend(network.parts(), 8), pooler=False)

    np.testing.assert_allclose(network.vectors(batch)[batch.mask].detach(), parsing, atol=1e-4)


def test_int8_weights_are_seven_bit_and_keep_torch_s_names(toy_model):
    folder, parts = ModelFolder.open(toy_model), Run.open(toy_model).trained_parts()
    for name, part in parts.items():
        graph = onnx.load(folder.network_file(name)).graph
        stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        products = [node.input[1] for node in graph.node if node.op_type == "MatMulIntegerToFloat"]
        assert products
        assert not any(n.op_type in ("MatMul", "Gemm") and n.input[1] in stored for n in graph.node)
        for levels in products:
            weight = part.module.get_parameter(levels.removesuffix(".T.int8")).detach().numpy()
            scales = stored[levels.removesuffix("int8") + "scale"]
            assert np.abs(stored[levels]).max() <= 63
            assert (np.abs(stored[levels] * scales - weight.T) <= scales * 0.501).all()


@pytest.mark.parametrize("activation", ["relu", "pretrained"])
def test_limited_activations_take_fixed_scales_and_still_clip(toy_encoder, activation):
    settings = EncoderSettings(name=str(toy_encoder), activation=activation, activation_limit=0.5)
    limited, free = (
        Encoder(load_transformer(own), own).eval()
        for own in (settings, replace(settings, activation_limit=0))
    )
    for encoder in (limited, free):
        torch.manual_seed(0)
        for layer in encoder.transformer.encoder.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.reset_parameters()  # large weights, and biases that are not zero
    model = to_onnx(limited.parts()["encoder"])
    quantize(model)
    assert not {"Clip", "Relu", "ReduceMax"} & {node.op_type for node in model.graph.node}

    pieces, shapes = torch.arange(5, 35).reshape(3, 10), torch.full((3, 10), 3)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (states,) = session.run(None, {"pieces": pieces.numpy(), "shapes": shapes.numpy()})
    near, far = (
        np.abs(e(pieces, shapes).detach().numpy() - states).mean() for e in (limited, free)
    )
    assert near < 0.01 < 0.1 < far
