from twinarc.entities import EntitySpan, set_entity_spans
from twinarc.settings.training import AugmentationSettings
from twinarc.training.data.augmentation import Augmenter

from support import assert_tree, rows, sentences_of

PRESENT = "Mood=Ind|Number=Sing|Person=3|Tense=Pres"
TREEBANK = sentences_of(
    "".join(rows(f"1 {v}s {v} VERB VBZ {PRESENT} 0 root") for v in ("eat", "see", "run", "get"))
    + rows("1 Go go VERB VB Mood=Imp 0 root")
)
(STORM,) = sentences_of(
    rows(
        "1 The the DET DT PronType=Art 2 det",
        "2 storm storm NOUN NN Number=Sing 4 nsubj",
        "3 has have AUX VBZ _ 4 aux",
        "4 damaged damage VERB VBN _ 0 root",
        "5 a a DET DT PronType=Art 6 det",
        "6 wall wall NOUN NN Number=Sing 4 obj",
        "7 . . PUNCT . _ 4 punct",
    )
)


def changed(sentence=STORM, **shares):
    copies = list(Augmenter(TREEBANK, 1).copies([sentence] * 60, AugmentationSettings(**shares)))
    for copy in copies:
        assert_tree(copy)
    return {" ".join(word.form for word in copy.words): copy for copy in copies}


def test_headlines_are_in_the_present_and_keep_their_analysis():
    found = changed(headlines=1)
    assert found.keys() == {
        "Storm Damages Wall",
        "STORM DAMAGES WALL",
        "Storm damages wall",
        "The storm damages a wall .",
    }
    assert [(w.lemma, w.xpos, w.head, w.deprel) for w in found["Storm Damages Wall"].words] == [
        ("storm", "NN", 2, "nsubj"),
        ("damage", "VBZ", 0, "root"),
        ("wall", "NN", 2, "obj"),
    ]


def test_orders_have_no_subject():
    found = changed(imperatives=1)
    assert found.keys() == {"Damage wall", "Damage wall .", "Damage a wall", "Damage a wall ."}
    assert found["Damage wall"].root.feats == "Mood=Imp"


def test_recasing_changes_copies_and_leaves_the_treebank_alone():
    assert changed(title_case=1, upper_case=1, lower_case=1).keys() == {
        "The Storm Has Damaged a Wall .",
        "The Storm Has Damaged A Wall .",
        "THE STORM HAS DAMAGED A WALL .",
        "the storm has damaged a wall .",
    }
    assert STORM.words[1].form == "storm"


def test_a_treebank_without_such_verbs_gives_no_headline_or_order():
    shares = AugmentationSettings(headlines=1, imperatives=1)
    assert not list(Augmenter([STORM], 1).copies([STORM], shares))


def test_a_copy_keeps_whole_entities_or_teaches_none():
    storm = STORM.copy()
    set_entity_spans(storm.tokens, [EntitySpan(0, 2, "ORG"), EntitySpan(5, 6, "LOC")])
    storm.entities_sought = True
    taught = {
        text: copy.entities_sought and [[w.form for w in e.words] for e in copy.entities]
        for text, copy in changed(storm, lower_case=1, headlines=1, imperatives=1).items()
    }
    assert taught["the storm has damaged a wall ."] == [["the", "storm"], ["wall"]]
    assert taught["The storm damages a wall ."] == [["The", "storm"], ["wall"]]
    assert taught["Damage wall"] == [["wall"]]
    assert taught["Storm Damages Wall"] is None
