"""Print WordNet's lemmas and irregular forms as a lexicon for ``twinarc train --lexicon``.

A lemma's count is how often its senses were tagged, plus the senses that it is the first name of.
A mere variant of spelling, such as "lense", therefore counts 0.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

TAGS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
SENSE_KINDS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
WORD = re.compile(r"[A-Za-z][a-z]+")


def lemma_counts(folder: Path, part: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in (folder / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):  # the licence is indented
            cells = line.split()
            names = [name.partition("(")[0] for name in cells[4 : 4 + 2 * int(cells[3], 16) : 2]]
            for place, name in enumerate(names):
                # Most nouns with a capital are names, which UD tags PROPN.
                if WORD.fullmatch(name) and (name.islower() or part == "adj"):
                    counts[name] += place == 0
    for line in (folder / "cntlist.rev").read_text().splitlines():
        sense, _, count = line.split()
        name, _, kind = sense.partition("%")
        if SENSE_KINDS[kind[0]] == part and name in counts:
            counts[name] += int(count)
    return counts


def lines(folder: Path) -> Iterator[str]:
    for part, upos in TAGS.items():
        counts = lemma_counts(folder, part)
        yield from (f"{lemma}\t{upos}\t{count}" for lemma, count in sorted(counts.items()))
        for line in (folder / f"{part}.exc").read_text().splitlines():
            form, *lemmas = line.split()
            for lemma in lemmas:
                if WORD.fullmatch(form) and lemma != form and lemma in counts:
                    yield f"{form}\t{lemma}\t{upos}\t{counts[lemma]}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="WordNet 3.0's dict folder")
    print(*lines(parser.parse_args().folder), sep="\n")
