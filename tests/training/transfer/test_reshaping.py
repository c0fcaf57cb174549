import pytest
import torch

import twinarc
from twinarc.model.folder import ModelFolder
from twinarc.nn.pretrained import load_transformer
from twinarc.nn.pruning import smaller_transformer
from twinarc.settings.network import EncoderSettings
from twinarc.training.transfer.refitting import refit

from support import twinarc_error, twinarc_output

SMALLER = ("encoder.heads=1", "encoder.feed_forward=24", "encoder.activation=relu", "tree.layers=2")


def tuning(model, toy_files, out, *changes):
    data = ["--train", toy_files[0], "--dev", toy_files[1], "--set=machine.precision=float32"]
    return ["train", "--init", model, *data, "-o", out, *(f"--set={each}" for each in changes)]


@torch.no_grad()
def test_refitting_merges_heads_and_units_that_repeat_others(toy_encoder, monkeypatch):
    # One unit a round: a larger round may drop both of two twins.
    monkeypatch.setattr("twinarc.training.transfer.refitting._ROUNDS_AHEAD", 64)
    torch.manual_seed(0)
    whole = load_transformer(EncoderSettings(name=str(toy_encoder))).eval()
    for layer in whole.encoder.layer:
        heads = layer.attention.self
        for linear in (heads.query, heads.key, heads.value, layer.intermediate.dense):
            half = torch.randn_like(linear.weight.chunk(2)[0]) / 5
            linear.weight.copy_(half.repeat(2, 1))
        for linear in (layer.attention.output.dense, layer.output.dense):
            linear.weight.normal_(std=0.2)
    small = smaller_transformer(whole, EncoderSettings(heads=1, feed_forward=32)).eval()
    sample, unseen = torch.randn(200, 9, 32), torch.randn(5, 7, 32)

    def error():
        outputs = [model(inputs_embeds=unseen).last_hidden_state for model in (small, whole)]
        return (outputs[0] - outputs[1]).abs().mean()

    assert error() > 0.5
    refit(small, whole, [sample], limit=0)
    assert error() < 0.02
    assert small.encoder.layer[0].attention.self.query.out_features == 16


def test_a_reshaped_model_is_smaller_and_can_be_tuned_again(toy_model, toy_files, tmp_path):
    schedule = "training.reshape=true", "training.rate=1e-2", "training.epochs=4"
    twinarc_output(*tuning(toy_model, toy_files, tmp_path / "small", *SMALLER, *schedule))
    twinarc_output(*tuning(tmp_path / "small", toy_files, tmp_path / "again", "training.epochs=0"))
    whole, small, again = map(ModelFolder.open, (toy_model, tmp_path / "small", tmp_path / "again"))
    assert again.spec.card.parameters == small.spec.card.parameters < whole.spec.card.parameters
    assert again.spec.card.scores["dev, raw text"] == small.spec.card.scores["dev, raw text"]
    assert small.spec.card.scores["dev, raw text"]["LAS"] > 95


def test_asking_for_more_layers_than_a_model_has_keeps_them_all(toy_model, toy_files, tmp_path):
    changes = "training.reshape=true", "training.epochs=0", "encoder.layers=6"
    twinarc_output(*tuning(toy_model, toy_files, tmp_path, *changes))
    whole, kept = (ModelFolder.open(each).spec.card for each in (toy_model, tmp_path))
    assert kept.parameters == whole.parameters
    assert kept.scores["dev, raw text"]["LAS"] > 95


@pytest.mark.parametrize(("width", "kept"), [(32, True), (16, False)])
def test_a_segmenter_starts_afresh_only_in_a_new_shape(toy_model, toy_files, tmp_path, width, kept):
    changes = "training.reshape=true", "training.epochs=0", f"segmenter.width={width}"
    twinarc_output(*tuning(toy_model, toy_files, tmp_path, *changes))
    scores = twinarc.load(tmp_path).spec.card.scores["dev, raw text"]
    assert (scores["Words"] > 99) == kept


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["encoder.heads=1"], "without training.reshape"),
        (["training.reshape=true", "encoder.width=16"], "cannot change it to 16."),
        (["training.reshape=true", "encoder.heads=3"], "at most 2"),
    ],
)
def test_shapes_that_cannot_be_reached_are_refused(
    toy_model, toy_files, tmp_path, changes, message
):
    assert message in twinarc_error(*tuning(toy_model, toy_files, tmp_path, *changes), status=2)
