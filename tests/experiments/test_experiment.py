import csv
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import twinarc
from twinarc.experiments import tables
from twinarc.experiments.grid import Cell, cells, read_grid
from twinarc.experiments.runner import Experiment, Result
from twinarc.experiments.summary import summarise

from support import ROOT, toy, twinarc_output

GRID = """
seeds = [1, 2]
baseline = "T=1"
no_punct = true
label_accuracy = true

[settings]
tasks = ["tree"]
training.keep = "last"

[data.toy]
train = "dev.*"
dev = "dev.conllu"
length_boundary = 6

[variants]
"T=1".settings.tree.layers = 1
"T=1 & $Eisner_".settings = {"tree.layers" = 1, "tree.decoder" = "eisner"}
"T=2".settings.tree.layers = 2
"""


def test_a_grid_runs_resumes_and_reports(toy_files, toy_encoder, tmp_path):
    path, out, data = tmp_path / "grid.toml", tmp_path / "out", toy_files[0].parent
    path.write_text(GRID)
    overrides = toy.overrides(toy_encoder, "training.epochs=2")
    sets = [f"--set={each}" for each in overrides]
    printed = twinarc_output("experiment", path, "--data", data, "-o", out, *sets)
    assert printed == (out / "results.md").read_text()
    assert "| Data | Variant | UAS | LAS | UAS n\\<6 |" in printed
    assert r"T=1 \& \$Eisner\_" in (out / "results.tex").read_text()
    assert ElementTree.parse(out / "results.svg").getroot().tag.endswith("svg")
    figures = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    (row,) = (f for f in figures if (f["variant"], f["metric"]) == ("T=2", "LAS"))
    gold, scores = twinarc.read(toy_files[1]), []
    for seed in (1, 2):
        parsed = twinarc.read(out / f"runs/toy/t=2/seed-{seed}/parsed.conllu.gz")
        pairs = [(a, b) for a, b in zip(gold.words, parsed.words, strict=True) if a.upos != "PUNCT"]
        scores.append(100 * np.mean([(a.head, a.deprel) == (b.head, b.deprel) for a, b in pairs]))
    assert float(row["mean"]) == pytest.approx(np.mean(scores), abs=1e-3)
    assert float(row["deviation"]) == pytest.approx(np.std(scores, ddof=1), abs=1e-3)
    assert not list(out.rglob("*.safetensors"))

    grid, listener = read_grid(path), toy.Listener()
    shutil.rmtree(out / "runs/toy/t=1/seed-2")
    shutil.rmtree(out / "runs/toy/t=1-eisner_/seed-2")
    wanted = list(cells(grid, ["toy"], overrides))
    results = Experiment(grid, data, out, "utf-8", False, listener).run(wanted)
    assert [m for m in listener.messages if m.startswith("Run")] == [
        "Run 1 of the 1 that are left: toy, T=1, seed 2"
    ]
    assert tables.markdown(summarise(wanted, results, "T=1"), "T=1") == printed
    changed = list(cells(grid, ["toy"], [*overrides, "training.rate=0.1"]))
    with pytest.raises(twinarc.UsageError, match="other settings"):
        Experiment(grid, data, out, "utf-8", False, listener).run(changed)


def figures_of(accuracies, data=("a",)):
    """Each variant's seeds, as the chance of getting a word right."""
    random, wanted, results = np.random.default_rng(0), [], []
    for name in data:
        for variant, seeds in accuracies.items():
            for accuracy in seeds:
                rows = [(int(right), 20, 20) for right in random.binomial(20, accuracy, 300)]
                wanted.append(Cell(name, variant, (name,), None))
                results.append(Result(1, "", {}, {"LAS": rows}))
    return {(f.data, f.variant): f for f in summarise(wanted, results, "base", mean=True)}


def test_significance_counts_the_spread_of_seeds():
    seeds = {
        "base": [0.8] * 3,
        "same": [0.8] * 3,
        "steady": [0.84] * 3,
        "lucky": [0.77, 0.78, 0.97],
    }
    figures = figures_of(seeds)
    assert figures["a", "base"].p_value is None
    assert figures["a", "steady"].p_value < 0.005
    assert figures["a", "lucky"].difference > 3
    assert min(figures["a", name].p_value for name in ("same", "lucky")) > 0.05


def test_several_data_sets_get_a_mean():
    figures = figures_of({"base": [0.7, 0.7], "new": [0.9, 0.9]}, ("a", "b"))
    means = [figures[name, "new"].mean for name in ("a", "b")]
    assert figures["Mean", "new"].mean == pytest.approx(np.mean(means))
    assert "‡" in tables.markdown(list(figures.values()), "base").splitlines()[-3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('baseline = "T=1"', 'baseline = "T1"', "not a variant"),
        ("layers = 2", "layer = 2", "Did you mean tree.layers"),
        ("no_punct", "nopunct", "unknown field"),
        ("[1, 2]", "[1, 1]", "twice"),
        ("[data.toy]", "[data.toy", "line 11"),
    ],
)
def test_a_bad_grid_is_refused_before_any_training(tmp_path, old, new, message):
    (tmp_path / "grid.toml").write_text(GRID.replace(old, new))
    with pytest.raises(twinarc.InputError, match=rf"grid\.toml: .*{message}"):
        read_grid(tmp_path / "grid.toml")


def test_the_shipped_grids_have_the_published_rows():
    sizes = {}
    for path in (ROOT / "recipes/grids").iterdir():
        grid = read_grid(path)
        sizes[path.stem] = len(grid.data), len(grid.all_variants()), len(grid.seeds)
    assert sizes == {
        "penn": (6, 3, 5),
        "ud": (12, 2, 5),
        "ablations": (2, 7, 5),
        "breakdown": (2, 2, 5),
        "depth": (2, 7, 5),
        "graphs": (3, 4, 3),
        "graphs-small": (2, 4, 1),
        "small": (1, 4, 3),
    }
