import pytest

import twinarc
from twinarc.formats.iob2 import read_iob2

from support import rows, run_twinarc, twinarc_error, twinarc_output
from support.entities import found

UNER = """\
# newdoc id = d
# sent_id = 1
# text = Ada King's #1, Acme
1\tAda\tB-PER\t-\tme
2\tKing\tI-PER\t-\tme
3\t's\tO\t-\t-
4\t#1\tO\t-\t-
5\t,\tO\t-\t-
6\tAcme\tB-ORG\t-\tme

# sent_id = 2
# text = # Oslo Lima
1\t#\tO\t-\t-
2\tOslo\tB-LOC\t-\tme
3\tLima\tB-LOC\t-\tme

"""
WORDS = [["Ada", "King", "'s", "#1", ",", "Acme"], ["#", "Oslo", "Lima"]]
ENTITIES = [("Ada King", "PER"), ("Acme", "ORG"), ("Oslo", "LOC"), ("Lima", "LOC")]
IOB1 = "I-PER I-PER O O O I-ORG", "O I-LOC B-LOC"
BIOES = "B-PER E-PER O O O S-ORG", "O S-LOC S-LOC"


def columns(row, tags):
    sentences = (
        zip(words, own.split(), strict=True) for words, own in zip(WORDS, tags, strict=True)
    )
    lines = ([row.format(*pair, id) for id, pair in enumerate(own, 1)] for own in sentences)
    return "\n".join("\n".join(own) + "\n" for own in lines)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.iob2", UNER),
        ("a.iob2", "\ufeff" + UNER.replace("\n", "\r\n").rstrip()),
        ("a.iob2", UNER.replace("\n\n", "\n")),
        ("eng.train", "-DOCSTART- -X- -X- O\n\n" + columns("{} NN I-NP {}", IOB1)),
        ("a.conll", columns("{}\t{}", BIOES).replace("\n\n", "\n\t\n")),
        ("a.txt", columns("{}   {} ", IOB1)),
        ("germeval.tsv", "#\tsource\t[date]\n" + columns("{2}\t{0}\t{1}\tO", BIOES)),
    ],
)
def test_every_layout_gives_the_same_entities(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    doc = twinarc.read(tmp_path / name)
    assert [[word.form for word in sentence] for sentence in doc] == WORDS
    assert found(doc) == ENTITIES


@pytest.mark.parametrize("between", [[], [""]])
def test_the_first_column_may_number_the_sentences(between):
    lines = ["1 Ada B-PER", "1 King I-PER", "1 left O", *between, "2 Oslo B-LOC", "2 won O"]
    doc = twinarc.Document([*read_iob2(lines)])
    assert [sentence.text for sentence in doc] == ["Ada King left", "Oslo won"]
    assert found(doc) == [("Ada King", "PER"), ("Oslo", "LOC")]


def test_the_text_gives_the_spacing_and_the_contractions():
    words = "Il parle de le Havre d' à le moins de les .".split()
    lines = ["# text = Il parle du Havre d'au moins des.", *(f"{word} O" for word in words)]
    (sentence,) = read_iob2(lines)
    tokens = [token.form + " " * token.space_after for token in sentence.tokens]
    assert tokens == ["Il ", "parle ", "du ", "Havre ", "d'", "au ", "moins ", "des", ". "]
    (accented,) = read_iob2(["# text = Zoe\u0308!", "Zo\xeb B-PER", "! O"])
    assert not accented.tokens[0].space_after
    (other,) = read_iob2(["# text = Something else", "Il O", "parle O"])
    assert [token.form for token in other.tokens] == ["Il", "parle"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Ada PER", "neither O nor"),
        ("Ada 0", "neither O nor"),
        ("Ada", "1 column"),
        ("a b O", "tabs"),
    ],
)
def test_a_bad_row_is_named_and_can_be_skipped(line, message):
    lines, errors = ["She O", "met O", line, "", "Oslo B-LOC"], []
    assert found(twinarc.Document([*read_iob2(lines, "a", errors.append)])) == [("Oslo", "LOC")]
    (error,) = errors
    assert str(error).startswith("a:3: ")
    assert message in str(error)


def test_conversion_there_and_back(tmp_path):
    (tmp_path / "a.iob2").write_text(UNER)
    twinarc_output("convert", "a.iob2", "b.conllu", cwd=tmp_path)
    assert (
        "King\t_\t_\t_\t_\t_\t_\t_\tNER=I-PER|SpaceAfter=No" in (tmp_path / "b.conllu").read_text()
    )
    back = run_twinarc("convert", "b.conllu", "--output", "iob2", cwd=tmp_path)
    assert (back.stdout.decode(), back.stderr) == (UNER.replace("\tme", "\t-"), b"")


def test_conversion_says_what_iob2_loses():
    tree = rows("1 Ada Ada PROPN _ _ 0 root _ NER=B-PER|SpaceAfter=No", "2 ! ! PUNCT _ _ 1 punct")
    result = run_twinarc("convert", "-", "--output", "iob2", stdin=tree)
    assert result.stdout.decode() == "# text = Ada!\n1\tAda\tB-PER\t-\t-\n2\t!\tO\t-\t-\n\n"
    assert result.stderr.decode() == "Lost in 1 of 1 sentences: lemmas, tags and trees.\n"


def test_parse_reads_and_writes_it(entity_model, toy_model, tmp_path):
    (given := tmp_path / "a.iob2").write_text("Lima O\n's O\ncats B-PET\npulled O\n. O\n")

    def tags(*options):
        output = twinarc_output("parse", given, "-m", entity_model, "--output", "iob2", *options)
        return [line.split("\t")[2] for line in output.splitlines() if "\t" in line]

    assert tags() == ["B-LOC", "O", "B-PET", "O", "O"]
    assert tags("--keep") == ["O", "O", "B-PET", "O", "O"]
    refusal = twinarc_error("parse", given, "-m", toy_model, "--output", "iob2", status=2)
    assert "needs the task 'entities'" in refusal
