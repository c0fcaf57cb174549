"""The twins of ``nn.stack`` and of the tree's head, for biaffine attention without a BiLSTM."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.layers import Layers
from twinarc.backends.native.operations import Quantized


class Biaffine:
    """score[i, j] = Hⱼ·(U·Dᵢᵀ + b), as its two factors."""

    def __init__(self, layers: Layers, name: str) -> None:
        self.roles = layers.mlp(f"{name}.as_dependent", f"{name}.as_head")
        self.u = layers.linear(f"{name}.u") if layers.has(f"{name}.u.weight") else None

    def __call__(self, x: Quantized) -> tuple[Floats, Floats]:
        dependents, heads = self.roles.each(x)
        return dependents if self.u is None else self.u(dependents), heads


class Attention:
    def __init__(self, layers: Layers, name: str) -> None:
        self.scores = Biaffine(layers, f"{name}.scores")
        self.value = layers.mlp(f"{name}.value")
        self.w = layers.linear(f"{name}.w")
        self.norm = layers.layer_norm(f"{name}.norm")


class TreeArcs:
    """log A = log Σₜ aₜ·softmax(Aᵗ/√w), and each node's vectors for labelling."""

    def __init__(self, layers: Layers) -> None:
        self.kernels = layers.kernels
        has_projection = layers.has("context.projection.weight")
        self.projection = layers.linear("context.projection") if has_projection else None
        self.pos = layers.optional_embedding("context.pos")
        self.scorers = [
            Biaffine(layers, f"stack.scorers.{t}")
            for t in range(layers.count("stack.scorers.{}.as_head.linear.weight"))
        ]
        self.attentions = [
            Attention(layers, f"stack.attentions.{t}")
            for t in range(layers.count("stack.attentions.{}.w.weight"))
        ]
        self.roles = layers.mlp("as_dependent", "as_head")
        self.scale = self.roles.grid.width**-0.5
        mixture = layers.floats("stack.mixture")
        self.log_weights: list[float] = (mixture - np.logaddexp.reduce(mixture)).tolist()
        self.siamese = "pseudo" if len(self.scorers) > 1 else "true" if len(mixture) > 1 else "non"

    def context(self, inputs: Mapping[str, Array]) -> Floats:
        """X¹, in an array that may be changed."""
        x: Floats = inputs["vectors"]
        x = x.copy() if self.projection is None else self.projection(x)
        return x if self.pos is None else np.hstack([x, self.pos(inputs["pos"])])

    def __call__(self, inputs: Mapping[str, Array], offsets: Ints) -> dict[str, Floats]:
        x, factors = self.context(inputs), []
        rows = self.roles.quantize(x)
        for t, attention in enumerate(self.attentions):
            query, key = attention.scores(rows)
            if self.siamese == "pseudo":
                factors.append(self.scorers[t](rows))
            elif self.siamese == "true":
                factors.append((query, key))
            values = attention.value(rows)
            attention.w(self.kernels.attend(query, key, values, offsets, 1, self.scale), add_to=x)
            rows = attention.norm.input_for(self.roles, x)
        factors.append(self.scorers[-1](rows))
        logits = [self.kernels.pair_products(*pair, offsets, self.scale) for pair in factors]
        arcs = np.full(len(logits[0]), -np.inf, np.float32)
        for own, log_weight in zip(logits, self.log_weights, strict=True):
            self.kernels.add_softmax(own, offsets, log_weight, arcs)
        as_dependent, as_head = self.roles.each(rows)
        return {"arcs": arcs, "as_dependent": as_dependent, "as_head": as_head}
