"""The pack en-large, read from its folder in the repository."""

import pytest

import twinarc
from twinarc.evaluation.assessment import assess

from support import EWT, ROOT, needs_shared
from support.everyday import mistakes, own_cases

FOLDER = ROOT / "packs/en-large/twinarc_model_en_large"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the source distribution has no packs")


@pytest.fixture(scope="module")
def large():
    return twinarc.load(FOLDER, threads=1)


def test_its_files_fit_in_a_repository_and_its_card_gives_credit(large):
    assert max(file.stat().st_size for file in FOLDER.iterdir()) < 100_000_000
    card = (FOLDER / "MODEL_CARD.md").read_text("utf-8")
    assert all(source in card for source in ("UD_English-EWT", "RoBERTa", "WordNet", "Redwoods"))
    assert large.spec.tree.calibration.is_fitted


def test_it_gets_nearly_all_everyday_inputs_right(large):
    cases = list(own_cases())
    assert sum(bool(mistakes(large, case)) for case in cases) <= 0.1 * len(cases)


@needs_shared
def test_it_keeps_its_floor_on_a_quarter_of_dev(large):
    sentences = twinarc.read(EWT / "dev.conllu.gz").sentences[::4]
    assert assess(large, sentences, raw=False)["LAS"].f1 >= 91.3
