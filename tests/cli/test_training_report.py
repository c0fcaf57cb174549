"""Training's progress lines."""

from types import SimpleNamespace

from twinarc.cli import progress
from twinarc.cli.training_report import TrainingReport


def test_each_run_of_an_experiment_has_its_own_speed_and_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    report = TrainingReport(quiet=False)
    for clock.now, done, words in [(0, 0, 0), (600, 1, 600_000), (600, 0, 0), (660, 0.5, 6000)]:
        report.step("network", done, 1.0, words)
    last = capsys.readouterr().err.splitlines()[-1]
    assert last == "network: 50%, loss 1.000, 100 words/s, 0:01:00 left"
