import pickle

import numpy as np
import pytest

from twinarc import Document, Sentence
from twinarc.batch import Batch, Column, Header
from twinarc.formats.conllu import format_rows, read_batches
from twinarc.packing import Packing

from support import rows, sentences_of, twinarc_output

FIRST = rows(
    *("0.1 before", "1-3 Dámelo", "1 Da dar VERB _ _ 0 root", "2 me _ _ _ _ 1", "3 lo", "3.1 x"),
    *("4-5 al _ _ _ _ _ _ _ SpaceAfter=No", "4 a", "5 el", "6 _"),
)
SECOND = rows("1 Da _ X _ _ 2 dep 2:dep A=b", "2 so _ X _ _ 0 root")


def read(text):
    (batch,) = read_batches(text.split("\n"), "a.conllu")
    return batch


def test_rows_come_back_from_a_batch_and_from_its_objects():
    batch = read(FIRST + SECOND)
    for own in (batch, Batch.of(batch.sentences()), pickle.loads(pickle.dumps(batch))):
        assert format_rows(own) == [FIRST, SECOND]
    assert batch.spellings() == ["Dámelo al_", "Da so"]
    assert [word.line for word in batch.sentences()[1].words] == [12, 13]


def test_batches_join_and_part_with_each_form_once():
    both = Batch.join([read(SECOND), read(FIRST)])
    assert format_rows(both.take([1, 0, 1])) == [FIRST, SECOND, FIRST]
    assert both["form"].labels.count("Da") == 1


def test_a_function_of_cells_is_called_once_for_each_combination():
    calls = []
    forms, tags = Column.of([*"abab"]), Column.of([*"xxxy"])
    found = Column.derive(lambda *cells: calls.append(cells) or "".join(cells), forms, tags)
    assert (found.values(), len(calls)) == (["ax", "bx", "ax", "by"], 3)


def test_a_packing_finds_the_word_and_head_of_each_pair():
    packing = Packing([2, 0, 1])
    words, heads = packing.edges(np.ones(9 + 1 + 4, bool))
    assert (words.tolist(), heads.tolist()) == ([0, 0, 0, 1, 1, 1, 2, 2], [0, 1, 2, 0, 1, 2, 0, 1])
    assert packing.matrix(np.arange(14), 2).tolist() == [[10, 11], [12, 13]]


TEXT = """I don't know who'd pay the man that lives in the U.S.

"She can't, won't and isn't going to Washington, D.C." They left because of the rain and the wind.
"""


@pytest.mark.parametrize("tasks", ["tokens,tags,lemmas,tree,enhanced", "lemmas", "enhanced"])
def test_the_command_writes_as_python_does_with_no_objects(english, monkeypatch, tasks):
    expected = english(TEXT, tasks=tasks).to_conllu()
    monkeypatch.delattr(Batch, "sentences")
    assert twinarc_output("parse", "--tasks", tasks, stdin=TEXT) == expected


@pytest.mark.parametrize("options", [{}, {"tasks": "lemmas"}, {"k_best": 2, "confidence": True}])
def test_a_sentence_with_no_words_is_passed_on(english, options):
    assert english(Document([Sentence([])]), **options).sentences == [Sentence([])]
    (other,) = sentences_of(SECOND)
    found = english(Document([Sentence([]), other, Sentence([])]), **options).sentences
    assert found == [Sentence([]), *english(Document([other]), **options).sentences, Sentence([])]


def test_a_notice_is_text_even_where_its_file_s_name_is_not():
    header = Header([], source="caf\udce9.conllu", line=3, notices=["so."])
    assert header.placed_notices() == ["caf\\udce9.conllu:3: so."]
