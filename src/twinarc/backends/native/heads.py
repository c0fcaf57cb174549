"""The twins of the tasks' heads, other than the tree's arcs.

``keeping`` gives a head that computes only some columns of each output, as a treebank needs.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.layers import Layers, Linear
from twinarc.backends.native.operations import BLOCK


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

    The outputs of ``u1`` are ``[width, label]``, so that a lane is a label. Both layers have their
    ``labels`` and then some more, up to a whole block.
    """

    u1: Linear
    u2: Linear
    labels: int

    @classmethod
    def of(cls, layers: Layers) -> LabelBiaffine:
        u1, u2 = layers.linear("u1"), layers.linear("u2")
        places = np.arange(u1.weights.outputs).reshape(u2.weights.outputs, -1).T
        return cls._arranged(u1, u2, places, np.arange(u2.weights.outputs))

    @classmethod
    def _arranged(cls, u1: Linear, u2: Linear, places: Ints, labels: Ints) -> LabelBiaffine:
        """``places[width, label]`` has the number of each of the outputs of ``u1``."""
        padded = np.resize(labels, len(labels) + -len(labels) % BLOCK)
        return cls(u1.keeping(places[:, padded].ravel()), u2.keeping(padded), len(labels))

    def keeping(self, columns: Mapping[str, Ints]) -> LabelBiaffine:
        places = np.arange(self.u1.weights.outputs).reshape(self.u1.grid.width, -1)
        return self._arranged(self.u1, self.u2, places[:, : self.labels], columns["relations"])

    def __call__(self, inputs: Mapping[str, Array]) -> dict[str, Floats]:
        as_dependent, as_head = inputs["as_dependent"], inputs["as_head"]
        scores = self.u2(np.concatenate([as_head, as_dependent], axis=1))
        self.u1.add_bilinear(as_dependent, as_head, scores)
        return {"relations": scores[:, : self.labels]}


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
