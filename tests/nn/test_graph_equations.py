"""The graph decoder against the published equations, written out in NumPy a cell at a time."""

import numpy as np
import pytest
import torch

from twinarc.nn.graph_decoder import GraphDecoder
from twinarc.nn.graph_heads import BilexicalHead
from twinarc.nn.lstm import BiLSTM
from twinarc.nn.reader import PiecePooler
from twinarc.settings.network import GraphSettings
from twinarc.settings.training import Settings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.edges import edge_targets

WIDTH, WORDS = 6, 4
ARCS = {(1, 2): 0, (3, 2): 1, (3, 4): 2}
TOPS = [0, 1, 0, 0]
MASK = torch.ones(1, WORDS + 1, dtype=torch.bool)
TARGETS = {
    "edges": torch.tensor(
        edge_targets(
            [(*pair, n) for pair, n in ARCS.items()],
            WORDS,
            {0: 0, 1: 1, 2: 2},
            root=False,
            loops=False,
        )
    ).long()[None],
    "tops": torch.tensor([[NO_TARGET, *TOPS]]),
}


def graph_head(levels):
    torch.manual_seed(0)
    task = BilexicalTask("dm", "dm", ("a", "b", "c"), {}, None)
    settings = GraphSettings(edge_width=5, label_width=4, label_weight=0.3, loss_weight=1)
    head = BilexicalHead(task, width=WIDTH, levels=levels, settings=Settings(graph=settings))
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return head.eval()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def published(weights, r):
    """Edge scores and the loss, from the levels r[0], r[1], …"""

    def linear(name, x):
        return weights[f"{name}.weight"] @ x + weights[f"{name}.bias"]

    def mlp(name, x):
        y = linear(f"{name}.linear", x)
        return np.where(y > 0, y, 0.1 * y)

    def sfu(name, x, y):
        c = np.concatenate([x, y, x * y, x - y])
        g = sigmoid(linear(f"{name}.gate", c))
        return g * np.tanh(linear(f"{name}.update", c)) + (1 - g) * x

    def role(name, i):
        name = f"decoder.scorer.{name}"
        h = [mlp(f"{name}.projections.{level}", r[level][i]) for level in range(len(r))]
        if len(r) == 1:
            return h[0]
        return sfu(f"{name}.fusions.1", h[2], sfu(f"{name}.fusions.0", h[1], h[0]))

    def biaffine(x, y, u, v, b):
        return np.array([x @ matrix @ y for matrix in u]) + v @ np.concatenate([x, y]) + b

    def edge(i, j):
        u, v = (f"decoder.scorer.{name}" for name in "uv")
        both = np.concatenate([weights[f"{v}.weight"][0], weights[f"{u}.bias"]])
        x, y = role("dependent", i), role("head", j)
        return biaffine(x, y, [weights[f"{u}.weight"].T], both, weights[f"{v}.bias"])[0]

    def label(i, j):
        u = weights["decoder.labels.u1.weight"].reshape(3, 4, 4)
        v, b = weights["decoder.labels.u2.weight"], weights["decoder.labels.u2.bias"]
        scores = biaffine(role("label_head", j), role("label_dependent", i), u, v, b)
        return np.exp(scores) / np.exp(scores).sum()

    def cross_entropy(score, truth):
        return -np.log(sigmoid(score) if truth else 1 - sigmoid(score))

    words = range(1, WORDS + 1)
    edges = [cross_entropy(edge(i, j), (i, j) in ARCS) for i in words for j in words if i != j]
    labels = [-np.log(label(*pair)[number]) for pair, number in ARCS.items()]
    tops = [
        cross_entropy(linear("nodes.outputs.tops", mlp("nodes.hidden", r[-1][i])), TOPS[i - 1])
        for i in words
    ]
    loss = 0.7 * np.mean(edges) + 0.3 * np.mean(labels) + np.mean(tops)
    return [[edge(i, j) for j in words] for i in words], loss


@pytest.mark.parametrize("levels", [1, 3])
def test_scores_and_loss_follow_the_equations(levels):
    head, r = graph_head(levels), torch.randn(levels, WORDS + 1, WIDTH)
    weights = {name: p.detach().double().numpy() for name, p in head.named_parameters()}
    edges, loss = published(weights, r.double().numpy())

    vectors = torch.cat(list(r), dim=-1)[None]
    with torch.no_grad():
        np.testing.assert_allclose(head.decoder.scorer(vectors)[0][0, 1:, 1:], edges, atol=1e-4)
        assert head.loss(vectors, MASK, TARGETS).item() == pytest.approx(loss, rel=1e-4)


def test_the_edge_loss_by_word_is_a_sum_over_its_possible_heads():
    def edge_loss(averaging):
        torch.manual_seed(0)
        settings = GraphSettings(edge_loss=averaging, label_weight=0, dropout=0)
        decoder = GraphDecoder("dm", width=WIDTH, levels=1, labels=1, settings=settings)
        targets = edge_targets([(1, 2, "A")], WORDS, {"A": 0}, root=False, loops=False)
        return decoder.graph_loss(
            torch.randn(1, WORDS + 1, WIDTH), torch.tensor(targets)[None].long()
        )

    assert edge_loss("by-word").item() == pytest.approx((WORDS - 1) * edge_loss("by-pair").item())


def test_every_level_and_parameter_gets_a_gradient():
    head, r = graph_head(3), torch.randn(3, WORDS + 1, WIDTH, requires_grad=True)
    head.loss(torch.cat(list(r), dim=-1)[None], MASK, TARGETS).backward()
    assert all(level.any() for level in r.grad)
    assert [n for n, p in head.named_parameters() if p.grad is None or not p.grad.any()] == []


def test_the_bilstm_is_torch_s_own_whatever_the_padding():
    torch.manual_seed(0)
    ours, theirs = BiLSTM(3, 2), torch.nn.LSTM(3, 2, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": p for name, p in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    x, mask = torch.randn(2, 6, 3), torch.arange(6) < torch.tensor([[4], [6]])
    torch.testing.assert_close(ours(x, mask)[:1, :4], theirs(x[:1, :4])[0])
    torch.testing.assert_close(ours(x), theirs(x)[0])


def test_each_word_is_composed_from_its_own_pieces():
    pooler, pieces = PiecePooler(width=3, hidden=2), torch.randn(6, 3)
    pooled = pooler.pool(pieces, torch.tensor([1, 1, 2, 3, 3, 0]), 5)
    for node, own in ((1, pieces[:2]), (2, pieces[2:3]), (3, pieces[3:5]), (0, pieces[5:])):
        torch.testing.assert_close(pooled[node], pooler(own[None])[0])
