import pytest

from twinarc.errors import InputError
from twinarc.tasks.segmentation.contractions import Contractions
from twinarc.tasks.segmentation.multiword import learn_lexicon
from twinarc.tasks.segmentation.unspaced import PLACES, listed_places
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, WordClasses
from twinarc.training.data.patterns import Patterns

from support import rows, sentences_of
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


def test_the_longest_listed_word_wins_from_the_right():
    text, words = "在北京大学, 学生", frozenset(["北京", "大学", "北京大学", "在北", "学生"])
    assert {text[at] + str(at): PLACES[place] for at, place in listed_places(text, words)} == {
        "北1": "first of more",
        "京2": "middle of more",
        "大3": "middle of more",
        "学4": "last of more",
        "学7": "first of two",
        "生8": "last of two",
    }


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
