"""``Parser.pipe`` with the things that Python programmers pass to it."""

import pandas
import pyarrow
import pytest

from twinarc import InputError, TwinarcError
from twinarc.engine.request import MAX_SENTENCE_WORDS


def test_as_tuples_keeps_each_context_with_its_document(english):
    found = english.pipe(iter([("Go.", {"n": 1}), ["", None], ("Stay.", 3)]), as_tuples=True)
    assert [(doc.text, context) for doc, context in found] == [
        ("Go.", {"n": 1}),
        ("", None),
        ("Stay.", 3),
    ]


@pytest.mark.parametrize(
    "table",
    [
        pandas.DataFrame({"text": ["Go."]}),
        pyarrow.table({"text": ["Go."]}),
        {"text": "Go."},
        [{"text": "Go."}],
    ],
    ids=type,
)
def test_a_table_is_refused_and_not_parsed_by_its_keys(english, table):
    for call in (english, english.pipe):
        with pytest.raises(TwinarcError, match=r'\["text"\]'):
            list(call(table))


def test_a_column_is_its_texts(english):
    column = pandas.Series(["Go.", "Stay."], index=["columns", "b"])
    assert [document.text for document in english.pipe(column)] == ["Go.", "Stay."]


@pytest.mark.parametrize(
    "bad",
    [None, float("nan"), b"Go.", {"text": "Go."}, ("Go.", 1), [["a"] * (MAX_SENTENCE_WORDS + 1)]],
    ids=type,
)
def test_a_bad_item_has_its_index_and_costs_no_earlier_one(english, bad):
    texts, found, errors = ["Go.", "Stay.", bad, "Run."], [], []
    with pytest.raises(InputError, match=r"^item 2: "):
        found.extend(document.text for document in english.pipe(texts))
    assert found == ["Go.", "Stay."]
    documents = english.pipe(texts, on_error=errors.append)
    assert [len(document.sentences) for document in documents] == [1, 1, 0, 1]
    assert [error.index for error in errors] == [2]


def test_an_error_inside_an_item_has_its_line_too(english):
    with pytest.raises(InputError, match=r"^item 1, line 2: 1 column"):
        list(english.pipe(["", "\nGo"], input="conllu"))


def test_what_is_no_pair_is_a_bad_item(english):
    errors = []
    found = english.pipe(["Go", ("Go", 1)], as_tuples=True, on_error=errors.append)
    assert [(len(doc.words), context) for doc, context in found] == [(0, None), (1, 1)]
    assert str(errors[0]) == "item 0: 'Go' is not a (text, context) pair."


def test_a_failing_source_loses_no_document(english):
    def texts():
        yield "Go."
        raise ConnectionError

    documents = english.pipe(texts())
    assert next(documents).text == "Go."
    with pytest.raises(ConnectionError):
        next(documents)


def test_a_handler_that_raises_is_called_once(english):
    errors = []

    def give_up(error):
        errors.append(error)
        raise error

    with pytest.raises(InputError):
        list(english.pipe(["Go"], input="conllu", on_error=give_up))
    assert len(errors) == 1


def test_records_are_not_one_document(english):
    with pytest.raises(TwinarcError, match=r"parser\.stream"):
        english("id,text\n1,Go.", input="csv")


def test_a_sentence_is_parsed_as_a_document_of_one(english):
    document = english("She left. He came.", tasks="tokens")
    assert [english(sentence)[0] for sentence in document] == english(document).sentences
