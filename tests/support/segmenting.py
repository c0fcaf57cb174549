"""A segmenter that scores by rule, for testing what lies around its networks."""

import msgspec
import numpy as np

from twinarc.formats.files import string_blocks
from twinarc.formats.text import read_paragraphs
from twinarc.jobs.shards import segmented_sentences
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

from support import sentences_of, toy

TASK = SegmentationTask.learn(sentences_of(toy.treebank(60, seed=0)), reach=0, features=1000)


class Naive(SegmentationTask, frozen=True, dict=True):
    """Scores by rule: each sign is a token, and each of ``ends`` ends a sentence."""

    cuts_everywhere: bool = False
    cuts_signs: bool = True
    ends: str = ".!?"

    def inputs(self, characters):
        sign = ~np.array([chr(code).isalnum() for code in characters.folded], bool)
        sign &= self.cuts_signs
        scores = np.full((len(characters), len(Decision)), -2.0)
        scores[sign | np.roll(sign, -1) | self.cuts_everywhere, Decision.TOKEN] = 2
        scores[np.isin(characters.folded, list(map(ord, self.ends))), Decision.SENTENCE] = 2
        return super().inputs(characters) | {"scores": scores}

    def scores(self, inputs, backend):
        return inputs["scores"]


def naive(task=TASK, **changes):
    return Naive(**msgspec.structs.asdict(task) | {"spaces_in_words": False} | changes)


def segmented(text, task=None, read=read_paragraphs):
    return list(segmented_sentences(read(string_blocks(text)), task or naive(), None))


def forms(text, task=None):
    tokens = [token for sentence in segmented(text, task) for token in sentence.tokens]
    assert [text[slice(*token.span)] for token in tokens] == [token.form for token in tokens]
    return [token.form for token in tokens]


def assert_sentences(marked, task=None):
    """``‖`` marks each break."""
    found = [sentence.text for sentence in segmented(marked.replace("‖", ""), task)]
    assert found == [" ".join(part.split()) for part in marked.split("‖")]
