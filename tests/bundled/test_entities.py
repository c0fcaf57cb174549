"""The English models' named entities. The sentences and their answers are model-written."""

import json

import pytest

import twinarc
from twinarc.model.folder import ModelFolder

from support import ROOT, SHARED, needs_shared, twinarc_output

LARGE = ROOT / "packs/en-large/twinarc_model_en_large"
FLOORS = {"en": 73, "en-fast": 72}  # span F1 on Universal NER's dev set


@pytest.fixture(scope="module", params=["en", "en-fast", LARGE], ids=["en", "en-fast", "en-large"])
def model(request):
    if request.param == LARGE and not LARGE.is_dir():
        pytest.skip("the source distribution has no packs")
    return request.param


@pytest.fixture(scope="module")
def parser(model):
    return twinarc.load(model, threads=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ingrid Halvorsen left Siemens for a job in Lisbon.",
            "Ingrid Halvorsen/PER Siemens/ORG Lisbon/LOC",
        ),
        (
            "The World Health Organization praised Kenya's clinics.",
            "World Health Organization/ORG Kenya/LOC",
        ),
        ("we met david in new york last week", "david/PER new york/LOC"),
        ("On Monday the French chef cooked a large dinner.", ""),
    ],
)
def test_people_organisations_and_places_are_found_where_they_stand(
    parser, text, expected, request
):
    if parser.spec.card.name == "en-large" and "Siemens" in text:
        request.applymarker(pytest.mark.xfail(reason="it takes the firm for a place", strict=True))
    entities = parser(text).entities
    assert " ".join(f"{entity.text}/{entity.label}" for entity in entities) == expected
    assert [text[entity.start : entity.end] for entity in entities] == [e.text for e in entities]


def test_the_card_credits_the_teacher_and_the_corpora(model):
    card = (ModelFolder.open(model).path / "MODEL_CARD.md").read_text("utf-8")
    sources = "model-labelled", "bert-base-NER", "CoNLL-2003", "WikiGold", "WNUT", "Universal NER"
    assert [source for source in sources if source not in card] == []


@needs_shared
@pytest.mark.parametrize("name", FLOORS)
def test_the_floor_on_dev_holds(name):
    gold = SHARED / "data/entities/uner-ewt-dev.iob2.gz"
    scores = json.loads(twinarc_output("evaluate", gold, "--model", name, "--json"))
    assert scores["Entities"]["f1"] >= FLOORS[name]
