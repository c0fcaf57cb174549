import numpy as np
import pytest
from msgspec.structs import replace

from twinarc.errors import InputError
from twinarc.tasks.segmentation.contractions import Contractions
from twinarc.tasks.segmentation.multiword import Clitics, learn_lexicon
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, WordClasses
from twinarc.training.data.patterns import Patterns

from support import ROOT, rows, sentences_of
from support.segmenting import naive, segmented


def learned(*tokens, given=None):
    """Each token is ``form``, ``form/UPOS/lemma`` or ``form=word+word``."""
    found = []
    for token in tokens:
        form, _, words = token.partition("=")
        form, upos, lemma = form.split("/") if "/" in form else (form, "X", "_")
        lines = [f"{n} {word}" for n, word in enumerate(words.split("+"), 1)]
        block = [f"1-{len(lines)} {form}", *lines] if words else [f"1 {form} {lemma} {upos}"]
        found += sentences_of(rows(*block))[0].tokens
    return Contractions.learn(found, learn_lexicon(found), given or {})


def test_a_contraction_is_certain_unless_it_is_also_one_word():
    contractions = learned("aufs=auf+das", "des=de+les", "des", "didn't=did+n't")
    assert [contractions.has(form) for form in ("Aufs", "des", "didn't")] == [True, False, False]
    assert learned("didn't=did+n't") is None


def test_an_ending_after_a_hyphen_carries_over_to_unseen_verbs():
    seen = [f"{verb}-lhe={verb}+lhe" for verb in ("deu", "fez", "pediu")]
    contractions = learned(*seen, "viu-a=viu+a")
    assert contractions.words("disse-lhe") == ("disse", "lhe")
    assert not any(map(contractions.has, ("-lhe", "2-lhe", "vitamina-a")))


def test_an_ending_of_letters_needs_a_known_verb_and_spares_known_words():
    given = {"*rti": ("*r", "ti"), "*ártelo": ("*ar", "te", "lo")}
    verbs = "dice/VERB/dire", "por/VERB/porre", "da/VERB/dar"
    contractions = learned(*verbs, "porti", given=given)
    assert contractions.words("dirti") == ("dir", "ti")
    assert contractions.words("dártelo") == ("dar", "te", "lo")
    assert not any(map(contractions.has, ("certi", "porti")))


def test_a_language_s_table_lies_over_the_file_s_top_level(tmp_path):
    path = tmp_path / "patterns.toml"
    path.write_text(
        'sentences = ["{a} {b}"]\nchoices = { a = "x", b = "y" }\n'
        '[languages.de]\nchoices.b = "z"\nmultiword = { Ums = "um das" }\n'
        '[languages.it]\nmultiword = { "*rsi" = "si" }\n',
        "utf-8",
    )
    german = Patterns.read(str(path), "de")
    assert (german.sentences, german.choices) == (["{a} {b}"], {"a": "x", "b": "z"})
    assert german.multiword_tokens() == {"ums": ("um", "das")}
    assert Patterns.read(str(path), "fi").choices["b"] == "y"
    with pytest.raises(InputError, match="needs two words or more"):
        Patterns.read(str(path), "it").multiword_tokens()


@pytest.mark.parametrize(
    ("language", "form", "words"),
    [
        ("es", "Tráemelo", "trae me lo"),
        ("es", "cuéntanos", "cuenta nos"),
        ("es", "reírse", "reír se"),
        ("es", "pintándola", "pintando la"),
        ("it", "guardami", "guarda mi"),
        ("it", "spiegarglielo", "spiegar glie lo"),
        *(("es", word, "") for word in ("tomate", "pañuelo", "Mandela", "cansados", "pétalo")),
        *(("it", word, "") for word in ("portale", "chiamati", "Carlo", "perla")),
    ],
)
def test_pronouns_are_cut_only_off_a_known_verb(language, form, words):
    enclitics = Patterns.read(str(ROOT / "recipes/multi/patterns.toml"), language).enclitics
    contractions = Contractions(enclitics=replace(enclitics, language=language))
    assert contractions.has(form) == bool(words)
    assert " ".join(contractions.words(form.lower()) or ()) == words


def test_the_network_may_not_cut_a_pronoun_off_what_is_no_known_form():
    enclitics = Patterns.read(str(ROOT / "recipes/multi/patterns.toml"), "es").enclitics
    task = naive(
        lexicon={"verlo": ("ver", "lo"), "darlo": ("dar", "lo")},
        contractions=Contractions(enclitics=replace(enclitics, language="es")),
    )
    assert task.split_points("anzuelo", np.ones(6)) == []
    assert task.split_points("compralo", np.ones(7)) == [6]


def test_an_unseen_token_loses_as_many_clitics_as_the_treebank_s_tokens_have():
    clitics, scores = Clitics(frozenset("ובה"), frozenset()), np.array([3, 2, -1, -1, -1])
    assert clitics.split_points("ובהרים", scores, 3) == [1, 2]
    assert clitics.split_points("ובהרים", scores, 1) == [1]


def test_a_certain_contraction_is_expanded_whatever_the_network_says():
    task = naive(contractions=learned("aufs=auf+das"), lexicon={"aufs": ("auf", "das")})
    (sentence,) = segmented("Aufs Dach, www.aufs.de", task)
    assert [word.form for word in sentence.words] == ["Auf", "das", "Dach", ",", "www.aufs.de"]


def test_an_abbreviation_that_gives_up_its_dot_is_no_contraction():
    words = dict.fromkeys((*FIXED_CLASSES, "short"), ())
    classes = WordClasses(words, {"al.": "short"}, keeps_dot=True, splits_final_dot=True)
    task = naive(lexicon={"al": ("a", "el")}, contractions=learned("al=a+el"), word_classes=classes)
    (sentence,) = segmented("Cita al profesor Ruiz et al.", task)
    assert " ".join(word.form for word in sentence.words) == "Cita a el profesor Ruiz et al ."
    assert [token.span for token in sentence.tokens[-2:]] == [(25, 27), (27, 28)]
