"""Write the training and dev files of the pack multi, from a folder of UD treebanks.

A treebank without a training file trains on seven eighths of its dev file, and on a file
standin.conllu beside it, if there is one. A small one also takes pud.conllu, the Parallel UD
treebank of its language. Annotation that follows other conventions than dev's is left out.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from twinarc.document import Sentence, Word
from twinarc.training.data.corpus import Corpus, read_corpora
from twinarc.training.data.treebank_folders import treebank_files

NON_COMMERCIAL = re.compile(r"non-?commercial|\bby-nc\b", re.IGNORECASE)
SMALL = 60_000  # words
DEV_WORDS = 2500  # more would only slow each epoch's scoring
# Of a source's words must have a value that dev has, or it follows another tag set.
LEAST_AGREEMENT = {"xpos": 0.8, "feats": 0.8}
LEAST_SAME_LEMMAS = 0.9


def read(path: Path) -> Corpus:
    return read_corpora(path)[0]


def words(sentences: Sequence[Sentence]) -> list[Word]:
    return [word for sentence in sentences for word in sentence.words]


def sources(folder: Path, name: str) -> Iterator[list[Sentence]]:
    """A file's sentences, by the treebank that their ids name, as in ``fr_rhapsodie:``."""
    for path in folder.glob(f"{name}.conllu*"):
        for _, own in groupby(read(path).sentences, _source):
            yield list(own)


def _source(sentence: Sentence) -> str:
    named = re.match(r"[a-z]{2,3}_[a-z]+(?=:)", sentence.id or "")
    return named[0] if named else ""


def conformed(source: list[Sentence], model: Sequence[Sentence]) -> list[Sentence]:
    """The source, without the tags and lemmas in which it departs from the model."""
    theirs, ours = words(source), words(model)

    def agrees(cell: str) -> bool:
        known = {getattr(word, cell) for word in ours}
        return sum(getattr(w, cell) in known for w in theirs) >= LEAST_AGREEMENT[cell] * len(theirs)

    # Empty features on a tagged word would teach that it has none, so the tags must go too.
    emptied = ("upos", "xpos", "feats", "lemma") if not agrees("feats") else ("xpos",)
    for word in theirs if not (agrees("feats") and agrees("xpos")) else ():
        for cell in emptied:
            setattr(word, cell, None)
    lemmas = {(word.form, word.upos): word.lemma for word in ours}
    shared = [word for word in theirs if (word.form, word.upos) in lemmas]
    if sum(w.lemma == lemmas[w.form, w.upos] for w in shared) < LEAST_SAME_LEMMAS * len(shared):
        for word in shared:
            word.lemma = lemmas[word.form, word.upos]
    return source


def gathered(files: dict[str, Path]) -> tuple[list[Sentence], list[Sentence]]:
    """Training and dev sentences."""
    folder = next(iter(files.values())).parent
    corpora = [read(files[split]) for split in ("train", "dev") if split in files]
    own, dev = corpora if len(corpora) == 2 else corpora[0].parted()
    train = list(own.sentences)
    for source in sources(folder, "standin"):
        train += conformed(source, own.sentences)
    for source in sources(folder, "pud") if len(words(train)) < SMALL else ():
        train += conformed(source, own.sentences)
    return train, dev.sample(min(1, DEV_WORDS / len(words(dev.sentences)))).sentences


def gather(folder: Path, out: Path, names: Sequence[str]) -> None:
    found = treebank_files(folder)
    for name in names:
        if not found.get(name, {}).keys() & {"train", "dev"}:
            print(f"{name}: not in {folder}", file=sys.stderr)
            continue
        licence = next(iter(found[name].values())).with_name("LICENSE.txt")
        if licence.exists() and NON_COMMERCIAL.search(licence.read_text("utf-8")):
            sys.exit(f"{licence} is for non-commercial use, so a model of it cannot be shipped.")
        (out / name).mkdir(parents=True, exist_ok=True)
        for split, sentences in zip(("train", "dev"), gathered(found[name]), strict=True):
            text = "".join(sentence.to_conllu() for sentence in sentences)
            (out / name / f"{name}-ud-{split}.conllu").write_text(text, "utf-8")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("names", nargs="+", help="such as de_gsd")
    gather(**vars(arguments.parse_args()))
