import random

import pytest

from twinarc import InputError
from twinarc.scoring import ENHANCED_METRICS, METRICS, Score, evaluate

from support import rows, sentences_of, udeval


def random_analysis(text, chance):
    """Random segmentation and annotation, from so few values that two analyses often agree."""
    lines, position = [], 0
    while position < len(text):
        tokens = []
        while position < len(text) and (not tokens or chance.random() < 0.8):
            form = text[position : position + chance.choice([2, 2, 2, 2, 2, 1, 3, 4])]
            parts = chance.choices(["a", "B", "b", "ab", form], k=chance.choice([2, 3]))
            tokens.append((form, parts if chance.random() < 0.25 else [form]))
            position += len(form)
        number = 0
        for form, words in tokens:
            if len(words) > 1:
                lines.append(f"{number + 1}-{number + len(words)} {form}")
            for word in words:
                number += 1
                cells = [
                    chance.choice(["x", "x", "y", "_"]),
                    chance.choice(["NOUN"] * 5 + ["VERB"]),
                    chance.choice("NNNV"),
                    chance.choice(["Case=Nom", "Case=Nom|Typo=Yes", "Case=Nom", "_"]),
                    str(max(number - chance.choice([1, 1, 1, 2]), min(number - 1, 1))),
                    chance.choice(["obj", "obj", "obj:x", "det", "det:y", "punct"]),
                ]
                heads = sorted(chance.choices([cells[4], cells[4], "0", "1", "1.1"], k=2))
                labels = chance.sample(["obl:in", "obl:on", "obl", "conj:and>obj"], k=2)
                deps = "|".join(
                    f"{head}:{label}" for head, label in zip(heads, labels, strict=True)
                )
                lines.append(" ".join([str(number), word, *cells, deps]))
        lines.append("")
    return rows(*lines[:-1])


@pytest.mark.parametrize("seed", range(6))
def test_scores_equal_udeval_when_segmentation_differs(seed, tmp_path):
    chance = random.Random(seed)
    text = "".join(chance.choices("abA", k=6000))
    gold, system = random_analysis(text, chance), random_analysis(text, chance)
    (tmp_path / "gold").write_text(gold)
    (tmp_path / "system").write_text(system)

    scores = evaluate(sentences_of(gold), sentences_of(system))

    official = udeval(tmp_path / "gold", tmp_path / "system")
    assert all(score.correct for score in scores.values())
    assert {
        name: [f"{value:.2f}" for value in (score.precision, score.recall, score.f1)]
        for name, score in scores.items()
    } == {name: official[name] for name in (*METRICS, *ENHANCED_METRICS)}


def test_a_worked_example():
    gold = rows(
        "1-2 cannot", "1 can _ _ _ _ 3 aux", "2 not _ _ _ _ 3 advmod", "3 go _ _ _ _ 0 root"
    )
    system = rows("1 cannot _ _ _ _ 2 aux", "2 go _ _ _ _ 0 root")
    scores = evaluate(sentences_of(gold), sentences_of(system))
    assert scores["Tokens"] == Score(correct=2, gold=2, system=2)
    assert scores["LAS"] == Score(correct=1, gold=3, system=2)
    assert (scores["LAS"].precision, scores["LAS"].f1) == (50, 40)


def test_missing_heads_earn_nothing():
    bare = sentences_of(rows("1 a", "2 b"))
    scores = evaluate(bare, bare)
    assert (scores["Words"].f1, scores["UAS"].f1) == (100, 0)


@pytest.mark.parametrize(
    ("system", "message"), [(rows("1 a", "2 c"), "^2: .*'c' .* 'b'"), (rows("1 a"), "nothing more")]
)
def test_different_texts_are_refused(system, message):
    with pytest.raises(InputError, match=message):
        evaluate(sentences_of(rows("1 a", "2 b")), sentences_of(system))
