"""The torch model against the published equations, written out in NumPy a cell at a time."""

import numpy as np
import pytest
import torch

from twinarc.nn.encoder import LayerMix
from twinarc.nn.heads import TreeHead
from twinarc.settings.network import ContextSettings, TreeSettings
from twinarc.settings.training import Settings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.tree.task import TreeTask

WIDTH, LABELS = 12, 4
HEADS, RELATIONS = [2, 0, 4, 2], [1, 0, 3, 2]


def tree_head(layers, context=None, *, width=WIDTH, labels=LABELS, **sizes):
    torch.manual_seed(0)
    task = TreeTask(tuple(map(str, range(labels))), pos_input=("A", "B"))
    settings = TreeSettings(layers=layers, **({"arc_width": 6, "label_width": 5} | sizes))
    return TreeHead(
        task,
        width=width,
        levels=1,
        settings=Settings(tree=settings, context=context or ContextSettings()),
    )


def scrambled(module):
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return module.eval()


def targets():
    return {
        "heads": torch.tensor([[NO_TARGET, *HEADS]]),
        "relations": torch.tensor([[NO_TARGET, *RELATIONS]]),
        "pos": torch.tensor([[0, 2, 3, 2, 1]]),
    }


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True)


def published(weights, x, layers, attention, siamese):
    """A, and each word's label distribution for its gold head."""

    def mlp(name, x):
        y = x @ weights[f"{name}.linear.weight"].T + weights[f"{name}.linear.bias"]
        return np.where(y > 0, y, 0.1 * y)

    def biaffine(name, x):
        h, d = mlp(f"{name}.as_head", x), mlp(f"{name}.as_dependent", x)
        u, b = weights[f"{name}.u.weight"], weights[f"{name}.u.bias"]
        return np.array([[h[j] @ u @ d[i] + h[j] @ b for j in nodes] for i in nodes])

    def attending(name, x):
        h, d = mlp(f"{name}.as_head", x), mlp(f"{name}.as_dependent", x)
        if attention == "concat":
            halves = [weights[f"{name}.of_{role}.weight"].T for role in ("dependent", "head")]
            big_p, p = np.concatenate(halves), weights[f"{name}.p.weight"][0]
            return np.array([[np.tanh([*d[i], *h[j]] @ big_p) @ p for j in nodes] for i in nodes])
        if attention == "biaffine":
            return biaffine(name, x)
        assert f"{name}.u.bias" not in weights
        u = weights[f"{name}.u.weight"] if attention == "general" else np.eye(h.shape[1])
        return np.array([[h[j] @ u @ d[i] for j in nodes] for i in nodes])

    nodes, terms = range(len(x)), []
    for t in range(layers):
        if siamese == "pseudo" or t == layers - 1:
            terms.append(biaffine(f"stack.scorers.{t if siamese == 'pseudo' else 0}", x))
        if t < layers - 1:
            name = f"stack.attentions.{t}"
            s = attending(f"{name}.scores", x)
            terms += [s] if siamese == "true" else []
            v = softmax(s / np.sqrt(WIDTH)) @ mlp(f"{name}.value", x)
            y = x + v @ weights[f"{name}.w.weight"].T
            y = (y - y.mean(1, keepdims=True)) / np.sqrt(y.var(1, keepdims=True) + 1e-5)
            x = y * weights[f"{name}.norm.weight"] + weights[f"{name}.norm.bias"]

    assert len(terms) == (1 if siamese == "non" else layers)
    a = softmax(weights["stack.mixture"])
    arcs = np.einsum("t,tij->ij", a, softmax(np.array(terms) / np.sqrt(WIDTH)))
    h, d = mlp("as_head", x), mlp("as_dependent", x)
    u1 = weights["labels.u1.weight"].reshape(LABELS, 5, 5)
    u2, c = weights["labels.u2.weight"].T, weights["labels.u2.bias"]
    labels = [
        softmax([h[j] @ u @ d[i] for u in u1] + np.concatenate([h[j], d[i]]) @ u2 + c)
        for i, j in enumerate(HEADS, 1)
    ]
    return arcs, np.array(labels)


@pytest.mark.parametrize("layers", [1, 2, 5])
@pytest.mark.parametrize("attention", ["biaffine", "general", "dot", "concat"])
@pytest.mark.parametrize("siamese", ["pseudo", "true", "non"])
def test_scores_and_loss_follow_the_equations(layers, attention, siamese):
    head = scrambled(tree_head(layers, attention=attention, siamese=siamese))
    x = torch.randn(1, 5, WIDTH)
    weights = {name: p.detach().double().numpy() for name, p in head.named_parameters()}
    arcs, labels = published(weights, x[0].double().numpy(), layers, attention, siamese)

    with torch.no_grad():
        log_arcs, as_dependent, as_head = head(x)
        label_scores = head.labels(as_dependent[0, 1:], as_head[0, HEADS])
        loss = head.loss(x, torch.ones(1, 5, dtype=torch.bool), targets())

    np.testing.assert_allclose(log_arcs[0].exp(), arcs, atol=1e-5)
    np.testing.assert_allclose(label_scores.softmax(-1), labels, atol=1e-5)
    arc_loss = -np.log(arcs[range(1, 5), HEADS]).mean()
    label_loss = -np.log(labels[range(4), RELATIONS]).mean()
    assert loss.item() == pytest.approx(0.55 * arc_loss + 0.45 * label_loss, rel=1e-4)


def test_the_layer_mix_follows_its_equation():
    mix, layers = scrambled(LayerMix(3)), torch.randn(3, 2, 4)
    weights = mix.scale.item() * softmax(mix.logits.detach().numpy())
    expected = np.einsum("l,lpw->pw", weights, layers.numpy())
    np.testing.assert_allclose(mix(list(layers)).detach(), expected, atol=1e-6)


PUBLISHED_CONTEXT = ContextSettings(projection=7, pos_width=3, lstm_layers=2, lstm_width=4)


@pytest.mark.parametrize("context", [None, PUBLISHED_CONTEXT])
def test_every_parameter_gets_a_gradient(context):
    head = tree_head(4, context)
    head.loss(torch.randn(1, 5, WIDTH), torch.ones(1, 5, dtype=torch.bool), targets()).backward()
    assert [n for n, p in head.named_parameters() if p.grad is None or not p.grad.any()] == []


def test_the_layers_share_no_parameters():
    stack = tree_head(3).stack
    every = [p.data_ptr() for _, p in stack.named_parameters(remove_duplicate=False)]
    assert len(every) == len(set(every))


@pytest.mark.parametrize("context", [None, PUBLISHED_CONTEXT])
def test_padding_changes_no_score(context):
    head = scrambled(tree_head(3, context))
    x, pos = torch.randn(2, 8, WIDTH), torch.randint(4, (2, 8))
    mask = torch.arange(8) < torch.tensor([[5], [8]])
    with torch.no_grad():
        padded, alone = head(x, pos, mask), head(x[:1, :5], pos[:1, :5])
    torch.testing.assert_close(padded[0][:1, :5, :5], alone[0], atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(padded[1][:1, :5], alone[1], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("layers", "expected"), [(1, 2_340_142), (5, 17_042_734)])
def test_the_published_sizes(layers, expected):
    head = tree_head(layers, width=1024, labels=46, arc_width=512, label_width=128)
    assert sum(p.numel() for p in head.parameters()) - layers == expected
