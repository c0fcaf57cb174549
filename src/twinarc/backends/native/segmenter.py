"""The twin of ``nn.segmenter``: dilated convolutions over passages laid end to end."""

from __future__ import annotations

from collections.abc import Mapping

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.layers import Layers, add_treebank_vectors
from twinarc.backends.native.operations import Activation

_CLASS_GAIN = 4


class DilatedBlock:
    def __init__(self, layers: Layers, name: str, dilation: int) -> None:
        self.kernels, self.dilation = layers.kernels, dilation
        self.linear = layers.linear(f"{name}.linear", activation=Activation.RELU)
        self.norm = layers.layer_norm(f"{name}.norm")

    def __call__(self, x: Floats, before: Ints, after: Ints) -> Floats:
        rows = self.kernels.quantize_neighbours(x, before, after, self.dilation, self.linear.grid)
        return self.norm(self.linear(rows, add_to=x))


class Convolutions:
    """``reach`` is how many rows it reads on each side."""

    def __init__(self, layers: Layers) -> None:
        self.features = layers.embedding("features")
        self.projection = layers.linear("projection")
        self.treebanks = layers.optional_embedding("treebanks", _CLASS_GAIN)
        self.classes = layers.optional_embedding("classes", _CLASS_GAIN)
        self.norm = layers.layer_norm("norm")
        tests = layers.graph.nodes("GreaterOrEqual", reading="before")
        dilations = [int(layers.graph.constant(test.inputs[1])) for test in tests]
        self.blocks = [DilatedBlock(layers, f"blocks.{i}", d) for i, d in enumerate(dilations)]
        self.decisions = layers.linear("decisions")
        self.reach = sum(dilations)

    def __call__(self, inputs: Mapping[str, Array]) -> dict[str, Floats]:
        x = self.projection(self.features(inputs["features"]))
        if self.classes is not None:
            self.classes(add_treebank_vectors(self.treebanks, inputs["classes"], x), add_to=x)
        x = self.norm(x)
        for block in self.blocks:
            x = block(x, inputs["before"], inputs["after"])
        return {"ends": self.decisions(x)}
