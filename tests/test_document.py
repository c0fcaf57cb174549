import json
import pickle

import pytest

import twinarc
from twinarc import Document, Sentence, Token, Tree, Word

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


def spanned():
    """The sentence "Don't go du jour", at offset 10 of its input."""
    cuts = [("Don't", "Do n't", 10), ("go", "go", 16), ("du", "de le", 19), ("jour", "jour", 22)]
    ids = iter(range(1, 7))
    return Sentence(
        [
            Token(form, [Word(next(ids), part) for part in parts.split()], (at, at + len(form)))
            for form, parts, at in cuts
        ]
    )


def test_words_know_their_token_and_span():
    sentence = spanned()
    assert [word.token.form for word in sentence.words] == "Don't Don't go du du jour".split()
    spans = [word.span for word in sentence.words]
    assert spans == [(10, 12), (12, 15), (16, 18), (19, 21), (19, 21), (22, 26)]
    assert sentence.span == (10, 26)
    copy = sentence.copy()
    assert copy.words[1].token is copy.tokens[0]


def test_there_are_no_spans_without_a_text():
    (sentence,) = sentences_of(CONLLU)
    assert (sentence.span, sentence.words[0].span) == (None, None)
    assert (Word(1, "alone").token, Word(1, "alone").span, Sentence([]).span) == (None,) * 3


def test_records_carry_the_document_until_the_next_one():
    text = f"# newdoc id = d1\n{CONLLU}{CONLLU}# newdoc\n{CONLLU}"
    records = Document([*sentences_of(text), spanned()]).to_records()
    assert [record["document"] for record in records] == ["d1"] * 8 + [None] * 10
    assert records[3] == {
        "document": "d1",
        "sentence": "s1",
        "start": None,
        "end": None,
        "id": 4,
        "form": "turns",
        "head": 0,
        "deprel": "root",
        **dict.fromkeys(["lemma", "upos", "xpos", "feats", "deps", "misc", "entity"]),
    }
    assert [records[13][key] for key in ("form", "start", "end")] == ["n't", 12, 15]


def test_a_tree_brings_its_enhanced_graph_if_it_has_one():
    (sentence,) = sentences_of(rows("1 a _ _ _ _ 0 root 0:root", "2 b _ _ _ _ 1 obj 1:obj"))
    sentence.adopt(Tree(2, 0.1, (2, 0), ("nsubj", "root")))
    assert [word.deps for word in sentence.words] == ["0:root", "1:obj"]
    sentence.adopt(Tree(2, 0.1, (2, 0), ("nsubj", "root"), deps=("2:nsubj", "0:root")))
    assert [word.deps for word in sentence.words] == ["2:nsubj", "0:root"]


def test_a_copy_has_notices_of_its_own():
    sentence = spanned()
    sentence.notices.append("first")
    copy = sentence.copy()
    copy.notices.append("second")
    assert (sentence.notices, copy.notices) == (["first"], ["first", "second"])
    assert copy == sentence


SOUP = "The soup was hot. The soup was thin."


def test_a_word_is_equal_only_to_itself(english):
    doc = english(SOUP)
    first, second = (word for word in doc.words if word.form == "soup")
    assert (doc.words.index(first), doc.words.index(second)) == (1, 6)
    assert len({*doc.words}) == len({*doc.tokens}) == 10
    assert (second in doc[1], second in doc[0]) == (True, False)


def test_sentences_and_documents_are_sequences(english):
    doc = english(SOUP)
    assert [len(sentence) for sentence in doc] == [5, 5]
    assert (len(doc), doc[-1][3].form, doc[:1]) == (2, "thin", doc.sentences[:1])
    assert [word.form for word in reversed(doc[0][:2])] == ["soup", "The"]
    assert not english("")


def test_parses_compare_by_content(english):
    doc, again = english(SOUP), english(SOUP)
    again.notices.append("A notice.")
    assert doc == again
    again[1][3].lemma = "thick"
    assert (doc == again, doc[0] == again[0]) == (False, True)


def test_reprs_are_short(english):
    assert repr(english(SOUP)) == f"<Document of 2 sentences: {SOUP!r}>"
    assert repr(english(SOUP)[1]) == "<Sentence 'The soup was thin.'>"
    assert len(repr(english(SOUP * 20))) < 100


def test_words_phrases_and_triples_are_rows_of_a_data_frame(english):
    pandas = pytest.importorskip("pandas")
    doc = english(SOUP)
    assert pandas.DataFrame(doc.words)["form"].tolist() == [word.form for word in doc.words]
    assert pandas.DataFrame(doc[1])["head"].tolist() == [2, 4, 4, 0, 4]
    assert pandas.DataFrame(doc[1].noun_chunks).to_dict("records") == [
        {"text": "The soup", "lemma": "the soup", "start": 18, "end": 26}
    ]
    triples = pandas.DataFrame(triple for sentence in doc for triple in sentence.triples)
    assert triples[["subject", "verb", "object", "negated"]].to_numpy().tolist() == [
        ["The soup", "was", "hot", False],
        ["The soup", "was", "thin", False],
    ]


def test_phrases_and_triples_are_equal_if_their_words_are(english):
    first, second = english("The soup was hot. The soup was hot.")
    assert len({*first.triples, *first.triples, *second.triples}) == 2
    assert len({*first.noun_chunks, *first.noun_chunks, *second.noun_chunks}) == 2


def test_a_format_takes_the_graphs_that_it_can_hold():
    doc = twinarc.load("en-semantic", threads=1)(SOUP)
    assert sorted(doc[0].graphs) == ["dm", "psd", "ucca"]
    assert doc.to_mrp() == "".join(map(doc.to_mrp, doc[0].graphs))
    assert (doc.to_sdp(), doc.to_ucca_xml()) == (doc.to_sdp("dm"), doc.to_ucca_xml("ucca"))
