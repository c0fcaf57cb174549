import gzip

import pytest

import twinarc

from support import SHARED, needs_shared, rows, sentences_of

CLEAN = rows(
    "# newdoc id = shed",
    "# a remark",
    "# text =We can't",
    "0.1 (he) he PRON _ _ _ _ 1:dep",
    "1 We we PRON PRP Case=Nom|Number=Plur 2 nsubj 2:nsubj Note=a=b|Flag",
    "1.1 go go VERB _ _ _ _ 0:root",
    "2-3 can't _ _ _ Typo=Yes _ _ _ SpaceAfter=No",
    "2 ca can AUX MD _ 0 root",
    "3 n't not PART RB _ 2 advmod",
    "",
    "1 _",
    "2 # # SYM",
)


def test_everything_comes_back_as_it_was():
    assert twinarc.Document(sentences_of(CLEAN)).to_conllu() == CLEAN


def test_cells_are_read_into_words_and_tokens():
    first, second = sentences_of(CLEAN)
    assert first.text == "We can't"
    assert [(t.form, len(t.words), t.space_after) for t in first.tokens] == [
        ("We", 1, True),
        ("can't", 2, False),
    ]
    assert first.words[0].features == {"Case": "Nom", "Number": "Plur"}
    assert [(w.form, w.lemma, w.head) for w in second.words] == [
        ("_", None, None),
        ("#", "#", None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip("\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\t\t\n"),
        CLEAN.replace("\n\n1", "\n\n\ufeff1"),
    ],
    ids=["bom", "crlf", "cr", "no end", "blanks", "spaces", "tabs", "joined files"],
)
@pytest.mark.parametrize("name", ["a file.conllu", "A.CONLLU.GZ"])
def test_files_as_people_save_them(saved, name, tmp_path):
    data = saved.encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("GZ") else data)
    assert twinarc.read(tmp_path / name).to_conllu() == CLEAN


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (rows("1 a") + "1\tb\t_\n", 3, "3 columns instead of 10"),
        (rows("1 a").replace("\t", " "), 1, "tabs, not spaces"),
        ("Just a sentence.\n", 1, "--input text"),
        (rows("1 a").replace("a", ""), 1, "FORM is empty"),
        (rows("1 a", "3 b"), 2, "ID 3 follows ID 1"),
        (rows("1 a", "1 b"), 2, "blank line between sentences"),
        (rows("0 a"), 1, "ID 0 starts"),
        (rows("x a"), 1, "not a number"),
        (rows("² a"), 1, "not a number"),
        (rows("1 a _ _ _ _ -1"), 1, "HEAD '-1'"),
        (rows("1 a", "2 b _ _ _ _ 3"), 2, "HEAD 3 is past"),
        (rows("1-3 ab", "1 a", "2 b"), 1, "range ends at word 3"),
        (rows("1 a", "1-2 ab", "2 b"), 2, "must start at the next word"),
        (rows("1-2 ab", "1 a", "2-3 bc"), 3, "overlap"),
        (rows("1 a", "2.1 b"), 2, "empty node 2.1"),
        (rows("1 a", "1.2 b"), 2, "where 1.1 was expected"),
        (rows("1 a", "1.0 b"), 2, "where 1.1 was expected"),
        (rows("1 a", "1.1 b", "1.1 c"), 3, "where 1.2 was expected"),
        (rows("1-2 ab", "0.1 c", "1 a", "2 b"), 2, "between a range and its first word"),
        (rows("# text = Lost", "", "# text = a", "1 a"), 1, "no words"),
        (rows("1 a", "", "# sent_id = 2", "", "1 b"), 3, "no words"),
        (rows("1 a", "# late", "2 b"), 2, "comment inside"),
        (rows("1 a", "", "# alone"), 3, "no words"),
    ],
)
def test_bad_lines_are_named(text, line, cause, tmp_path):
    path = tmp_path / "bad.conllu"
    path.write_text(text, "utf-8")
    with pytest.raises(twinarc.InputError, match=cause) as caught:
        twinarc.read(path)
    assert str(caught.value).startswith(f"{path}:{line}: ")


def test_a_file_s_opening_remarks_may_stand_apart():
    (sentence,) = sentences_of(rows("# Licence: CC0", "", "# text = a", "1 a"))
    assert sentence.comments == ["# Licence: CC0", "# text = a"]


@needs_shared
@pytest.mark.parametrize("treebank", ["en_ewt", "fr_sequoia", "vi_vtb", "zh_gsdsimp"])
def test_real_treebanks_round_trip(treebank):
    path = SHARED / "data/ud" / treebank / "dev.conllu.gz"
    assert twinarc.read(path).to_conllu().encode() == gzip.decompress(path.read_bytes())
