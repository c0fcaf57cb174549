import pickle

import pytest

import twinarc

TEXT = "The gizm. Valve of a+b=c saw the data in a saw."
TOML = """
abbreviations = ["gizm."]
tokens = ["a+b=c"]
[lemmas]
Data = "datum"
saw = { NOUN = "sawblade" }
"""


def test_exceptions_change_sentences_tokens_and_lemmas(tmp_path):
    path = tmp_path / "own.toml"
    path.write_bytes(("\ufeff" + TOML).replace("\n", "\r\n").encode())
    parser = pickle.loads(pickle.dumps(twinarc.load("en-fast", exceptions=path)))
    (sentence,) = parser(TEXT).sentences
    assert {"gizm.", "a+b=c"} <= {word.form for word in sentence.words}
    assert [w.lemma for w in sentence.words if w.form in ("saw", "data")] == [
        "see",
        "datum",
        "sawblade",
    ]


def test_a_lemma_under_a_tag_holds_when_tags_are_not_asked_for():
    parser = twinarc.load("en-fast", exceptions={"lemmas": {"saw": {"NOUN": "sawblade"}}})
    word = parser("I lost the saw.", tasks="tokens,lemmas").words[3]
    assert (word.lemma, word.upos) == ("sawblade", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('abbreviation = ["a."]', "unknown field `abbreviation`"),
        ('tokens = "C++"', "Expected `array`"),
        ('tokens = [" "]', "tokens"),
        ('[lemmas]\nsaw = "a\\tb"', "lemmas"),
        ("[lemmas]\nsaw = see", "line 2"),
        ('[lemmas]\ne.g = "for example"', "in quotes"),
        ('[lemmas]\ntokens = ["C++"]', "then under"),
    ],
)
def test_a_bad_file_is_refused_with_the_shape_of_a_good_one(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(twinarc.TwinarcError, match=message):
        twinarc.load("en-fast", exceptions=tmp_path / "own.toml")
