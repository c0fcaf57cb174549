"""Write the training data of the pack multi, from folders of UD treebanks and of plain text.

Each language has one treebank, whose conventions the model follows. Its other sources are
siblings. ``OUT/siblings`` has them as a second treebank of the language, for the network.
``OUT/own`` has the one treebank, with those cells of its siblings that agree with it, for the
dictionaries. ``OUT/tokens`` has it with the siblings that cut words alike, for the segmenter.

A treebank that the first folder has without a training file also trains on seven eighths of its
dev file.
"""

import argparse
import gc
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import word_lists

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
# Their siblings cut words in another way, or are speech without punctuation.
OWN_TOKENS_ONLY = ("en", "fr", "ru", "sl", "tr")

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


def lemmas_by_form(some: Sequence[Word]) -> dict[tuple[str, str | None], Counter[str]]:
    found: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for word in some:
        if word.lemma:
            found[word.form.lower(), word.upos][word.lemma] += 1
    return dict(found)


def conform_lemmas(theirs: Sequence[Word], ours: Sequence[Word]) -> None:
    """Where a source never gives a form our lemma, give it that, and so the lemma's other forms."""
    own, other = lemmas_by_form(ours), lemmas_by_form(theirs)
    by_form = {
        key: own[key].most_common(1)[0][0]
        for key in own.keys() & other.keys()
        if own[key].keys().isdisjoint(other[key])
    }
    own_lemmas = {(word.lemma, word.upos) for word in ours}
    by_lemma = {
        (lemma, key[1]): by_form[key]
        for key in sorted(by_form, key=str)
        for lemma in other[key]
        if (lemma, key[1]) not in own_lemmas and lemma[:2].lower() == by_form[key][:2].lower()
    }
    lowered = [word.lemma.islower() for word in ours if word.lemma and is_name(word)]
    lowers_names = sum(lowered) > len(lowered) / 2
    for word in theirs:
        lemma = word.lemma or ""
        if is_name(word) and lemma.islower() != lowers_names:
            word.lemma = lemma.lower() or None if lowers_names else None
        elif lemma.endswith(")") and not word.form.endswith(")"):  # a dictionary's "ad(I)"
            word.lemma = None
        key = word.form.lower(), word.upos
        word.lemma = by_form.get(key) or by_lemma.get((lemma, word.upos)) or word.lemma


def is_name(word: Word) -> bool:
    return word.upos in ("PROPN", "X") and word.form[0].isupper()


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
    conform_lemmas(theirs, ours)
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


def gather(folders: Sequence[Path], text: Path, out: Path, names: Sequence[str]) -> None:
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
        if language_of(name) == "ja":
            word_lists.set_unidic_lemmas(own)
        agreeing = [sentence for source in siblings for sentence in conform(source, own)]
        empty_cells(agreeing, "head", "deprel", "deps")
        write(out / "own", name, own + agreeing, sample)
        tokens = own if language_of(name) in OWN_TOKENS_ONLY else own + agreeing
        if language_of(name) == "ja":
            tokens = tokens + word_lists.japanese_sentences(text)
        write(out / "tokens", name, tokens, sample)
        write(out / "siblings", name, own, sample)
        if apart := [sentence for source in siblings for sentence in source]:
            # These would only swell the heads with labels that no language uses.
            empty_cells(apart, "xpos", "lemma", "deps")
            held = SIBLING_DEV_SENTENCES
            write(out / "siblings", f"{language_of(name)}_siblings", apart[held:], apart[:held])
    word_lists.write(text, out)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--folders", type=Path, nargs="+", required=True)
    arguments.add_argument("--text", type=Path, required=True, help="a folder of LANGUAGE.txt.gz")
    arguments.add_argument("--out", type=Path, required=True)
    arguments.add_argument("--names", nargs="+", required=True, help="such as de_gsd")
    gc.disable()  # millions of words stay to the end, and each collection would walk them
    gather(**vars(arguments.parse_args()))
