import pytest

from twinarc import Document, Notice, Sentence, Token, UsageError, Word
from twinarc.entities import EntitySpan, set_entity_spans, tag_spans, with_mark

from support.entities import found, marked


def test_entities_are_read_from_misc():
    sentence = marked(
        "1 Ada NER=B-PER",
        "2 Lovelace NER=I-PER",
        "3 left _",
        "4 Acme NER=B-ORG",
        "5 London NER=B-LOC|SpaceAfter=No",
        "6 . _",
    )
    assert found(sentence) == [("Ada Lovelace", "PER"), ("Acme", "ORG"), ("London", "LOC")]
    assert found(Document([sentence, sentence])) == found(sentence) * 2
    assert repr(sentence.entities[0]) == "<Entity 'Ada Lovelace' PER>"
    assert len({*sentence.entities, *sentence.entities}) == 3


def test_a_name_inside_a_multiword_token_has_its_own_offsets():
    name, clitic = Word(1, "Google", head=2, misc="NER=B-ORG"), Word(2, "'s")
    (entity,) = Sentence([Token("Google's", [name, clitic], (4, 12))]).entities
    assert (entity.text, entity.span, entity.root) == ("Google", (4, 10), name)


@pytest.mark.parametrize(
    "tags",
    [
        "B-X I-X B-X O B-Y",
        "I-X I-X B-X O I-Y",
        "B-X E-X S-X O S-Y",
        "B-X L-X U-X _ U-Y",
        "I-X E-X I-X O Y",
        "B_X I_X B_X 0 B_Y",
        "X-B X-I X-B O Y-B",
    ],
)
def test_every_scheme_gives_the_same_spans(tags):
    assert tag_spans(tags.split()) == [(0, 2, "X"), (2, 3, "X"), (4, 5, "Y")]


def test_stanzas_marks_are_read_and_replaced():
    sentence = marked(
        "1 Banque ner=B-ORG",
        "2-3 du ner=I-ORG",
        "2 de _",
        "3 le _",
        "4 Nord ner=E-ORG",
        "5 ! ner=O",
    )
    assert found(sentence) == [("Banque du Nord", "ORG")]
    set_entity_spans(sentence.tokens, [EntitySpan(3, 4, "LOC")])
    assert found(sentence) == [("Nord", "LOC")]
    assert "ner=" not in sentence.to_conllu()


def test_a_mark_stands_in_order_among_the_other_keys():
    misc = with_mark("Gloss=x|SpaceAfter=No|NER=O|OWNER=me", "B-PER")
    assert misc == "Gloss=x|NER=B-PER|SpaceAfter=No|OWNER=me"
    assert with_mark("NER=B-PER", None) is None


def test_no_entities_differs_from_none_sought():
    sentence = marked("1 Ada _")
    assert sentence.entities == []
    sentence.entities_sought = False
    with pytest.raises(UsageError, match="task 'entities'"):
        _ = sentence.entities


def test_text_that_went_to_a_model_without_the_task_is_noticed():
    sentence = marked("1 Ada _")
    sentence.surface = 0, "Ada"
    with pytest.warns(Notice, match="finds no entities"):
        assert sentence.entities == []
