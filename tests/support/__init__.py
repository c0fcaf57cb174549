"""What several test modules use."""

from dataclasses import asdict
from pathlib import Path

import pytest
import regex

from twinarc.formats.conllu import read_conllu

from support.commands import command as command
from support.commands import run_twinarc as run_twinarc
from support.commands import twinarc_error as twinarc_error
from support.commands import twinarc_output as twinarc_output

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SEMANTIC = SHARED / "data/semantic"
EWT = SHARED / "data/ud/en_ewt"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared folder")


def sentences_of(conllu):
    return list(read_conllu(conllu.split("\n")))


def rows(*lines):
    """CoNLL-U from lines with spaces for tabs, in which trailing ``_`` cells may be left out."""
    padded = (
        line if line.startswith("#") or not line else "\t".join((line.split() + ["_"] * 10)[:10])
        for line in lines
    )
    return "\n".join(padded) + "\n\n"


def cells(words):
    """The words' annotation, for comparing two parses: a word is equal only to itself."""
    return [asdict(word) | {"line": None} for word in words]


def assert_tree(sentence):
    assert [word.deprel == "root" for word in sentence.words] == [
        word.head == 0 for word in sentence.words
    ]
    assert sum(word.head == 0 for word in sentence.words) == 1
    assert sentence.root.subtree == sentence.words


def assert_nothing_lost(text, document):
    tokens = list(document.tokens)
    assert _visible("".join(token.form for token in tokens)) == _visible(text)
    assert [text[slice(*token.span)] for token in tokens] == [token.form for token in tokens]
    assert all(token.form == token.form.strip() and _visible(token.form) for token in tokens)


def _visible(text):
    return regex.sub(r"[\s\p{Cc}\p{Default_Ignorable_Code_Point}]", "", text)


def assert_valid_ud(conllu, tmp_path, language="en"):
    path = tmp_path / "to-validate.conllu"
    path.write_text(conllu, "utf-8")
    result = command("udvalidate", "--lang", language, "--level", "2", path)
    assert b"*** PASSED ***" in result.stderr + result.stdout, result.stderr.decode()


def udeval(gold, system):
    """The official scorer's precision, recall and F1, as it prints them."""
    result = command("udeval", "--verbose", gold, system)
    assert result.returncode == 0, result.stderr.decode()
    table = [line.split("|") for line in result.stdout.decode().splitlines()[2:]]
    return {name.strip(): [cell.strip() for cell in cells[:3]] for name, *cells in table}
