"""A vector for each treebank, by which shared networks follow each one's conventions."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from twinarc.model.treebanks import TREEBANK_STRIDE


class TreebankVectors(nn.Embedding):
    """They start from zero, and the first stays so: it stands for no treebank in particular."""

    def __init__(self, count: int, width: int) -> None:
        super().__init__(count, width, padding_idx=0, _weight=torch.zeros(count, width))

    def split_numbers(self, numbers: Tensor) -> tuple[Tensor, Tensor]:
        """The shapes or word classes themselves, and the vectors of the treebanks they carry."""
        treebanks = torch.div(numbers, TREEBANK_STRIDE, rounding_mode="trunc")
        return numbers - treebanks * TREEBANK_STRIDE, self(treebanks)
