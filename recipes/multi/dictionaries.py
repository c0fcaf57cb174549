"""Print each treebank's dictionary of lemmas, as one JSON object, for ``assemble.py``."""

import argparse
import gc
import sys
from pathlib import Path

import msgspec

from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.training.data.corpus import read_corpora
from twinarc.training.data.treebank_folders import treebank_files


def dictionary(name: str, train: Path) -> Dictionary:
    words = [word for sentence in read_corpora(train)[0].sentences for word in sentence.words]
    return Dictionary.learn(words, (), tagged=True, language=name.partition("_")[0])


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebanks", type=Path, help="the folder `own` of gather.py")
    gc.disable()
    files = treebank_files(arguments.parse_args().treebanks)
    found = {name: dictionary(name, own["train"]) for name, own in files.items()}
    sys.stdout.buffer.write(msgspec.json.encode(found))
