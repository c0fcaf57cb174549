import numpy as np

from twinarc.tasks.calibration import Correction


def test_a_correction_finds_the_true_chances():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, 20_000)
    true, claimed = (1 / (1 + np.exp(-each)) for each in (logits, 4 * logits + 1))
    evidence = np.stack([np.ones_like(logits), 4 * logits + 1], axis=1)
    correction = Correction.fit(claimed, evidence, random.random(len(true)) < true)
    assert np.abs(claimed - true).mean() > 0.1
    assert np.abs(correction(claimed, evidence) - true).mean() < 0.01


def test_flawless_or_missing_data_changes_little():
    chances, evidence = np.full(20, 0.99), np.ones((20, 1))
    flawless = Correction.fit(chances, evidence, np.ones(20, dtype=bool))
    assert 0.5 < flawless(np.array([0.5]), evidence[:1]) < 0.55
    assert Correction.fit(chances[:0], evidence[:0], np.ones(0, dtype=bool)).weights == (0,)
