"""The twin of ``nn.encoder``, for transformers of BERT's family."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.graph import Graph
from twinarc.backends.native.layers import Layers, add_treebank_vectors
from twinarc.backends.native.operations import Activation, Quantized
from twinarc.model.pieces import Shape

_LAYER = "transformer.encoder.layer.{}"


class Architecture(msgspec.Struct, frozen=True):
    """From ``encoder.json``. A transformer that does not fit these types is not ours to run."""

    model_type: Literal["bert", "roberta", "xlm-roberta"]
    hidden_act: Literal["relu", "gelu"]
    hidden_size: Annotated[int, msgspec.Meta(ge=1)]
    num_attention_heads: Annotated[int, msgspec.Meta(ge=1)]
    position_embedding_type: Literal["absolute"] = "absolute"
    is_decoder: bool = False


class TransformerLayer:
    def __init__(self, layers: Layers, name: str, architecture: Architecture) -> None:
        self.kernels = layers.kernels
        self.query_key_value = layers.linear(
            *(f"{name}.attention.self.{role}" for role in ("query", "key", "value"))
        )
        self.attention_output = layers.linear(f"{name}.attention.output.dense")
        self.attention_norm = layers.layer_norm(f"{name}.attention.output.LayerNorm")
        activation = Activation[architecture.hidden_act.upper()]
        self.intermediate = layers.linear(f"{name}.intermediate.dense", activation=activation)
        self.output = layers.linear(f"{name}.output.dense")
        self.output_norm = layers.layer_norm(f"{name}.output.LayerNorm")
        head_width = architecture.hidden_size // architecture.num_attention_heads
        self.heads, self.scale = self.attention_output.grid.width // head_width, head_width**-0.5

    def __call__(self, x: Floats, rows: Quantized, offsets: Ints) -> None:
        """Update x, which ``rows`` has as bytes. The last norm is left to the caller."""
        query, key, value = self.query_key_value.each(rows)
        attended = self.kernels.attend(query, key, value, offsets, self.heads, self.scale)
        self.attention_output(attended, add_to=x)
        rows = self.attention_norm.input_for(self.intermediate, x)
        self.output(self.intermediate.input_for(self.output, rows), add_to=x)


class Encoder:
    def __init__(self, layers: Layers, architecture: Architecture) -> None:
        _check_against_graph(architecture, layers.graph)
        self.kernels = layers.kernels
        self.pieces = layers.embedding("transformer.embeddings.word_embeddings")
        self.treebanks = layers.optional_embedding("treebanks")
        self.shapes = layers.embedding("shapes")
        self.token_types = layers.embedding("transformer.embeddings.token_type_embeddings")
        self.positions = layers.embedding("transformer.embeddings.position_embeddings")
        self.norm = layers.layer_norm("transformer.embeddings.LayerNorm")
        self.layers = [
            TransformerLayer(layers, _LAYER.format(number), architecture)
            for number in range(layers.count(f"{_LAYER}.output.dense.weight"))
        ]
        self.first_position = _first_position(architecture, layers.graph)
        self.casing = _reads_casing(layers.graph)
        logits = layers.floats("mix.logits")
        weights = layers.floats("mix.scale") * np.exp(logits - np.logaddexp.reduce(logits))
        self.mix: list[float] = np.pad(weights, (len(self.layers) - len(weights), 0)).tolist()

    def embed(self, pieces: Ints, shapes: Ints, offsets: Ints) -> Floats:
        x = self.pieces(pieces)
        shapes = add_treebank_vectors(self.treebanks, shapes, x)
        self.shapes(shapes if self.casing else shapes * (shapes == Shape.ROOT), add_to=x)
        self.token_types(np.zeros(len(x), np.int64), add_to=x)
        places = np.arange(len(x)) - offsets[:-1].repeat(offsets[1:] - offsets[:-1])
        return self.positions(places + self.first_position, add_to=x)

    def __call__(self, inputs: Mapping[str, Array], offsets: Ints) -> dict[str, Floats]:
        x = self.embed(inputs["pieces"], inputs["shapes"], offsets)
        rows = self.norm.input_for(self.layers[0].query_key_value, x)
        states = np.zeros(x.shape, np.float32)
        readers = [*self.layers[1:], None]
        for layer, reader, weight in zip(self.layers, readers, self.mix, strict=True):
            layer(x, rows, offsets)
            if reader is None:
                layer.output_norm(x)
            else:
                rows = layer.output_norm.input_for(reader.query_key_value, x)
            if weight:
                self.kernels.add_scaled(x, weight, states)
        return {"states": states}


def _check_against_graph(architecture: Architecture, graph: Graph) -> None:
    """No checksum covers ``encoder.json``, so the graph has the last word."""
    softmax = next(n for n in graph.nodes("Softmax") if graph.maker(n.inputs[0]))
    scaling = graph.maker(softmax.inputs[0])
    head_width = architecture.hidden_size // architecture.num_attention_heads
    if (
        architecture.is_decoder
        or (architecture.hidden_act == "gelu") != bool(graph.nodes("Erf"))
        or not (scaling and scaling.operator == "Mul")
        or abs(graph.constant(scaling.inputs[1]) ** 2 * head_width - 1) > 1e-5
    ):
        raise ValueError("the graph is not that of a plain BERT with these settings")


def _first_position(architecture: Architecture, graph: Graph) -> int:
    """RoBERTa counts positions from after its padding."""
    if architecture.model_type == "bert":
        return 0
    return int(graph.constant(graph.nodes("Range")[0].inputs[0]))


def _reads_casing(graph: Graph) -> bool:
    """Without casing, the shapes are multiplied by a mask before they are looked up."""
    table = graph.stored_name("shapes.weight")
    (look_up,) = graph.nodes("Gather", table) + graph.nodes("Gather", f"{table}.int8")
    maker = graph.maker(look_up.inputs[1])
    return maker is None or maker.operator != "Mul"
