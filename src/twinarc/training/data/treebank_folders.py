"""Finding treebanks in a folder, as Universal Dependencies releases them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from twinarc.errors import UsageError
from twinarc.training.data.corpus import Corpus, Split, is_corpus_name, read_corpora, read_splits

_FILE = re.compile(
    r"(?:(?P<name>.+)-ud-)?(?P<split>train|dev|test)\.conllu(?:\.(?:gz|bz2|xz|zst))?"
)
_LONGEST_NAME = 31  # leaves room for a prefix


def read_training_data(
    train: Sequence[str], dev: Sequence[str], encoding: str, tell: Callable[[str], None]
) -> dict[str, Split]:
    """The corpora of ``--train`` and ``--dev``. A folder of treebanks brings its own dev data."""
    found = {path: treebank_files(Path(path).expanduser()) for path in train}
    if empty := [p for p in train if os.path.isdir(os.path.expanduser(p)) and not found[p]]:
        raise UsageError(
            f"{empty[0]} has no file such as de_gsd-ud-train.conllu or train.conllu, in itself or "
            "one level below. Name the file, or the folder that holds the treebanks' folders."
        )
    data = read_splits([path for path in train if not found[path]], dev, encoding)
    for path, treebanks in found.items():
        splits = {name: _split(name, own, encoding, tell) for name, own in treebanks.items()}
        if treebanks and not any(splits.values()):
            raise UsageError(f"{path} has no treebank to train on.")
        for name, split in splits.items():
            if split and data.setdefault(name, split) is not split:
                raise UsageError(f"{path} has the treebank {name}, which is given already.")
    return data


def treebank_files(folder: Path) -> dict[str, dict[str, Path]]:
    """By treebank and split, the files in a folder and in the folders directly inside it."""
    found: dict[str, dict[str, Path]] = {}
    paths = [*folder.glob("*"), *folder.glob("*/*")] if os.path.isdir(folder) else []
    for path in sorted(path for path in paths if not path.name.startswith(".")):
        if match := _FILE.fullmatch(path.name):
            spelled = match["name"] or path.absolute().parent.name
            name = _name(spelled)
            other = found.setdefault(name, {}).setdefault(match["split"], path)
            if other != path:
                raise UsageError(f"{other} and {path} are both {name}'s {match['split']} file.")
    return found


def _name(spelled: str) -> str:
    """A file's or a folder's name, made into one that a treebank may have."""
    name = re.sub(r"[^a-z0-9_-]", "_", spelled.lower())[:_LONGEST_NAME]
    return name if is_corpus_name(name) else f"treebank-{name}"


def _split(
    name: str, files: dict[str, Path], encoding: str, tell: Callable[[str], None]
) -> Split | None:
    corpora = [_read(name, files[each], encoding) for each in ("train", "dev") if each in files]
    if not corpora:
        tell(f"Leaving out {name}, which has only a test file.")
        return None
    words = [word.form for sentence in corpora[0].sentences for word in sentence.words]
    if 2 * words.count("_") > len(words):
        tell(f"Leaving out {name}, whose words are withheld.")
        return None
    if len(corpora) == 2:
        return Split(*corpora)
    has, lacks = ("train", "dev") if "train" in files else ("dev", "train")
    tell(f"{name} has no {lacks} file, so it trains on seven eighths of its {has} file.")
    return corpora[0].parted()


def _read(name: str, path: Path, encoding: str) -> Corpus:
    (corpus,) = read_corpora(f"{name}={path}", encoding)
    return corpus
