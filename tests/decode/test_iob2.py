import itertools

import numpy as np
import pytest

from twinarc.decode.iob2 import best_tags
from twinarc.packing import Packing

TAGS = ["O", "B-X", "I-X", "B-Y", "I-Y"]


def well_formed(words):
    for path in itertools.product(range(len(TAGS)), repeat=words):
        pairs = itertools.pairwise(["O", *(TAGS[tag] for tag in path)])
        if all(own[0] != "I" or before[1:] == own[1:] for before, own in pairs):
            yield path


@pytest.mark.parametrize("seed", range(30))
def test_each_sentence_gets_its_best_well_formed_path(seed):
    packing = Packing([1, 4, 2, 3, 1])
    scores = np.random.default_rng(seed).normal(size=(packing.words, len(TAGS))).astype("float32")
    found = best_tags(scores, packing)
    for words in packing.slices:
        own = scores[words]
        best = max(well_formed(len(own)), key=lambda path: own[range(len(own)), path].sum())
        assert tuple(found[words]) == best


def test_an_entity_does_not_run_on_into_the_next_sentence():
    scores = np.array([[0, 9, 0], [0, 1, 9]], "float32")
    assert best_tags(scores, Packing([2])).tolist() == [1, 2]
    assert best_tags(scores, Packing([1, 1])).tolist() == [1, 1]
