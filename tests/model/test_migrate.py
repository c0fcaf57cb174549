import msgspec
import numpy as np
import pytest

from twinarc import Word
from twinarc.model.folder import ModelFolder
from twinarc.model.migrate import migrate
from twinarc.tasks.graphs.ucca import UccaTask
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.edit_scripts import edit_script
from twinarc.tasks.lemmas.task import LemmaTask

from support import ROOT
from support.lemmas import lemmas_of

PAIRS = [("walked", "walk"), ("chase", "chase"), ("bar", "bar"), ("bared", "bare"), ("was", "be")]


def migrated(task, kind):
    stored = msgspec.json.decode(migrate(msgspec.json.encode({"tasks": {"old": task}})))
    return msgspec.convert(stored["tasks"]["old"], kind)


def old_lemmas():
    scripts = LemmaTask.of_scripts([Word(1, *pair) for pair in PAIRS]).scripts
    known = ["bar", "bare", "be", "chase", "walk"]
    return migrated({"kind": "lemmas", "scripts": scripts, "known": known}, LemmaTask)


@pytest.mark.parametrize(
    ("form", "lead", "expected"),
    [
        ("chased", 3, "chase"),
        ("chased", 15, "chas"),  # the network is too sure
        ("blogged", 3, "blogg"),  # neither is known
        ("bared", 3, "bar"),  # both are
    ],
)
def test_an_unknown_lemma_gives_way_to_a_close_known_one(form, lead, expected):
    task, odds = (
        old_lemmas(),
        {edit_script("walked", "walk"): lead, edit_script("bared", "bare"): 0},
    )
    scores = np.array([[odds.get(script, -20) for script in task.scripts]], np.float32)
    assert lemmas_of(task, [Word(1, form)], scores.__getitem__) == [expected]


def test_a_few_sentences_do_not_replace_what_an_old_model_knows():
    old, few = old_lemmas(), [Word(1, "flew", "fly", "VERB")]
    learned = LemmaTask(LemmaTask.of_scripts(few).scripts, Dictionary.learn(few, [], True))
    assert old.extended(learned).dictionary == old.dictionary


def test_any_categories_of_an_old_ucca_model_may_be_siblings():
    labels = {"arc_labels": ["root", "A@1", "E@1"], "remote_labels": []}
    task = migrated({"kind": "ucca", "name": "ucca", "tags": ["P", "C"], **labels}, UccaTask)
    assert {("P", "A"), ("P", "E"), ("C", "A"), ("C", "E")} <= set(task.siblings)


def test_todays_json_is_not_decoded_again():
    text = '{"tasks": {"lemmas": {"kind": "lemmas", "known": []}}}'
    assert migrate(text) is text


@pytest.mark.parametrize(("version", "follows"), [(1, False), (2, True)])
def test_a_dm_model_follows_the_rules_if_it_did(version, follows):
    task = ModelFolder.open(ROOT / f"tests/promises/format-{version}/model").spec.tasks["dm"]
    assert (task.record.rules is not None, task.record.lemmas is not None) == (follows, follows)
    assert task.single_roles == (("ARG1", "ARG2") if follows else ())
