import json
import pickle

from twinarc import Document

from support import rows, sentences_of

CONLLU = rows(
    "# sent_id = s1",
    "1 The _ _ _ _ 3 det",
    "2 old _ _ _ _ 3 amod",
    "3 mill _ _ _ _ 4 nsubj",
    "4 turns _ _ _ _ 0 root",
    "4.1 _ _ _ _ _ _ _ 4:conj",
)


def test_walking_the_tree():
    (sentence,) = sentences_of(CONLLU)
    the, old, mill, turns = sentence.words
    assert (sentence.id, sentence.text, sentence.root) == ("s1", "The old mill turns", turns)
    assert (the.parent, turns.parent) == (mill, None)
    assert (mill.children, old.children) == ([the, old], [])
    assert mill.subtree == [the, old, mill]


def test_a_cycle_does_not_hang_subtree():
    (sentence,) = sentences_of(rows("1 a _ _ _ _ 2", "2 b _ _ _ _ 1"))
    assert sentence.words[0].subtree == sentence.words


def test_copies_stand_alone():
    (sentence,) = sentences_of(CONLLU)
    for copy in (sentence.copy(), pickle.loads(pickle.dumps(sentence))):
        assert copy == sentence
        copy.words[0].head = 4
        assert copy.words[0].parent is copy.tokens[3].words[0]
        assert sentence.words[0].head == 3


def test_json():
    first, _ = json.loads(Document(sentences_of(CONLLU * 2)).to_json())["sentences"]
    assert first["tokens"][1] == {"form": "old", "span": None, "words": [2], "misc": None}
    assert (first["words"][3]["head"], first["words"][3]["lemma"]) == (0, None)
    assert (first["empty_nodes"][0]["id"], first["empty_nodes"][0]["deps"]) == ("4.1", "4:conj")
    assert json.loads(Document([]).to_json()) == {"sentences": []}
