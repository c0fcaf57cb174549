"""Convert the Redwoods treebank to DM graphs in MRP, as train, dev and test files.

    python recipes/semantic/redwoods.py erg/tsdb/gold data/dm

The first folder holds the profiles, as a checkout of https://github.com/delph-in/erg does.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from delphin.exceptions import PyDelphinException
from profiles import read_profile
from projection import project

from twinarc.formats.mrp import write_mrp
from twinarc.graph import Graph

# The Wall Street Journal and Brown profiles are left out, since their text belongs to others.
SPLITS = {
    "train": [
        *("ecoc", "ecos", "ecpa", "fracas", "jhk", "jhu", "mrs", "ps", "psk", "psu", "rondane"),
        *("rtc000", "rtc001", "sh-spec", "tg", "tgk", "tgu", "trec", "vm6", "vm13", "vm31"),
        *("wlb03", "wnb03", "ws214", *(f"ws{number}" for number in range(201, 212))),
    ],
    "dev": ["ws212", "hike", "ecpr"],
    "test": ["ws213", "cb", "vm32"],
}


def graphs(profiles: Sequence[Path], skipped: Counter[str]) -> Iterator[Graph]:
    for profile in profiles:
        for analysis in read_profile(profile, skipped):
            try:
                graph = project(analysis)
            except PyDelphinException:
                skipped["an ill-formed analysis"] += 1
                continue
            if graph.nodes:
                yield graph
            else:
                skipped["no predicate"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("profiles", type=Path, help="the folder that holds the profiles")
    parser.add_argument("out", type=Path, help="a folder for train.mrp, dev.mrp and test.mrp")
    options = parser.parse_args()
    folders = {split: [options.profiles / n for n in names] for split, names in SPLITS.items()}
    if missing := [f.name for each in folders.values() for f in each if not f.is_dir()]:
        parser.error(f"{options.profiles} lacks the profiles {', '.join(missing)}")
    warnings.filterwarnings("ignore", module="delphin")
    options.out.mkdir(parents=True, exist_ok=True)
    for split, profiles in folders.items():
        skipped = Counter[str]()
        found = list(graphs(profiles, skipped))
        (options.out / f"{split}.mrp").write_text("".join(write_mrp(found)), "utf-8")
        reasons = "".join(f", {count} skipped for {why}" for why, count in skipped.most_common())
        print(f"{split}: {len(found)} graphs{reasons}", file=sys.stderr)


if __name__ == "__main__":
    main()
