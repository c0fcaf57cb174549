"""Project PSD graphs from English UD trees by rule, and write them as MRP.

    python recipes/semantic/psd.py train.conllu parsed.conllu --dm data/dm/train.mrp -o psd.mrp

The trees need lemmas and Penn tags. Enhanced graphs, if there are any, show which modifiers
conjuncts share. The DM graphs, of any text, show which prepositions mark arguments.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from psd_graph import project
from psd_valency import Valency, count_valency

from twinarc.errors import TwinarcError
from twinarc.formats.files import TextFile, write_text
from twinarc.formats.mrp import read_mrp, write_mrp
from twinarc.formats.treebanks import read_treebank
from twinarc.graph import Graph


def graphs(paths: Sequence[Path], valency: Valency) -> Iterator[Graph]:
    for path in paths:
        for number, sentence in enumerate(read_treebank(TextFile(path)), 1):
            graph = project(sentence, valency)
            graph.id = graph.id or f"{path.name}-{number}"
            if graph.nodes:
                yield graph


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("treebanks", type=Path, nargs="+", help="CoNLL-U files")
    parser.add_argument("--dm", type=Path, help="DM graphs with frames, in which to count valency")
    parser.add_argument("-o", "--out", required=True, help="the MRP file to write, or -")
    options = parser.parse_args()
    try:
        dm = read_mrp(TextFile(options.dm).lines(), options.dm.name) if options.dm else []
        write_text(write_mrp(graphs(options.treebanks, count_valency(dm))), options.out)
    except TwinarcError as error:
        sys.exit(f"psd.py: {error}")


if __name__ == "__main__":
    main()
