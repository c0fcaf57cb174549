"""A network of a new, smaller shape that takes over what it can from a trained model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from twinarc.backends.dense import DEFAULT_BATCH_SIZE, equal_length_batches
from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.model.folder import ModelFolder
from twinarc.model.pieces import Splitter, unpack
from twinarc.model.spec import Task
from twinarc.nn.building import build_network
from twinarc.nn.encoder import Encoder
from twinarc.nn.network import Network
from twinarc.nn.pruning import smaller_transformer
from twinarc.nn.recovery import rebuilt_network
from twinarc.settings.training import Settings, stored_settings
from twinarc.training.hardware.machine import chosen_device
from twinarc.training.transfer.refitting import refit

_SAMPLE_WORDS = 25_000  # many times a layer's units, so that least squares does not overfit


@torch.no_grad()
def reshaped_network(
    base: ModelFolder,
    tasks: Mapping[str, Task],
    settings: Settings,
    splitter: Splitter | None,
    sentences: Sequence[Sentence],
    treebanks: int = 0,
) -> Network:
    """The transformer is pruned to fit. Of the rest, a weight whose shape changes starts afresh."""
    whole = rebuilt_network(base, tasks, stored_settings(base), treebanks).eval()
    if whole.encoder is None or splitter is None or base.spec.reader:
        raise UsageError("training.reshape needs a model with a transformer and no reader.")
    # A command that names a bundled model must still run when a release makes that shallower.
    depth = whole.encoder.transformer.config.num_hidden_layers
    shape = replace(settings.encoder, layers=min(settings.encoder.layers, depth))
    transformer = smaller_transformer(whole.encoder.transformer, shape).eval()
    embedded = list(_embedded(whole.encoder, splitter, sentences))
    device = chosen_device(settings.machine)
    refit(
        transformer.to(device),
        whole.encoder.transformer.to(device),
        [batch.to(device) for batch in embedded],
        settings.encoder.activation_limit,
    )

    network = build_network(transformer.cpu(), tasks, None, None, settings, treebanks)
    old = whole.state_dict()
    for name, weight in network.state_dict().items():
        if name in old and old[name].shape == weight.shape and ".transformer." not in name:
            weight.copy_(old[name])
    return network.train()


def _embedded(
    encoder: Encoder, splitter: Splitter, sentences: Sequence[Sentence]
) -> Iterator[Tensor]:
    sample = sentences[:: 1 + sum(len(s.words) for s in sentences) // _SAMPLE_WORDS]
    rows = [w.codes for s in sample for w in splitter([word.form for word in s.words]).windows]
    for batch in equal_length_batches(map(len, rows), DEFAULT_BATCH_SIZE):
        inputs = unpack(np.array([rows[index] for index in batch]))
        yield encoder.embed(torch.as_tensor(inputs["pieces"]), torch.as_tensor(inputs["shapes"]))
