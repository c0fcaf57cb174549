"""The bundled models, as users meet them."""

import gzip
import json

import numpy as np
import pytest

import twinarc
from twinarc.batch import Batch
from twinarc.engine.loading import load_engine
from twinarc.evaluation.assessment import assess
from twinarc.model.folder import ModelFolder
from twinarc.training.data.corpus import read_named

from support import EWT, assert_valid_ud, needs_shared, sentences_of, twinarc_output, udeval

# On EWT dev, from raw text. They leave room for processors that round differently.
FLOORS = {
    "en": {"Words": 99.2, "Sentences": 90.3, "UPOS": 96.2, "Lemmas": 97.1, "LAS": 88.1},
    "en-fast": {"Words": 99.2, "Sentences": 90.3, "UPOS": 95.8, "Lemmas": 97.0, "LAS": 86.6},
}


@pytest.fixture(scope="module", params=["en", "en-fast"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def folder(name):
    return ModelFolder.open(name)


@pytest.fixture(scope="module")
def english(name):
    return twinarc.load(name, threads=1)


def test_the_first_example(name, tmp_path):
    output = twinarc_output("parse", "-m", name, stdin="She gave me the book. I didn't read it.\n")
    first, second = sentences_of(output)
    assert [(w.form, w.lemma, w.upos, w.head, w.deprel) for w in first.words] == [
        ("She", "she", "PRON", 2, "nsubj"),
        ("gave", "give", "VERB", 0, "root"),
        ("me", "I", "PRON", 2, "iobj"),
        ("the", "the", "DET", 5, "det"),
        ("book", "book", "NOUN", 2, "obj"),
        (".", ".", "PUNCT", 2, "punct"),
    ]
    assert [(w.form, w.lemma, w.xpos) for w in second.tokens[1].words] == [
        ("did", "do", "VBD"),
        ("n't", "not", "RB"),
    ]
    assert first.words[4].features == {"Number": "Sing"}
    assert_valid_ud(output, tmp_path)


@pytest.mark.parametrize("apostrophe", "'’")
def test_an_unseen_possessive_is_two_words(english, apostrophe):
    token = english(f"We read Zuckerberg{apostrophe}s letter.").sentences[0].tokens[2]
    assert [(w.form, w.upos) for w in token.words] == [
        ("Zuckerberg", "PROPN"),
        (f"{apostrophe}s", "PART"),
    ]


def test_typographic_quotes_parse_as_plain_ones(english):
    def analysis(text):
        return [
            (w.lemma, w.xpos, w.head, w.deprel) for w in english(text).words if w.xpos[0].isalpha()
        ]

    typed = "I don’t think they’re “sure”, but we’ll see."
    assert analysis(typed) == analysis("I don't think they're \"sure\", but we'll see.")


def test_the_enhanced_graph_shares_a_subject_and_names_a_preposition(english):
    words = english("She sang and danced in the garden.").words
    assert words[0].deps == "2:nsubj|4:nsubj"
    assert words[3].deps == "2:conj:and"
    assert words[6].deps.endswith(":obl:in")


def test_given_deps_survive_when_enhanced_is_left_out(english):
    given = "1\tGo\t_\t_\t_\t_\t_\t_\t0:mine\t_\n\n"
    (word,) = english(given, input="conllu", tasks="tags,lemmas,tree").words
    assert (word.deprel, word.deps) == ("root", "0:mine")


def test_a_rare_verb_keeps_its_silent_e(english):
    assert english("The old dog chased two cats.").sentences[0].root.lemma == "chase"


def test_size_and_card(folder):
    assert sum(file.stat().st_size for file in folder.path.iterdir()) <= 30_000_000
    card = (folder.path / "MODEL_CARD.md").read_text("utf-8")
    sources = "UD_English-EWT", "all-MiniLM-L6-v2", "RoBERTa", "Stack Exchange", "model-labelled"
    assert all(source in card for source in (*sources, "GUM", "CC BY-SA 4.0"))
    assert folder.spec.tree.calibration.is_fitted


def test_the_default_has_a_stack_and_the_fast_model_is_smaller():
    default, fast = (ModelFolder.open(name).spec.card for name in ("en", "en-fast"))
    assert twinarc.load().spec.card == default
    assert default.settings["tree.layers"] >= 2
    assert fast.parameters < default.parameters


@needs_shared
def test_results_are_the_same_at_any_batch_size_and_thread_count(name, folder, english):
    text = gzip.decompress((EWT / "dev.txt.gz").read_bytes()).decode()[:60_000]
    expected = english(text)
    assert twinarc.load(name, batch_size=1, threads=1)(text) == expected
    assert twinarc.load(name, batch_size=7, threads=3)(text) == expected
    paragraphs = text.split("\n\n")[:60]
    alone = [english(paragraph) for paragraph in paragraphs]
    assert list(english.pipe(paragraphs)) == alone

    engine, some = load_engine(folder), expected.sentences[:200]
    singly = np.concatenate([engine.encode(Batch.of([sentence])).vectors for sentence in some])
    np.testing.assert_array_equal(engine.encode(Batch.of(some)).vectors, singly)


@needs_shared
def test_real_text_is_valid_and_scores_as_udeval_and_the_card_say(name, folder, tmp_path):
    gold, system = tmp_path / "gold.conllu", tmp_path / "system.conllu"
    gold.write_bytes(gzip.decompress((EWT / "dev.conllu.gz").read_bytes()))
    twinarc_output("parse", "-m", name, EWT / "dev.txt.gz", "-o", system)
    assert_valid_ud(system.read_text("utf-8"), tmp_path)

    ours = json.loads(twinarc_output("evaluate", gold, system, "--json"))
    official = udeval(gold, system)
    assert {name: [f"{v:.2f}" for v in ours[name].values()] for name in ours} == {
        name: official[name] for name in ours
    }
    on_card = dict(folder.spec.card.scores["dev, raw text"])
    del on_card["Entities"]  # which this gold file does not mark
    assert {name: ours[name]["f1"] for name in on_card} == pytest.approx(on_card, abs=0.3)
    assert {m: ours[m]["f1"] for m, floor in FLOORS[name].items() if ours[m]["f1"] < floor} == {}


@needs_shared
def test_int8_costs_little_against_torch(english, folder):
    (dev,) = read_named([EWT / "dev.conllu.gz"]).values()
    sentences = dev.sample(folder.spec.card.settings["training.dev_share"]).sentences
    (in_torch,) = (own for title, own in folder.spec.card.scores.items() if "before" in title)
    assert assess(english, sentences, raw=False)["LAS"].f1 >= in_torch["LAS"] - 0.2
