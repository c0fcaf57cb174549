"""Print a table of a model's test scores for each of its treebanks, by the official udeval.

Raw text is a test file's sentences as they are spaced, with the language named.
The last line gives how often `auto` finds the language of five sentences in a row.
"""

import argparse
import csv
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import twinarc
from twinarc.evaluation.assessment import predicted_trees
from twinarc.formats.text import Passage, running_text
from twinarc.language.runs import in_language_runs
from twinarc.model.folder import ModelFolder
from twinarc.training.data.treebank_folders import treebank_files

RAW = ("Words", "Sentences", "UPOS", "Lemmas", "LAS")
PEERS = ("UDPipe 1", "Stanza", "UDPipe 2")
# Some Hebrew tokens end in a mark of direction, which twinarc leaves between its tokens.
NO_MARKS = dict.fromkeys(map(ord, "\u200e\u200f"))
PARAGRAPH = 5  # sentences


def udeval(gold: Path, system: Path) -> dict[str, float]:
    printed = subprocess.check_output(["udeval", "--verbose", gold, system], text=True)
    rows = (line.split("|") for line in printed.splitlines()[2:])
    return {row[0].strip(): float(row[3]) for row in rows}


@cache
def loaded(model: str) -> twinarc.Parser:
    return twinarc.load(model, threads=1)


def scored(model: str, out: Path, name: str, test: Path) -> tuple[list[float], int, int]:
    """The scores, the paragraphs whose language was found, and all paragraphs."""
    parser, gold = loaded(model), twinarc.read(test)
    gold_file = out / f"{name}.gold.conllu"
    gold_file.write_text(gold.to_conllu().translate(NO_MARKS), "utf-8")
    if not (system := out / f"{name}.conllu").exists():
        found = predicted_trees(parser.in_language(name), gold.sentences, raw=True)
        system.write_text(twinarc.Document(found).to_conllu().translate(NO_MARKS), "utf-8")
    scores = udeval(gold_file, system)

    starts = range(0, len(gold.sentences) - PARAGRAPH + 1, PARAGRAPH)
    texts = (" ".join(running_text(gold.sentences[s : s + PARAGRAPH]).split()) for s in starts)
    chosen = (in_language_runs([Passage(t, 0, 1, None, True)], parser.languages) for t in texts)
    right = sum(next(each).language == parser.spec.treebanks[name].language for each in chosen)
    return [scores[metric] for metric in RAW], right, len(starts)


def published(path: Path) -> dict[tuple[str, str], float]:
    """LAS from raw text, by treebank and peer."""
    with path.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["input"] == "raw"]
    return {
        (row["treebank"], peer): float(row["las"])
        for row in rows
        for peer in PEERS
        if row["system"].startswith(peer)
    }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model")
    arguments.add_argument("treebanks", type=Path, nargs="+", help="folders, with test files")
    arguments.add_argument("out", type=Path, help="for the parses, which a second run reuses")
    arguments.add_argument("--peers", type=Path, help="TSV: treebank, system, input and las")
    arguments.add_argument("--workers", type=int)
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    spec = ModelFolder.open(options.model).spec
    files = (each for folder in options.treebanks for each in treebank_files(folder).items())
    tests = {name: own["test"] for name, own in files if "test" in own}
    names = sorted(spec.treebanks.keys() & tests.keys())
    with ProcessPoolExecutor(options.workers) as pool:
        work = partial(scored, options.model, options.out)
        results = list(pool.map(work, names, [tests[name] for name in names]))
    peers = published(options.peers) if options.peers else {}

    def line(title: str, words: str, figures: list[float | None]) -> str:
        cells = ["" if figure is None else f"{figure:.1f}" for figure in figures]
        return f"| {' | '.join([title, words, *cells])} |"

    header = ["Treebank", "Trained on", *RAW, *PEERS]
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * len(header[1:])}")
    rows = {
        name: [*scores, *(peers.get((name, peer)) for peer in PEERS)]
        for name, (scores, _, _) in zip(names, results, strict=True)
    }
    for name, row in rows.items():
        print(line(name, f"{spec.card.data[name].train.words:,}", row))
    compared = [row for row in rows.values() if None not in row]
    if compared:
        print(line(f"Mean of {len(compared)}", "", [*map(fmean, zip(*compared, strict=True))]))
    right, paragraphs = (sum(result[place] for result in results) for place in (1, 2))
    print(f"\nThe right language: {right:,} of {paragraphs:,} paragraphs.")


if __name__ == "__main__":
    main()
