"""The changes that make new kinds of English from a treebank's sentences."""

import runpy

import pytest

from twinarc.document import Sentence
from twinarc.formats.lexicon import LexiconEntry

from support import ROOT, rows, sentences_of

Variants = runpy.run_path(str(ROOT / "recipes/english/variants.py"))["Variants"]
VARIANTS = Variants([LexiconEntry("septa", "septum", "NOUN", 1)])
HELPED = rows(
    "1 We we PRON PRP _ 4 nsubj",
    "2 would would AUX MD _ 4 aux",
    "3 have have AUX VB _ 4 aux",
    "4 cut cut VERB VBN _ 0 root",
    "5 walls wall NOUN NNS Number=Plur 4 obj _ SpaceAfter=No",
    "6 . . PUNCT . _ 4 punct",
)


@pytest.mark.parametrize(
    ("change", "text", "lemmas"),
    [
        (VARIANTS.contract_perfect, "We'd've cut walls.", "we would have cut wall ."),
        (VARIANTS.use_classical_plural, "We would have cut septa.", "we would have cut septum ."),
    ],
)
def test_a_change_keeps_the_tree(change, text, lemmas):
    (sentence,) = sentences_of(HELPED)
    assert change(sentence)
    (read,) = sentences_of(Sentence(sentence.tokens).to_conllu())
    assert (read.text, " ".join(word.lemma for word in read.words)) == (text, lemmas)
    assert [word.head for word in read.words] == [4, 4, 4, 0, 4, 4]


def test_a_change_that_does_not_fit_says_so():
    assert not VARIANTS.use_shant(*sentences_of(HELPED))
