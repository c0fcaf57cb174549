"""From a batch's words to their vectors: pieces, the encoder, pooling and the reader."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Backend, Floats, Ints, offsets_of
from twinarc.batch import Batch
from twinarc.model.pieces import Splitter, unpack


def word_vectors(batch: Batch, splitter: Splitter, backend: Backend, *, pooler: bool) -> Floats:
    """Each node's vector: the mean of its pieces' states, or what the ``pooler`` makes of them."""
    codes, offsets, rows, counts = _windows(batch, splitter)
    states, bounds = backend.run("encoder", unpack(codes), offsets)["states"], offsets_of(counts)
    if pooler:
        return backend.run("pooler", {"pieces": states[rows]}, bounds)["words"]
    vectors = states.take(rows[bounds[:-1]], axis=0)
    if len(several := (counts > 1).nonzero()[0]):
        starts, counts = bounds[several], counts[several]
        totals = vectors[several] + states[rows[starts + 1]]
        for offset in range(2, max(counts.tolist())):
            longer = (counts > offset).nonzero()[0]
            totals[longer] += states[rows[starts[longer] + offset]]
        totals /= counts[:, None].astype(np.float32)
        vectors[several] = totals
    return vectors


def _windows(batch: Batch, splitter: Splitter) -> tuple[Ints, ...]:
    """The windows' codes and offsets, the rows of the nodes' pieces, and how many each node has."""
    forms, offsets = batch["form"].values(), [0]
    codes: list[int] = []
    rows: list[int] = []
    counts: list[int] = []
    for words in batch.packing.slices:
        pieces, root = splitter(forms[words]), len(rows)
        for window in pieces.windows:
            rows += range(len(codes) + window.kept.start, len(codes) + window.kept.stop)
            codes += window.codes
            offsets.append(len(codes))
        # The encoder has the root after the words, and the tasks want it before.
        rows.insert(root, rows.pop())
        counts += [1, *pieces.counts[:-1]]
    return tuple(np.fromiter(own, np.int64, len(own)) for own in (codes, offsets, rows, counts))
