"""From a model folder's ONNX files back to torch weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from twinarc.arrays import Array
from twinarc.entities import OUTSIDE
from twinarc.model.folder import ENCODER_FILE, ModelFolder, damaged
from twinarc.model.spec import Task
from twinarc.nn.building import build_network
from twinarc.nn.network import Network
from twinarc.nn.parts import Part
from twinarc.nn.pretrained import blank_transformer
from twinarc.settings.training import Settings
from twinarc.tasks.entities import ENTITIES, EntityTask

# Unless it is given a donor, a new label has no weights, and a bias this far below the rest.
_NEW_LABEL_BIAS = -5.0


def recovered_weights(folder: ModelFolder, network: str) -> dict[str, Tensor]:
    """By torch's names. Quantising them again gives the same integers."""
    path = folder.network_file(network)
    data = folder.checked(path)
    try:
        model = onnx.load_from_string(data)
        stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        weights = dict(_plain(name, stored) for name in stored)
        weights |= {entry.key: weights[entry.value] for entry in model.metadata_props}
    except Exception as error:  # protobuf's and NumPy's errors share no other base
        raise damaged(path, error) from None
    return {name: torch.from_numpy(np.array(array, order="C")) for name, array in weights.items()}


def _plain(name: str, stored: Mapping[str, Array]) -> tuple[str, Array]:
    array = stored[name]
    if name.endswith(".int8"):
        name = name.removesuffix(".int8")
        array = array * stored[f"{name}.scale"]
    return (name.removesuffix(".T"), array.T) if name.endswith(".T") else (name, array)


@torch.no_grad()
def inherit(parts: Mapping[str, Part], folder: ModelFolder) -> None:
    """Give each part the folder's weights. What the folder lacks stays as it was initialised."""
    for network in parts.keys() & set(folder.spec.networks):
        weights = recovered_weights(folder, network)
        for name, parameter in parts[network].module.named_parameters():
            if (old := weights.get(name)) is None:
                continue
            if old.shape == parameter.shape:
                parameter.copy_(old)
            elif old.ndim and old.shape[1:] == parameter.shape[1:] and len(old) < len(parameter):
                parameter.fill_(old.min() + _NEW_LABEL_BIAS if name.endswith("bias") else 0)
                parameter[: len(old)] = old
            else:
                raise damaged(folder.network_file(network), f"{name} has the wrong shape")


def rebuilt_network(
    folder: ModelFolder, tasks: Mapping[str, Task], settings: Settings, treebanks: int = 0
) -> Network:
    """The folder's network, with heads for ``tasks``, which may have more labels than its own.

    ``treebanks`` is the number of treebank vectors, if that is more than it has.
    """
    treebanks = max(treebanks, folder.spec.treebank_vectors)
    transformer = blank_transformer(folder.path / ENCODER_FILE) if folder.spec.pieces else None
    vectors = None
    if settings.reader.vectors:
        vectors = recovered_weights(folder, "reader")["tables.words.weight"]
    network = build_network(transformer, tasks, folder.spec.reader, vectors, settings, treebanks)
    parts, old, new = network.parts(), folder.spec.tasks.get(ENTITIES), tasks.get(ENTITIES)
    if isinstance(old, EntityTask) and isinstance(new, EntityTask) and old.types != new.types:
        _inherit_shared_types(parts.pop(ENTITIES), folder, old.tags, new.tags)
    inherit(parts, folder)
    return network


@torch.no_grad()
def _inherit_shared_types(
    part: Part, folder: ModelFolder, old: Sequence[str], new: Sequence[str]
) -> None:
    """Start a head of other entity types from the folder's, if they have a type in common."""
    shared = [tag for tag in new if tag in old]
    if shared == [OUTSIDE]:
        return
    weights = recovered_weights(folder, ENTITIES)
    for name, parameter in part.module.named_parameters():
        if name.startswith("hidden."):
            parameter.copy_(weights[name])
        else:
            parameter[[*map(new.index, shared)]] = weights[name][[*map(old.index, shared)]]
