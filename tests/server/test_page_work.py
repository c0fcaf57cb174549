"""The web page's model of the work, under Node, which has no DOM."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from twinarc.document import spell
from twinarc.evaluation.validation import sentence_problems
from twinarc.hand_marks import ARC_CELLS, marked_cells

from support import assert_valid_ud, sentences_of
from support.page import program_path

SCRIPTS = Path(__file__).with_name("page")
TEXT = (
    "I didn't see the man with the telescope. The patient lacks vitamin D. She ate well-done fish."
)


def node(script, *arguments, text=""):
    command = [program_path("node"), SCRIPTS / script, *map(str, arguments)]
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout[-5000:] + result.stderr
    return result.stdout


def test_the_model_of_the_work():
    assert re.search(r"pass [1-9]", node("work.test.mjs"))


@pytest.mark.parametrize(("seed", "is_treebank"), [(1, False), (2, True)])
def test_random_edits_undos_and_reloads(client, english, tmp_path, seed, is_treebank):
    """The script checks that each download is what the cards show, in both of its tabs."""
    text = english(TEXT).to_conllu() if is_treebank else TEXT
    found = json.loads(node("random-session.mjs", client.base_url, seed, 80, text=text))
    assert len(found["taken"]) >= 12
    distinct = {}
    for download in found["downloads"]:
        sentences = sentences_of(download)
        assert len({sentence.id for sentence in sentences}) == len(sentences)
        for sentence in sentences:
            assert sentence_problems(sentence, {}) == []
            assert sentence.comment("text") == spell(sentence.tokens)
            assert not [w for w in sentence.words if w.confidence and marked_cells(w) & ARC_CELLS]
            sentence.comments = [f"# text = {sentence.text}"]
            distinct[sentence.to_conllu()] = sentence
    # A file has DEPS everywhere or nowhere, and one of the two models predicts none.
    blocks = [f"# sent_id = {number}\n{block}" for number, block in enumerate(distinct)]
    enhanced = [block for block in blocks if "\t0:root" in block]
    assert_valid_ud("".join(enhanced), tmp_path)
    if basic := [block for block in blocks if block not in enhanced]:
        assert not is_treebank
        assert_valid_ud("".join(basic), tmp_path)
