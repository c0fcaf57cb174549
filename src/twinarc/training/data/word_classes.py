"""Learning the segmenter's word classes and abbreviations from annotated sentences."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import msgspec
import numpy as np

from twinarc.tasks.quotes import plain_letters
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.features import Words
from twinarc.tasks.segmentation.targets import Spelled
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, WordClasses

_LETTERS = re.compile(r"[^\W\d_]+(?:\.[^\W\d_]+)*")
_SHAPED = re.compile(r"(?:[A-Z]\.)+")  # these have classes of their own
_DOTTED_SHARE = 0.3  # of a word's uses, for it to be an abbreviation
_CAPITALISED_SHARE = 0.25


def learn_word_classes(
    treebank: Sequence[Spelled],
    text: Sequence[Spelled],
    given: Mapping[str, list[str]],
    most: int,
    keeps_dot: bool = False,
) -> WordClasses:
    """``text`` is model-labelled, so it adds only words. ``given`` classes come first.

    With ``keeps_dot``, an abbreviation holds its dot whatever the treebank seems to do.
    """
    abbreviations, keeps_dot = _abbreviations(treebank, keeps_dot)
    classes = _tag_classes([*treebank, *text], most)
    listed = {word for words in given.values() for word in words}
    abbreviations = {form: own for form, own in abbreviations.items() if form.lower() not in listed}
    for name, words in given.items():
        abbreviations |= {plain_letters(word): name for word in words if word.endswith(".")}
        classes |= {word.lower(): name for word in words if not word.endswith(".")}

    names = dict.fromkeys(chain(FIXED_CLASSES, abbreviations.values(), classes.values()))
    hashes: dict[str, list[int]] = {name: [] for name in names}
    for word, own in _hashes(list(classes)).items():
        hashes[classes[word]].append(own)
    words_by_class = {name: tuple(sorted(own)) for name, own in hashes.items()}
    learned = WordClasses(
        words_by_class, abbreviations, keeps_dot, splits_final_dot=False, given=tuple(given)
    )
    final = Counter(_final_dots(treebank, learned))
    return msgspec.structs.replace(learned, splits_final_dot=final[True] > final[False])


def _hashes(words: list[str]) -> dict[str, int]:
    """Of the words that the segmenter reads as one run of letters."""
    characters = Characters(words)
    runs = Words(characters)
    bounds = np.searchsorted(runs.firsts, characters.bounds)
    return {words[i]: int(runs.hashes[bounds[i]]) for i in np.flatnonzero(np.diff(bounds) == 1)}


def _abbreviations(treebank: Sequence[Spelled], keeps_dot: bool) -> tuple[dict[str, str], bool]:
    """Words that have a dot inside a sentence, by what follows; and whether tokens hold it."""
    uses: Counter[str] = Counter()
    followers: dict[str, Counter[str]] = defaultdict(Counter)
    joined: list[str] = []
    for sentence in treebank:
        forms = sentence.forms()
        for index, (form, end) in enumerate(zip(forms, sentence.token_ends, strict=True)):
            word = form.removesuffix(".")
            uses[word + "."] += 1
            apart = sentence.text[end : end + 2] == ". " and forms[index + 1] == "."
            rest = sentence.text[end + apart :].lstrip()
            if (apart or word != form) and _LETTERS.fullmatch(word) and any(map(str.isalnum, rest)):
                kind = "number" if rest[0].isdigit() else "name" if rest[0].isupper() else "word"
                followers[word + "."][f"abbreviation before a {kind}"] += 1
                joined += [form] * (not apart)
    found = {
        form: kinds
        for form, kinds in followers.items()
        if kinds.total() >= _DOTTED_SHARE * uses[form]
    }
    keeps_dot |= 2 * sum(form in found for form in joined) > sum(map(Counter.total, found.values()))
    kept = set(joined) & found.keys() if keeps_dot else set(found)
    listed = sorted(form for form in kept if len(form) > 2 and not _SHAPED.fullmatch(form))
    return {plain_letters(form): found[form].most_common(1)[0][0] for form in listed}, keeps_dot


def _final_dots(treebank: Sequence[Spelled], classes: WordClasses) -> Iterator[bool]:
    """For each sentence that ends in an abbreviation, whether the dot is a token."""
    for sentence in treebank:
        last = sentence.text.rpartition(" ")[2]
        if last.endswith(".") and classes.abbreviation_class(last):
            yield sentence.forms()[-1] == "."


def _tag_classes(sentences: Sequence[Spelled], most: int) -> dict[str, str]:
    """The commonest words in lower case. Those seen once teach the class of unknown words."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    inner = Counter(pair for s in sentences for pair in zip(s.forms()[1:], s.tags[1:], strict=True))
    capitalised: Counter[str] = Counter()
    for (form, tag), count in inner.items():
        if form.isalpha():
            tags[form.lower()][tag or "word"] += count
            capitalised[form.lower()] += count * form.istitle()
    counts = Counter({word: own.total() for word, own in tags.items()})
    return {
        word: tags[word].most_common(1)[0][0]
        + ", capitalised" * (capitalised[word] >= _CAPITALISED_SHARE * count)
        for word, count in counts.most_common(most)
        if count > 1
    }
