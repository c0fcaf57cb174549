"""Word vectors from a GloVe text file: a word and its numbers on each line."""

from __future__ import annotations

from collections.abc import Container

import numpy as np

from twinarc.arrays import Floats
from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.model.word_features import RESERVED
from twinarc.tasks.quotes import lookup_form


def read_vectors(file: TextFile, wanted: Container[str], first: int) -> tuple[list[str], Floats]:
    """The file's ``first`` words and any later ``wanted`` one, and their table.

    Words are matched in lower case; the earliest spelling, which is the commonest, wins.
    """
    vectors: dict[str, Floats] = {}
    width = 0
    for number, line in enumerate(file.lines(), 1):
        fields = line.rstrip("\r\n\t ").replace("\t", " ").split(" ")
        is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
        if is_header or fields == [""]:  # word2vec's text format starts with its size
            continue
        width = width or len(fields) - 1
        if not 0 < width < len(fields):
            message = f"{len(fields) - 1} numbers after the word, not {width or 'a vector'}."
            raise InputError(f"{message} Give GloVe's text format.", file.name, number)
        # A few of GloVe's words hold spaces.
        word = lookup_form(" ".join(fields[:-width]))
        if word not in vectors and (len(vectors) < first or word in wanted):
            vectors[word] = _numbers(fields[-width:], file.name, number)
    if not vectors:
        raise InputError("no word vectors.", file.name)
    table = np.stack(list(vectors.values()))
    # Unit variance, as the other parts of a word's input have.
    table /= table.std() or 1
    return list(vectors), np.concatenate([np.zeros((RESERVED, width), np.float32), table])


def _numbers(fields: list[str], source: str, line: int) -> Floats:
    try:
        vector = np.array(fields, dtype=np.float32)
    except ValueError as error:
        raise InputError(f"not a word and its numbers: {error}.", source, line) from None
    if not np.isfinite(vector).all():
        raise InputError("a number that is not finite.", source, line)
    return vector
