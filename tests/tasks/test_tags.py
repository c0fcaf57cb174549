import numpy as np

from twinarc.batch import Batch
from twinarc.tasks.base import Encoded, Options, TaskData
from twinarc.tasks.tags import RETAGGED, TagTask

from support import rows, sentences_of

TREEBANK = sentences_of(rows("1 dogs _ NOUN NNS Number=Plur", "2 bark _ VERB VBP Tense=Pres"))


class Torn:
    """It leans to NOUN, and is sure of VBP and a tense."""

    def run(self, network, inputs):
        scores = {"upos": [1, 0], "xpos": [0, 4], "feats": [0, 4]}
        return {column: np.array([own], np.float32) for column, own in scores.items()}


def tagged(line, **options):
    task, batch = (
        TagTask.learn(TaskData("tags", TREEBANK, {})),
        Batch.of(sentences_of(rows(line))),
    )
    scores = task.scores(Encoded(batch, np.zeros((2, 1), np.float32), None), Torn())
    found = task.decode(scores, batch, Options(**options))
    (word,) = found.sentences()[0].words
    return word.upos, word.xpos, word.feats, found[RETAGGED].values() == [True]


def test_a_word_s_tags_are_a_combination_that_the_treebank_has():
    assert tagged("1 runs") == ("VERB", "VBP", "Tense=Pres", False)


def test_a_given_tag_steers_the_others_only_under_keep():
    assert tagged("1 runs _ NOUN", keep=True) == ("NOUN", "NNS", "Number=Plur", True)
    assert tagged("1 runs _ NOUN") == ("VERB", "VBP", "Tense=Pres", False)
