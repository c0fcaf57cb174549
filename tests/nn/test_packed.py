"""The training path that skips padding, against the transformer's own forward pass."""

import pytest
import torch
import transformers

from twinarc.nn.dropout import apply_dropout
from twinarc.nn.encoder import Encoder
from twinarc.nn.packed import can_pack
from twinarc.settings.network import EncoderSettings

from support import toy

LENGTHS = [9, 3, 6]
MASK = torch.arange(max(LENGTHS)) < torch.tensor(LENGTHS)[:, None]


def encoder_and_input(architecture, **settings):
    torch.manual_seed(0)
    config = toy.encoder_config(architecture)
    config.initializer_range = 0.3  # or attention is so even that a wrong scale would pass
    transformer = transformers.AutoModel.from_config(config)
    encoder = Encoder(transformer, EncoderSettings(freeze_embeddings=False, **settings))
    return encoder.double().eval(), torch.randint(5, 60, MASK.shape), torch.randint(3, MASK.shape)


def gradients(encoder, states):
    encoder.zero_grad()
    (states * torch.arange(states.numel()).cos().view_as(states)).sum().backward()
    return {name: p.grad for name, p in encoder.named_parameters() if p.grad is not None}


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("bert", {}),
        ("bert", {"activation_limit": 0.5, "mixed_layers": 1}),
        ("bert", {"frozen_layers": 1}),
        ("roberta", {}),
        ("xlm-roberta", {}),
    ],
)
def test_states_and_gradients_are_those_of_each_row_alone(architecture, settings):
    encoder, pieces, shapes = encoder_and_input(architecture, **settings)
    rows = [(pieces[[row], :n], shapes[[row], :n]) for row, n in enumerate(LENGTHS)]
    alone = torch.cat([encoder(*row)[0] for row in rows])
    together = encoder(pieces, shapes, MASK)[MASK]
    torch.testing.assert_close(together, alone)
    torch.testing.assert_close(gradients(encoder, together), gradients(encoder, alone))


@pytest.mark.parametrize(("copies", "rows"), [(1, 32), (9, 192), (10, 192), (16, 288)])
def test_a_linear_layer_sees_only_the_real_pieces_rounded_up(copies, rows):
    encoder, pieces, shapes = encoder_and_input("bert")
    seen = set()
    for module in encoder.transformer.encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_pre_hook(lambda _, inputs: seen.add(inputs[0].shape[:-1]))
    encoder(*(each.repeat(copies, 1) for each in (pieces, shapes, MASK)))
    assert seen == {(rows,)}


@pytest.mark.parametrize("name", ["attention.self", "attention.output", "output"])
def test_each_of_a_layer_s_dropouts_applies_in_training(name):
    encoder, pieces, shapes = encoder_and_input("bert")
    plain = encoder(pieces, shapes, MASK)
    encoder.transformer.encoder.layer[0].get_submodule(name).dropout.train()
    assert not torch.allclose(encoder(pieces, shapes, MASK), plain)


@pytest.mark.parametrize("architecture", ["distilbert", "xlnet", "modernbert"])
def test_other_architectures_are_not_packed(architecture):
    assert not can_pack(encoder_and_input(architecture)[0].transformer)


@pytest.mark.parametrize("rate", [0, 0.1, 0.75, 1])
def test_dropout_loses_its_share_of_each_of_a_draw_s_four_cells_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    result = apply_dropout(torch.ones(201, 999), torch.nn.Dropout(rate))
    lost = (result.flatten()[:200_000].view(-1, 4) == 0).float().mean(0)
    assert lost.tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert result.mean().item() == pytest.approx(float(rate < 1), abs=0.02)
