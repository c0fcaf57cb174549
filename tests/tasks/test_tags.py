import numpy as np

from twinarc.tasks.base import Encoded, Options, TaskData
from twinarc.tasks.tags import TagTask

from support import rows, sentences_of

TREEBANK = sentences_of(rows("1 dogs _ NOUN NNS Number=Plur", "2 bark _ VERB VBP Tense=Pres"))


class Torn:
    """It leans to NOUN, and is sure of VBP and a tense."""

    def run(self, network, inputs):
        scores = {"upos": [1, 0], "xpos": [0, 4], "feats": [0, 4]}
        return {column: np.array([own], np.float32) for column, own in scores.items()}


def tagged(line, **options):
    (sentence,) = sentences_of(rows(line))
    encoded = Encoded([sentence], np.zeros((2, 1), np.float32), 1, Options(**options))
    TagTask.learn(TaskData("tags", TREEBANK, None, {})).annotate(encoded, Torn())
    (word,) = sentence.words
    return word.upos, word.xpos, word.feats, id(word) in encoded.corrections.retagged


def test_a_word_s_tags_are_a_combination_that_the_treebank_has():
    assert tagged("1 runs") == ("VERB", "VBP", "Tense=Pres", False)


def test_a_given_tag_steers_the_others_only_under_keep():
    assert tagged("1 runs _ NOUN", keep=True) == ("NOUN", "NNS", "Number=Plur", True)
    assert tagged("1 runs _ NOUN") == ("VERB", "VBP", "Tense=Pres", False)
