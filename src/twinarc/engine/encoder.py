"""From a batch's words to their vectors: pieces, the encoder, pooling and the reader."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from twinarc.arrays import Backend, Floats, Ints, offsets_of, ranges
from twinarc.batch import Batch
from twinarc.model.pieces import Pieces, Splitter, node_pieces, unpack


def word_vectors(batch: Batch, splitter: Splitter, backend: Backend, *, pooler: bool) -> Floats:
    """Each node's vector: the mean of its pieces' states, or what the ``pooler`` makes of them."""
    forms = batch["form"].values()
    pieces = [splitter(forms[words]) for words in batch.packing.slices]
    states, kept = _piece_states(pieces, backend)
    starts, counts = node_pieces(pieces)
    if pooler:
        inputs = {"pieces": states[kept[ranges(starts, counts)]]}
        return backend.run("pooler", inputs, offsets_of(counts))["words"]
    vectors = states[kept[starts]]
    several = np.flatnonzero(counts > 1)
    totals = vectors[several]
    for offset in range(1, counts.max()):
        longer = np.flatnonzero(counts[several] > offset)
        totals[longer] += states[kept[starts[several[longer]] + offset]]
    vectors[several] = totals / counts[several, None].astype(np.float32)
    return vectors


def _piece_states(pieces: Sequence[Pieces], backend: Backend) -> tuple[Floats, Ints]:
    """The encoder's state at every position of every window, and the rows that are kept."""
    windows = [window for sentence in pieces for window in sentence.windows]
    offsets = offsets_of([len(window.codes) for window in windows])
    inputs = unpack(np.array([*chain.from_iterable(w.codes for w in windows)], np.int64))
    firsts, sizes = np.array([(window.kept.start, len(window.kept)) for window in windows]).T
    return backend.run("encoder", inputs, offsets)["states"], ranges(offsets[:-1] + firsts, sizes)
