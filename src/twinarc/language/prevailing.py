"""Which languages prevail among the documents of one file or stream."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats

_MOST_LEAD = 2.5  # in log odds, chosen on dev data; any clearer evidence overrules the others
_UNSEEN_COUNT = 0.05  # documents
_MEMORY = 0.5  # the share of earlier counts that outlasts a block
_ROUNDS = 10


class Prevalence:
    """How many documents are in each language, estimated by expectation maximisation."""

    def __init__(self, languages: int) -> None:
        self._counts = np.zeros(languages)

    def priors(self, evidence: Floats) -> Floats:
        """``[document, language]``: the log odds that the other documents give, at most 0.

        ``evidence`` has the log odds that each document of the next block gives by itself.
        """
        own = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        is_telling = np.ptp(evidence, axis=1, keepdims=True) > 0
        earlier = _MEMORY * self._counts
        shares = np.zeros_like(own)
        for _ in range(_ROUNDS):
            shares = own * (_UNSEEN_COUNT + earlier + shares.sum(axis=0))
            shares *= is_telling / shares.sum(axis=1, keepdims=True)
        self._counts = earlier + shares.sum(axis=0)
        others = np.log(_UNSEEN_COUNT + (self._counts - shares).clip(min=0))
        priors: Floats = (others - others.max(axis=1, keepdims=True)).clip(min=-_MOST_LEAD)
        return priors
