"""The twins of the tasks' heads, other than the tree's arcs.

``keeping`` gives a head that computes only some columns of each output, as a treebank needs.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.layers import Layers, Linear


@dataclass(frozen=True)
class Classifiers:
    """A linear layer for each output, perhaps after a hidden one that reads the top level."""

    hidden: Linear | None
    outputs: Mapping[str, Linear]

    @classmethod
    def of(cls, layers: Layers, prefix: str) -> Classifiers:
        hidden = layers.mlp("hidden") if layers.has("hidden.linear.weight") else None
        return cls(hidden, {name: layers.linear(prefix + name) for name in layers.graph.outputs})

    def keeping(self, columns: Mapping[str, Ints]) -> Classifiers:
        return replace(self, outputs={n: self.outputs[n].keeping(c) for n, c in columns.items()})

    def __call__(self, inputs: Mapping[str, Array]) -> dict[str, Floats]:
        x = inputs["vectors"]
        if self.hidden is not None:
            x = self.hidden(x[:, -self.hidden.grid.width :])
        rows = next(iter(self.outputs.values())).quantize(x)
        return {name: output(rows) for name, output in self.outputs.items()}


@dataclass(frozen=True)
class LabelBiaffine:
    """score[k] = H·U₁[k]·Dᵀ + [H;D]·U₂[k] + c[k], for one arc at a time.

    The outputs of ``u1`` are ``[width, label]``, so that a lane is a label.
    """

    u1: Linear
    u2: Linear

    @classmethod
    def of(cls, layers: Layers) -> LabelBiaffine:
        u1 = layers.linear("u1")
        by_label = np.arange(u1.weights.outputs).reshape(-1, u1.grid.width)
        return cls(u1.keeping(by_label.T.ravel()), layers.linear("u2"))

    def keeping(self, columns: Mapping[str, Ints]) -> LabelBiaffine:
        labels = columns["relations"]
        by_width = np.arange(self.u1.weights.outputs).reshape(self.u1.grid.width, -1)
        return LabelBiaffine(self.u1.keeping(by_width[:, labels].ravel()), self.u2.keeping(labels))

    def __call__(self, inputs: Mapping[str, Array]) -> dict[str, Floats]:
        as_dependent, as_head = inputs["as_dependent"], inputs["as_head"]
        scores = self.u2(np.concatenate([as_head, as_dependent], axis=1))
        self.u1.kernels.add_row_products(as_head, self.u1(as_dependent), scores)
        return {"relations": scores}


class EdgeScorer:
    """edge(i, j) = depᵢᵀ·U·headⱼ + V·[depᵢ; headⱼ] + b, for roles of one level."""

    def __init__(self, layers: Layers) -> None:
        self.kernels = layers.kernels
        roles = ("dependent", "head", "label_dependent", "label_head")
        self.roles = layers.mlp(*(f"{role}.projections.0" for role in roles))
        self.u_and_v = layers.linear("u", "v")

    def __call__(self, inputs: Mapping[str, Array], offsets: Ints) -> dict[str, Floats]:
        dependent, head, as_dependent, as_head = self.roles.each(inputs["vectors"])
        u, v = self.u_and_v.each(dependent)
        sizes = offsets[1:] - offsets[:-1]
        edges = self.kernels.pair_products(u, head, offsets, 1)
        edges += v[:, 0].repeat(sizes.repeat(sizes))
        return {"arcs": edges, "as_dependent": as_dependent, "as_head": as_head}
