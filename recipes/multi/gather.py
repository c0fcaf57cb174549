"""Write the training and dev files of the pack multi, from folders of UD treebanks.

Each language has one treebank, whose conventions the model follows. Its other sources are
siblings. ``OUT/siblings`` has them as a second treebank of the language, for the first stage.
``OUT/own`` has the one treebank, with those cells of its siblings that agree with it.

A treebank that the first folder has without a training file also trains on seven eighths of its
dev file.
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
DEV_WORDS = 2500  # more would only slow each epoch's scoring
SIBLING_DEV_SENTENCES = 10  # training asks for some, though nothing is chosen on them
# Their training files are of a release whose trees differ from today's on about 5% of words.
OLDER_RELEASES = ("sv_talbanken", "tr_boun")
SIBLING_LANGUAGES = {"sr": "hr"}
LEFT_OUT = ("en_ewt_2_2", "fr_sequoia")  # a copy of en_ewt, and a treebank of another licence
# Of a source's words must have a value that dev has, or it follows another tag set.
LEAST_AGREEMENT = {"xpos": 0.8, "feats": 0.8}
LEAST_SAME_LEMMAS = 0.9

Source = list[Sentence]


def read(path: Path) -> Corpus:
    licence = path.with_name("LICENSE.txt")
    if licence.exists() and NON_COMMERCIAL.search(licence.read_text("utf-8")):
        sys.exit(f"{licence} is for non-commercial use, so a model of it cannot be shipped.")
    return read_corpora(path)[0]


def words(sentences: Sequence[Sentence]) -> list[Word]:
    return [word for sentence in sentences for word in sentence.words]


def source_name(sentence: Sentence) -> str:
    """The treebank that a sentence's id names, as in ``fr_rhapsodie:``."""
    named = re.match(r"[a-z]{2,3}_[a-z]+(?=:)", sentence.id or "")
    return named[0] if named else ""


def extra_sources(folder: Path) -> Iterator[tuple[bool, Source]]:
    """The sources in standin.conllu and pud.conllu, and whether each is the treebank's own."""
    for path in folder.glob("standin.conllu*"):
        for name, sentences in groupby(read(path).sentences, source_name):
            yield not name, list(sentences)
    for path in folder.glob("pud.conllu*"):
        yield False, read(path).sentences


def empty_cells(sentences: Sequence[Sentence], *cells: str) -> None:
    for word in words(sentences):
        for cell in cells:
            setattr(word, cell, None)


def conform(source: Source, model: Sequence[Sentence]) -> Source:
    """A copy of the source, without the tags and lemmas in which it departs from the model."""
    source = [sentence.copy() for sentence in source]
    theirs, ours = words(source), words(model)

    def agrees(cell: str) -> bool:
        known = {getattr(word, cell) for word in ours}
        return sum(getattr(w, cell) in known for w in theirs) >= LEAST_AGREEMENT[cell] * len(theirs)

    if not agrees("feats"):
        # Empty features on a tagged word would teach that it has none, so the tags must go too.
        empty_cells(source, "upos", "xpos", "feats", "lemma")
    elif not agrees("xpos"):
        empty_cells(source, "xpos")
    lemmas = {(word.form, word.upos): word.lemma for word in ours}
    shared = [word for word in theirs if (word.form, word.upos) in lemmas]
    if sum(w.lemma == lemmas[w.form, w.upos] for w in shared) < LEAST_SAME_LEMMAS * len(shared):
        for word in shared:
            word.lemma = lemmas[word.form, word.upos]
    return source


def own_and_siblings(
    name: str, copies: Sequence[dict[str, Path]]
) -> tuple[Source, list[Source], Corpus]:
    """A treebank's training sentences, the siblings that come with it, and its dev data."""
    files, *later = copies
    corpora = [read(files[split]) for split in ("train", "dev") if split in files]
    first, dev = corpora if len(corpora) == 2 else corpora[0].parted()
    own, siblings = list(first.sentences), []
    for is_own, source in extra_sources(files["dev"].parent):
        if is_own:
            own += conform(source, first.sentences)
        else:
            siblings.append(source)
    for more in later:
        source = read(more["train"]).sentences
        if name in OLDER_RELEASES:
            siblings.append(source)
        else:
            own += source
    return own, siblings, dev


def write(folder: Path, name: str, train: Source, dev: Source) -> None:
    (folder / name).mkdir(parents=True, exist_ok=True)
    for split, sentences in (("train", train), ("dev", dev)):
        text = "".join(sentence.to_conllu() for sentence in sentences)
        (folder / name / f"{name}-ud-{split}.conllu").write_text(text, "utf-8")


def language_of(name: str) -> str:
    code = name.partition("_")[0]
    return SIBLING_LANGUAGES.get(code, code)


def gather(folders: Sequence[Path], out: Path, names: Sequence[str]) -> None:
    found: dict[str, list[dict[str, Path]]] = {}
    for folder in folders:
        for name, files in treebank_files(folder).items():
            found.setdefault(name, []).append(files)
    others = {name: each[0] for name, each in found.items() if name not in (*names, *LEFT_OUT)}
    for name in names:
        if "dev" not in found.get(name, [{}])[0]:
            print(f"{name}: no dev file in {folders[0]}", file=sys.stderr)
            continue
        own, siblings, dev = own_and_siblings(name, found[name])
        siblings += [
            read(files["train"]).sentences
            for other, files in others.items()
            if language_of(other) == language_of(name) and "train" in files
        ]
        sample = dev.sample(min(1, DEV_WORDS / len(words(dev.sentences)))).sentences
        agreeing = [sentence for source in siblings for sentence in conform(source, own)]
        empty_cells(agreeing, "head", "deprel", "deps")
        write(out / "own", name, own + agreeing, sample)
        write(out / "siblings", name, own, sample)
        if apart := [sentence for source in siblings for sentence in source]:
            # These would only swell the heads with labels that no language uses.
            empty_cells(apart, "xpos", "lemma", "deps")
            held = SIBLING_DEV_SENTENCES
            write(out / "siblings", f"{language_of(name)}_siblings", apart[held:], apart[:held])


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--folders", type=Path, nargs="+", required=True)
    arguments.add_argument("--out", type=Path, required=True)
    arguments.add_argument("--names", nargs="+", required=True, help="such as de_gsd")
    gather(**vars(arguments.parse_args()))
