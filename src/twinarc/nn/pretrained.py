"""Fetching a Hugging Face encoder, and reading how its tokenizer frames a sentence."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from twinarc.errors import ModelError
from twinarc.model.folder import damaged, read_model_file
from twinarc.model.hub import HUB_PREFIX
from twinarc.model.pieces import PieceSpec
from twinarc.nn.pruning import narrow_attention, prune_transformer
from twinarc.settings.network import EncoderSettings

_NAMES_CODE = re.compile(r"^_|auto_map|_implementation")  # paths, and classes or kernels to fetch
# Eager attention exports as plain matrix products, and is as fast on short rows.
_OPTIONS: dict[str, Any] = {
    "attn_implementation": "eager",
    "dtype": torch.float32,
    "trust_remote_code": False,
}


@contextmanager
def _explain_load_errors(name: str) -> Iterator[str]:
    """Yield an encoder's name as transformers takes it, and explain a failure to load it."""
    if os.path.isdir(name.partition("/")[0]) and not os.path.exists(name):
        raise ModelError(  # transformers would send the mistyped path to the Hub
            f"cannot load the encoder {name!r}: no such folder. If it is on the Hugging Face Hub, "
            f"set encoder.name to {HUB_PREFIX}{name}."
        )
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield name.removeprefix(HUB_PREFIX)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"cannot load the encoder {name!r}: {reason}\nSet encoder.name to a model on the "
            "Hugging Face Hub, which needs a network the first time, or to a local folder."
        ) from None


def load_transformer(settings: EncoderSettings) -> Any:
    with _explain_load_errors(settings.name) as name:
        whole = _bare(transformers.AutoModel.from_pretrained(name, **_OPTIONS))
    return prune_transformer(whole, settings)


def architecture(transformer: Any) -> bytes:
    """The configuration as JSON, with nothing that points outside it."""
    described = {k: v for k, v in transformer.config.to_dict().items() if not _NAMES_CODE.search(k)}
    return json.dumps(described, indent=1, sort_keys=True).encode()


def blank_transformer(path: Path) -> Any:
    """A transformer with random weights, from a file of ``architecture``."""
    data = read_model_file(path)
    try:
        described = {k: v for k, v in json.loads(data).items() if not _NAMES_CODE.search(k)}
        config = transformers.AutoConfig.for_model(**described)
        model = transformers.AutoModel.from_config(config, **_OPTIONS)  # type: ignore[no-untyped-call]
        return narrow_attention(_bare(model))
    except Exception as error:  # each architecture checks its settings in its own way
        raise damaged(path, error) from None


def replace_embeddings(transformer: Any, rows: torch.Tensor) -> None:
    """Make these rows the transformer's table of pieces, which stays frozen if it was."""
    table = transformer.get_input_embeddings()
    table.weight = torch.nn.Parameter(rows, table.weight.requires_grad)
    table.num_embeddings = transformer.config.vocab_size = len(rows)


def _bare(model: Any) -> Any:
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    model.config.use_cache = False
    return model


def load_tokenizer(settings: EncoderSettings, transformer: Any) -> tuple[str, PieceSpec]:
    """The text of ``tokenizer.json``, and the special pieces that go around a sentence."""
    with _explain_load_errors(settings.name) as name:
        wrapper: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not hasattr(wrapper, "backend_tokenizer"):
        raise ModelError(f"the encoder {settings.name!r} has no tokenizer.json. Choose another.")
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()

    probe = tokenizer.encode("a")
    inside = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
    prefix, suffix = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
    special = tuple(sorted(wrapper.all_special_ids))
    unknown = next(i for i in (wrapper.unk_token_id, *special, 0) if i is not None)
    root = suffix[0] if suffix else unknown
    # RoBERTa spends two of its positions on padding; XLNet and T5 have no limit.
    positions = getattr(transformer.config, "max_position_embeddings", -1)
    spec = PieceSpec(
        prefix=tuple(prefix),
        root=root,
        suffix=tuple(suffix[1:] if settings.root_replaces_separator else suffix),
        unknown=unknown,
        mask=unknown if wrapper.mask_token_id is None else wrapper.mask_token_id,
        special=special,
        window=min(settings.window, positions - 2) if positions > 0 else settings.window,
        pieces_per_word=settings.pieces_per_word,
    )
    return tokenizer.to_str(), spec
