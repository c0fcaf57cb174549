import math
import sys

import pytest
from msgspec.structs import replace

from twinarc import Word
from twinarc.errors import ModelError
from twinarc.tasks.known_words import known_words
from twinarc.tasks.lemmas.dictionary import Dictionary, Tag
from twinarc.tasks.lemmas.evidence import USUAL_WEIGHTS, learn_particles, learn_weights, weighed


def dictionary(language, **pairs):
    words = [
        Word(1, *(pair.split("/") * 2)[:2], upos) for upos in pairs for pair in pairs[upos].split()
    ]
    return Dictionary.learn(words, (), tagged=True, language=language)


def best(own, form, upos):
    found = own.candidates(form, Tag(upos, "", ""))
    return max(found, key=found.get)


def test_a_form_that_the_treebank_lacks_gets_its_known_lemma():
    french = dictionary("fr", VERB="parle/parler suis/suivre", PROPN="Paris Lyon")
    assert best(french, "Voudrais", "VERB") == "vouloir"
    assert best(french, "suis", "VERB") == "suivre"
    assert best(french, "Tours", "PROPN") == "Tours"
    assert best(dictionary("", VERB="parle/parler"), "voudrais", "VERB") == "voudrais"


def test_an_irregular_verb_gets_a_real_word_though_the_treebank_doubts_the_list():
    spanish = dictionary("es", VERB="vive/vivir sirve/servir escribe/escribir parte/partir")
    doubting = dict.fromkeys(USUAL_WEIGHTS, 0) | {"guess": 0.2}
    assert best(replace(spanish, weights=doubting), "hierve", "VERB") == "hervir"


def test_a_lemma_is_spelled_as_the_treebank_spells_it():
    assert best(dictionary("ar", NOUN="كتاب/كِتَاب"), "الكتاب", "NOUN") == "كِتَاب"
    dutch = dictionary("nl", NOUN="huisdeur/huis_deur kerktoren/kerk_toren")
    assert best(dutch, "kerkdeuren", "NOUN") == "kerk_deur"


def test_stress_marks_stay_out_of_a_lemma():
    assert best(dictionary("uk", NOUN="воду/вода"), "во\u0301ду", "NOUN") == "вода"


def test_a_suffix_after_a_mark_stays_out_only_where_the_treebank_has_it_so():
    turkish = dictionary("", PROPN="Ali'ye/Ali Van'da/Van Rize'nin/Rize")
    assert best(turkish, "Edirne\u2019deki", "PROPN") == "Edirne"
    assert best(dictionary("", PROPN="O'Neil O'Hara O'Day"), "O'Brien", "PROPN") == "O'Brien"


def test_a_particle_is_an_ending_without_which_a_form_is_known():
    pairs = [(f"{noun}szz", noun) for noun in ("chat", "chien", "livre", "maison")]
    assert learn_particles("fr", pairs) == ("zz",)


def test_a_treebank_that_disagrees_with_the_known_words_learns_to_doubt_them():
    rivals = {"theirs": {"listed": 1}, "ours": {"guess": 0}}
    weights = learn_weights([(rivals, "ours")] * 50)
    assert USUAL_WEIGHTS["listed"] > 0 > weighed(rivals["theirs"], weights)


def test_weights_settle_even_where_the_usual_ones_are_far_off():
    rivals = {"theirs": {"listed": 1, "word": 1}, "ours": {"guess": -6, "casing": -6}}
    weights = learn_weights([(rivals, "ours")] * 300 + [(rivals, "theirs")] * 100)
    lead = weighed(rivals["ours"], weights) - weighed(rivals["theirs"], weights)
    assert lead == pytest.approx(math.log(3), abs=0.1)


def test_dictionaries_for_non_commercial_use_are_never_loaded():
    assert not any(map(known_words, ("la", "grc")))


def test_without_the_package_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma.strategies.dictionaries", None)
    with pytest.raises(ModelError, match="pip install 'simplemma"):
        known_words.__wrapped__("de")
