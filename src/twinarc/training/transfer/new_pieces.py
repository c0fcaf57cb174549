"""Giving a trimmed vocabulary back the pieces that a new language needs.

Without them its words are spelled almost letter by letter, and the plain encoder is a better start.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from twinarc.errors import ModelError
from twinarc.model.folder import ENCODER_FILE, TOKENIZER_FILE, ModelFolder
from twinarc.nn.pretrained import (
    architecture,
    blank_transformer,
    load_tokenizer,
    load_transformer,
    replace_embeddings,
)
from twinarc.settings.network import EncoderSettings
from twinarc.training.data.training_data import TrainingData
from twinarc.training.export.vocabulary import needed_pieces, trimmed_tokenizer

_WAY_OUT = "To train on the model's own pieces, set encoder.pieces_restored=0."


class RestoredPieces(NamedTuple):
    """The encoder's files, in which old pieces keep their ids, and the new pieces' vectors."""

    files: dict[str, bytes]
    vectors: Tensor


def lacks_pieces(base: ModelFolder, data: TrainingData) -> bool:
    """Whether the run teaches a model of many treebanks a language that it was not trimmed for."""
    spec, settings = base.spec, data.settings
    is_new = any(data.language(name) not in spec.languages for name in data.treebanks)
    is_wanted = settings.encoder.pieces_restored and not settings.training.reshape
    return bool(spec.pieces and spec.treebanks and is_new and is_wanted)


def restored_pieces(
    base: ModelFolder, settings: EncoderSettings, forms: Iterable[str]
) -> RestoredPieces | None:
    """What the pretrained encoder has for these forms and the base lacks, if anything."""
    try:
        pretrained = load_transformer(settings)
        whole_json, _ = load_tokenizer(settings, pretrained)
    except ModelError as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(
            f"{reason}\nA new language takes word pieces from that encoder, which needs a network "
            f"the first time. {_WAY_OUT}"
        ) from None
    whole = Tokenizer.from_str(whole_json).get_vocab()
    own = Tokenizer.from_buffer(base.checked(base.path / TOKENIZER_FILE)).get_vocab()
    if not own.keys() <= whole.keys():
        raise ModelError(f"{settings.name} no longer has the model's word pieces. {_WAY_OUT}")
    old = [whole[piece] for piece in sorted(own, key=own.__getitem__)]
    needed = needed_pieces(whole_json, forms, settings.pieces_restored) or whole.values()
    if not (new := sorted(set(needed) - set(old))):
        return None
    vectors = pretrained.get_input_embeddings().weight.detach()[new]
    transformer = blank_transformer(base.path / ENCODER_FILE)
    append_embeddings(transformer, vectors)
    files = {
        TOKENIZER_FILE: trimmed_tokenizer(whole_json, [*old, *new]).encode(),
        ENCODER_FILE: architecture(transformer),
    }
    return RestoredPieces(files, vectors)


def append_embeddings(transformer: Any, vectors: Tensor) -> None:
    """Add these rows to the transformer's table of pieces."""
    own = transformer.get_input_embeddings().weight.detach()
    replace_embeddings(transformer, torch.cat([own, vectors]))
