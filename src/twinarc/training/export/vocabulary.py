"""Trimming an encoder's vocabulary to the pieces that a model's languages need.

The special pieces and all single characters stay, so any word can still be spelled.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import exp, log, log1p
from typing import Any

import regex
from msgspec.structs import replace
from tokenizers import Tokenizer

from twinarc.model.pieces import PieceSpec
from twinarc.nn.pretrained import replace_embeddings
from twinarc.tasks.quotes import plain_letters, plain_quotes

_CHARACTER = regex.compile(r"(?:##|▁)?.|<0x\p{AHex}{2}>", regex.DOTALL)
_LONGEST_FORM = 100
_UNSEEN_CHARACTER = 1e-7
# Neighbouring characters are not independent witnesses, so their evidence is discounted.
_EVIDENCE_WEIGHT = 0.7


def needed_pieces(tokenizer_json: str, forms: Iterable[str], most: int) -> list[int] | None:
    """The ids to keep, in order, or ``None`` if the vocabulary has no more than ``most``.

    The pieces of ``forms`` are kept even beyond ``most``. The room that is left goes to common
    pieces that are spelled as those forms are, for words that training never showed.
    """
    tokenizer, described = Tokenizer.from_str(tokenizer_json), json.loads(tokenizer_json)
    numbers = tokenizer.get_vocab()
    if not 0 < most < len(numbers):
        return None
    texts = sorted({f" {plain_quotes(plain_letters(form[:_LONGEST_FORM]))}" for form in forms})
    words = [each.tokens for each in tokenizer.encode_batch(texts, add_special_tokens=False)]
    halves: dict[str, list[str]] = {}
    for whole, *parts in _merges(described["model"]):
        halves.setdefault(whole, []).extend(parts)
    kept: set[str] = set()

    def keep(piece: str) -> None:
        if piece in numbers and piece not in kept:
            kept.add(piece)
            for half in halves.get(piece, ()):  # BPE can only reach a piece through these
                keep(half)

    for piece in (
        *(added["content"] for added in described["added_tokens"]),
        described["model"].get("unk_token"),
        *filter(_CHARACTER.fullmatch, numbers),
        *(piece for word in words for piece in word),
    ):
        keep(piece)
    for piece in _likeliest_first(numbers, words):
        if len(kept) >= most:
            break
        keep(piece)
    return sorted(numbers[piece] for piece in kept)


def _likeliest_first(numbers: dict[str, int], words: Sequence[Sequence[str]]) -> list[str]:
    """By Zipf's law, as vocabularies list common pieces first, and by the fit of their letters."""
    own = _Spelling("".join(map(_letters, word)) for word in words)
    any_language = _Spelling(map(_letters, numbers))

    def likelihood(piece: str) -> float:
        odds = _EVIDENCE_WEIGHT * (own(_letters(piece)) - any_language(_letters(piece)))
        return min(odds, 0) - log1p(exp(-abs(odds))) - log1p(numbers[piece])

    return sorted(sorted(numbers), key=likelihood, reverse=True)


def _letters(piece: str) -> str:
    return piece.removeprefix("##")


class _Spelling:
    """A model of character trigrams, smoothed as by Witten and Bell (1991)."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._counts = Counter(gram for s in strings for grams in _grams(s) for gram in grams)
        self._kinds = Counter(gram[:-1] for gram in self._counts)
        self._totals: Counter[str] = Counter()
        for gram, count in self._counts.items():
            self._totals[gram[:-1]] += count

    def __call__(self, string: str) -> float:
        """The logarithm of the string's probability."""
        total = 0.0
        for grams in _grams(string):
            chance = _UNSEEN_CHARACTER
            for gram in grams:
                if kinds := self._kinds[gram[:-1]]:
                    chance = (self._counts[gram] + kinds * chance) / (
                        self._totals[gram[:-1]] + kinds
                    )
            total += log(chance)
        return total


def _grams(string: str) -> Iterator[list[str]]:
    """For each character, the unigram, bigram and trigram that end in it."""
    for end in range(1, len(string) + 1):
        yield [string[end - size : end] for size in (1, 2, 3) if size <= end]


def _merges(model: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each piece that BPE makes, and its two halves. Other kinds of tokenizer have none."""
    for left, right in model.get("merges", ()):
        yield left + right.removeprefix(model.get("continuing_subword_prefix") or ""), left, right


def trimmed_tokenizer(tokenizer_json: str, kept: Sequence[int]) -> str:
    """A tokenizer of these pieces alone, numbered in this order."""
    described = json.loads(tokenizer_json)
    model, numbers = described["model"], _renumbered(kept)
    # A special piece that the model's own list lacks would be numbered after all the others.
    special = {added["content"]: added["id"] for added in described["added_tokens"]}
    if model["type"] == "Unigram":
        entries = {old: [p, 0.0] for p, old in special.items()} | dict(enumerate(model["vocab"]))
        model["vocab"] = [entries[old] for old in kept]
        model["unk_id"] = numbers.get(model["unk_id"])
    else:
        pieces = special | model["vocab"]
        model["vocab"] = {p: numbers[old] for p, old in pieces.items() if old in numbers}
    if "merges" in model:
        merges = _merges(model)
        model["merges"] = [m[1:] for m in merges if all(piece in model["vocab"] for piece in m)]
    for added in described["added_tokens"]:
        added["id"] = numbers[added["id"]]
    described["post_processor"] = None  # it holds old ids, and PieceSpec frames the sentences
    return Tokenizer.from_str(json.dumps(described)).to_str()


def trimmed_spec(spec: PieceSpec, kept: Sequence[int]) -> PieceSpec:
    new = _renumbered(kept).__getitem__
    return replace(
        spec,
        **{name: new(getattr(spec, name)) for name in ("root", "unknown", "mask")},
        **{name: tuple(map(new, getattr(spec, name))) for name in ("prefix", "suffix", "special")},
    )


def trim_embeddings(transformer: Any, kept: Sequence[int]) -> None:
    """Keep only these rows of the transformer's table of pieces."""
    table, config, numbers = (
        transformer.get_input_embeddings(),
        transformer.config,
        _renumbered(kept),
    )
    replace_embeddings(transformer, table.weight.detach()[list(kept)])
    table.padding_idx = numbers.get(table.padding_idx)
    for name, old in config.to_dict().items():
        if name.endswith("_token_id") and isinstance(old, int):
            setattr(config, name, numbers.get(old))


def _renumbered(kept: Sequence[int]) -> dict[int, int]:
    return {old: new for new, old in enumerate(kept)}
