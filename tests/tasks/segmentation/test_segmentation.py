import unicodedata

import numpy as np
import pytest

from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.cuts import MAX_SENTENCE_TOKENS, Cuts
from twinarc.tasks.segmentation.features import UNKNOWN, KnownFeatures, feature_hashes, token_inputs
from twinarc.tasks.segmentation.guards import whole_spans
from twinarc.tasks.segmentation.targets import Spelled, segmentation_targets
from twinarc.tasks.segmentation.task import Decision, SegmentationTask

from support import rows, sentences_of, toy

GOLD = sentences_of(toy.treebank(60, seed=0))
# So that the network, and not the rule for unseen scripts, decides about Korean.
HANGUL = sentences_of(rows(*(f"{n} {chr(0xD550 + n % 20)}" for n in range(1, 41))))
TASK = SegmentationTask.learn([*GOLD, *HANGUL], reach=3, features=1000)


def cut(characters, scores):
    cuts = Cuts(TASK, characters, TASK.inputs(characters), scores, np.zeros_like)
    batch = cuts.batch(list(cuts.sentences(0, one_sentence=False)))
    return [sentence.tokens for sentence in batch.sentences()]


def cut_always(text, *decisions):
    """The tokens from a network that says yes to these decisions everywhere."""
    characters = Characters([text])
    scores = np.full((len(characters), len(Decision)), -1.0)
    scores[:, list(decisions)] = 1
    return [token for sentence in cut(characters, scores) for token in sentence]


def test_targets_decode_to_the_treebank():
    characters, targets = segmentation_targets([[(Spelled.of(sentence), " ") for sentence in GOLD]])

    def described(tokens):
        return [(t.form, t.space_after, [(w.id, w.form) for w in t.words]) for t in tokens]

    found = cut(characters, np.where(targets == 1, 1.0, -1.0))
    assert [described(tokens) for tokens in found] == [described(s.tokens) for s in GOLD]


@pytest.mark.parametrize(
    "cluster",
    ["e\u0301", "o\u031b\u0309", "👍🏽", "👩\u200d🍳", "🇮🇸", "❤️", "1️⃣", "\u1112\u1161\u11ab"],
)
def test_no_cut_falls_inside_a_grapheme_cluster(cluster):
    found = cut_always(f"a{cluster}{cluster}b", Decision.TOKEN)
    assert [token.form for token in found] == ["a", cluster, cluster, "b"]
    (token,) = cut_always(cluster, Decision.MULTIWORD)
    assert [word.form for word in token.words] == [cluster]


@pytest.mark.parametrize(
    ("before", "whole", "after"),
    [
        ("at ", "https://example.org/a?b=1&c=d#e", "."),
        ("(", "http://example.org/Mill_(building)", ")."),
        ("<", "o'neil.a+b@mail.example.co.uk", ">,"),
        ("see ", "example.net", " now"),
        ("", "www.example.de/größe", "!"),
        ("访问", "https://example.org", "了解。"),
        ("[![Build](", "https://example.org/b.svg", ")]"),
        ("|`", "https://example.org/a", "`|b|"),
        ("['", "https://example.org/a", "','b']"),
        ("read ", "https://example.org/a", ".[1] It"),
        ("请看", "https://example.org/x", "这个网站。"),
        ("", "https://example.org/wiki/北京", "。"),
        ("“", "http://localhost:8000/x", "”"),
        ("key ", "QUJD+/" * 20 + "==", "."),
    ],
)
def test_addresses_are_one_token_whatever_the_network_says(before, whole, after):
    text = before + whole + after
    assert [text[start:end] for start, end in whole_spans(Characters([text]))] == [whole]
    for decisions in ([], [Decision.MULTIWORD], list(Decision)):
        assert [whole] in [[w.form for w in t.words] for t in cut_always(text, *decisions)]


@pytest.mark.parametrize(
    "text", ["the end.it was", "e.g. 3.5", "a.company", "and/or", "-" * 90 + "Original", "@home"]
)
def test_ordinary_text_is_left_to_the_network(text):
    assert list(whole_spans(Characters([text]))) == []


def test_only_a_single_space_may_stand_inside_a_word():
    assert [token.form for token in cut_always("a b\nc\td  e")] == ["a b", "c", "d", "e"]


def test_expansions_take_the_token_s_casing_and_spelling():
    found = cut_always("du\nDu\nDU\nOSLO’S", Decision.MULTIWORD)
    assert [[word.form for word in token.words] for token in found] == [
        ["of", "the"],
        ["Of", "the"],
        ["OF", "THE"],
        ["OSLO", "’S"],
    ]


def test_an_unseen_token_is_split_only_beside_a_known_clitic():
    found = cut_always("Zagreb's\nGeorgia", Decision.MULTIWORD, Decision.WORD)
    assert [[word.form for word in t.words] for t in found] == [["Zagreb", "'s"], ["Georgia"]]


def test_endless_text_is_cut_into_sentences():
    characters = Characters(["a\n" * 1000])
    lengths = [len(tokens) for tokens in cut(characters, np.full((1000, len(Decision)), -1.0))]
    assert sum(lengths) == 1000
    assert max(lengths) <= MAX_SENTENCE_TOKENS


def test_features_ignore_normalisation_line_breaks_and_neighbouring_passages():
    text = "Crème brûlée, “s'il” vous plaît."
    alone = feature_hashes(Characters([text]))
    saved = unicodedata.normalize("NFD", text).replace(" ", "\r\n")
    among = feature_hashes(Characters(["before", saved, "after"]))
    np.testing.assert_array_equal(among[6:-5], alone)


def test_feature_hashes_stay_what_saved_models_expect():
    assert feature_hashes(Characters(["Oh, 12 cats"]))[2].tolist() == [
        2080702690,
        4105339320,
        3459630584,
        2086621923,
        1649592700,
        2325915836,
        2451988041,
        3352371727,
        2222006116,
    ]


def test_features_are_numbered_as_a_search_would_number_them():
    random = np.random.default_rng(0)
    crowded = np.arange(2**20, 2**20 + 50, 2)
    known = np.unique([0, 2**32 - 1, *crowded, *random.integers(2**32, size=5000)])
    asked = np.concatenate([known, known[:-1] + 1]).astype(np.uint32)
    numbers = {own: number for number, own in enumerate(known.tolist(), 1)}
    found = KnownFeatures(known.tolist()).numbers(asked)
    assert found.tolist() == [numbers.get(own, UNKNOWN) for own in asked.tolist()]


def test_a_token_knows_its_place_in_its_own_passage():
    inputs = TASK.inputs(Characters(["ab c def", "gh i"]))
    tokens = token_inputs(inputs, np.array([1, 2, 5, 7, 8]))
    assert tokens["before"].tolist() == [0, 1, 2, 0, 1]
    assert tokens["after"].tolist() == [2, 1, 0, 1, 0]


def test_evidence_from_tokens_moves_sentence_breaks():
    characters = Characters(["a b c"])
    scores = np.full((3, len(Decision)), -1.0)
    scores[:, Decision.TOKEN] = scores[0, Decision.SENTENCE] = 1
    cuts = Cuts(
        TASK, characters, TASK.inputs(characters), scores, lambda _: np.array([-2.0, 2.0, 0.0])
    )
    assert list(cuts.sentences(0, one_sentence=False)) == [range(2), range(2, 3)]


@pytest.mark.parametrize(
    ("words", "text", "ends"),
    [
        ("Go home .", "go home", (2, 7)),
        ("Go home", "go home", (2, 7)),
        (".", ".", (1,)),
        ("İ x", "İ x", (1, 3)),
    ],
)
def test_a_hasty_sentence_keeps_its_offsets(words, text, ends):
    (sentence,) = sentences_of(rows(*(f"{n} {w}" for n, w in enumerate(words.split(), 1))))
    assert Spelled.of(sentence).without_stop().without_capital()[:2] == (text, ends)
