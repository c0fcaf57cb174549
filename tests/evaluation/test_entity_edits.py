"""A person's entities, and entities under new boundaries."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twinarc import Document, Token, UsageError, Word
from twinarc.entities import entity_spans, read_mark, span_tags
from twinarc.evaluation import boundaries
from twinarc.evaluation.correction import Corrector, Draft, release
from twinarc.evaluation.entity_edits import has_own_entities, set_entity
from twinarc.evaluation.resplitting import resplit

from support.entities import found, marked


def visit():
    return marked(
        *("1 Ann NER=B-PER", "2 Lee-Ray NER=I-PER", "3 Acme NER=B-ORG", "4 saw _"),
        *("5 New NER=B-LOC", "6 York. NER=I-LOC"),
    )


ANN, ACME, YORK = found(visit())


def test_a_new_entity_replaces_those_that_it_overlaps():
    sentence = visit()
    set_entity(sentence, 3, 2, 4, "WORK_OF_ART")
    assert found(sentence) == [("Lee-Ray Acme saw", "WORK_OF_ART"), YORK]
    assert [word.misc for word in sentence[:2]] == [
        "NER=O|SetByHand=NER",
        "NER=B-WORK_OF_ART|SetByHand=NER",
    ]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ((3, 4, 5, "PER"), "over the chosen one"),
        ((6, 6, 7, "PER"), "over the chosen one"),
        ((3, 3, 3, "A|B"), "one word"),
        ((3, 3, 3, "O"), "one word"),
        ((4, 3, 4, None), "give the entity a type"),
    ],
)
def test_an_impossible_entity_is_refused(edit, said):
    with pytest.raises(UsageError, match=said):
        set_entity(visit(), *edit)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda s: boundaries.split_token(s, 2, 3), [ANN, ACME, YORK]),
        (lambda s: boundaries.split_token(s, 1, 1), [ANN, ACME, YORK]),
        (lambda s: boundaries.split_token(s, 6, 4), [ANN, ACME, ("New York", "LOC")]),
        (lambda s: boundaries.join_tokens(s, 2), [("Ann Lee-Ray Acme", "PER"), YORK]),
        (lambda s: boundaries.join_tokens(s, 4), [ANN, ACME, ("saw New York.", "LOC")]),
        (lambda s: boundaries.join_sentences(s, visit()), [ANN, ACME, YORK] * 2),
        (lambda s: boundaries.split_sentence(s, 6, None)[1], [("York.", "LOC")]),
    ],
)
def test_entities_follow_their_words(change, expected):
    assert found(change(visit()).sentence) == expected


def test_a_treebank_s_marks_of_outside_stay():
    sentence = marked("1 Go NER=O", "2 home. NER=O")
    assert boundaries.split_token(sentence, 2, 4).sentence[0].misc == "NER=O"


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 20)), max_size=8))
def test_any_edits_leave_marks_in_iob2(edits):
    sentence = visit()
    for kind, number in edits:
        id = number % len(sentence) + 1
        try:
            if kind == 0:
                set_entity(sentence, id, id, min(id + 1, len(sentence)), [None, "PER"][number % 2])
            elif kind == 1:
                sentence = boundaries.split_token(sentence, id, 1).sentence
            elif kind == 2:
                sentence = boundaries.join_tokens(sentence, id).sentence
            elif kind == 3:
                sentence = boundaries.rewrite_token(sentence, id, "ab", [",", "a", "b"]).sentence
            elif kind == 4:
                sentence = boundaries.split_sentence(sentence, id, None)[number % 2].sentence
            else:
                sentence = boundaries.join_sentences(sentence, visit()).sentence
        except UsageError:
            continue
        written = [read_mark(word.misc) for word in sentence]
        tags = span_tags(entity_spans(sentence.tokens), len(sentence))
        assert [None if tag == "O" else tag for tag in written] == tags


def test_another_model_s_words_leave_a_person_s_entities_whole():
    sentence = visit()
    set_entity(sentence, 3, 3, 3, "PER")
    text = sentence.text
    letters = [Token(c, [Word(0, c)], (at, at + 1)) for at, c in enumerate(text) if c != " "]
    recut = resplit(sentence, letters)
    assert (len(recut), found(recut)) == (8, [ANN, ("Acme", "PER"), YORK])


def test_a_removed_entity_stays_out_until_it_is_released(entity_parser):
    corrector = Corrector(entity_parser)
    (sentence,) = entity_parser("Oslo's dogs pulled the cat.")
    set_entity(sentence, 1, 1, 1, None)
    draft = corrector.correct(Draft(sentence), 3, {"lemma": "hound"})
    assert found(draft.sentence) == found(entity_parser(Document([sentence]), keep=True)) == []
    assert found(corrector.settle([release(draft, 1)])[0].sentence) == [("Oslo", "LOC")]

    (replaced,) = entity_parser(Document([sentence]))
    assert (found(replaced), has_own_entities(replaced)) == ([("Oslo", "LOC")], False)
    assert "Use --keep" in replaced.notices[0]
