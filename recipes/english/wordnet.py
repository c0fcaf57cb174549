"""Print WordNet's lemmas and irregular forms as a lexicon for ``twinarc train --lexicon``.

A lemma's count is how often its senses were tagged, plus the senses that it is the first name of.
A mere variant of spelling, such as "lense", therefore counts 0. So does a verb that WordNet lacks
and a noun implies, as "debridement" does "debride".
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

TAGS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
SENSE_KINDS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
WORD = re.compile(r"[A-Za-z][a-z]+")
ACRONYM = re.compile(r"[a-z]?[A-Z][a-z]?[A-Z]{1,4}")
VERB_ENDINGS = {
    "ement": "e",
    "ization": "ize",
    "isation": "ise",
    "lation": "late",
    "bation": "bate",
}
COMMON = 8  # a noun with such a count is likelier to be shouted than to be an acronym: "CAT"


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
                elif part == "noun" and ACRONYM.fullmatch(name):
                    counts[name] += 0
    for line in (folder / "cntlist.rev").read_text().splitlines():
        sense, _, count = line.split()
        name, _, kind = sense.partition("%")
        if SENSE_KINDS[kind[0]] == part and name in counts:
            counts[name] += int(count)
    return counts


def implied_verbs(nouns: Iterable[str]) -> Iterator[str]:
    for noun in nouns:
        for ending, verbal in VERB_ENDINGS.items():
            if noun.endswith(ending) and len(noun) > len(ending) + 4:
                yield noun.removesuffix(ending) + verbal


def lines(folder: Path) -> Iterator[str]:
    parts = {part: lemma_counts(folder, part) for part in TAGS}
    parts["verb"].update(dict.fromkeys(implied_verbs(parts["noun"]), 0))
    nouns = parts["noun"]
    for name in [noun for noun in nouns if not noun.islower() and nouns[noun.lower()] >= COMMON]:
        del nouns[name]
    for part, upos in TAGS.items():
        counts = parts[part]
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
