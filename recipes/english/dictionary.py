"""Print the English models' dictionary of lemmas as JSON, for segmenter_swap.py.

It is learned from the treebank and the word list, and from words made of theirs. EWT writes the
lemma of "CEO" as "ceo", so such lemmas get their capitals back first.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

import twinarc
from twinarc.document import Word
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import LexiconEntry, read_lexicon
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.spelling import is_acronym

PARTICIPLE = ("VERB", "VBG", "Tense=Pres|VerbForm=Part")
PLURAL = ("NOUN", "NNS", "Number=Plur")


def restore_acronyms(words: Sequence[Word], lexicon: Sequence[LexiconEntry]) -> None:
    listed = {entry.lemma for entry in lexicon}
    ordinary = {lemma.lower() for lemma in listed if not is_acronym(lemma)}
    for word in (w for w in words if w.upos == "NOUN" and w.lemma and is_acronym(w.form)):
        stem = word.form[: len(word.lemma)]
        if stem.lower() == word.lemma and (stem in listed or word.lemma not in ordinary):
            word.lemma = stem


def likely_acronyms(words: Sequence[Word], lexicon: Sequence[LexiconEntry]) -> list[LexiconEntry]:
    """Short nouns that are known in lower case, but hardly as words: "pdf" and "rbi"."""
    counts: Counter[str] = Counter()
    for entry in lexicon:
        counts[entry.lemma] += entry.frequency
    nouns = {w.lemma for w in words if w.upos in ("NOUN", "PROPN") and w.lemma}
    others = {w.lemma for w in words if w.upos not in ("NOUN", "PROPN", "X")}
    listed = {*counts, *(f"{lemma}s" for lemma in counts if len(lemma) > 2)}
    unlisted = {noun for noun in nouns - listed if 1 < len(noun) <= 4}
    rare = {e.lemma for e in lexicon if len(e.lemma) <= 3 and counts[e.lemma] <= 1} - nouns
    found = sorted(noun.upper() for noun in (unlisted | rare) - others if noun.islower())
    return [LexiconEntry(noun, noun, "NOUN", 0) for noun in found]


def dropped_gs(words: Sequence[Word]) -> Iterator[Word]:
    """Only verbs and pronouns lose the apostrophe too, or "warfarin" would gain a g."""
    found = [word for word in words if re.fullmatch("[a-z]{2,}ing", word.form)]
    counts = Counter(word.lemma for word in words)
    found.sort(key=lambda word: counts[word.lemma])
    distinct = {(word.form, word.upos): word for word in found}  # with its commonest lemma
    for word in distinct.values():
        if "Typo" not in word.features and re.search("[aeiouy]", word.form[:-3]):
            yield replace(word, form=f"{word.form[:-1]}'")
            if word.xpos == "VBG" or word.upos == "PRON":
                yield replace(word, form=word.form[:-1])


def irregular_participles(lexicon: Sequence[LexiconEntry]) -> Iterator[Word]:
    for form, lemma, upos, count in lexicon:
        if upos == "VERB" and count and form != lemma and form.endswith("ing"):
            yield Word(1, form, lemma, *PARTICIPLE)


def plurals_without_singular(lexicon: Sequence[LexiconEntry]) -> Iterator[Word]:
    """Such as "arrears", whose lemma is the plural."""
    nouns = {entry.form: entry for entry in lexicon if entry.upos == "NOUN"}
    others = {entry.lemma for entry in lexicon if entry.upos == "ADJ"}
    for form, entry in nouns.items():
        singulars = {form[:-1], form[:-2], f"{form[:-3]}y", f"{form[:-2]}is"}
        is_plural = form == entry.lemma and re.fullmatch("[a-z]{3,}[^aiousc]s", form)
        if is_plural and entry.frequency and not any(s in nouns or s in others for s in singulars):
            yield Word(1, form, form, *PLURAL)


def regular_forms(lexicon: Sequence[LexiconEntry]) -> Iterator[LexiconEntry]:
    """The verbs' forms in -ed and -ing, where the word list gives no irregular one."""
    verbs = [entry for entry in lexicon if entry.upos == "VERB"]
    irregular = {entry.lemma for entry in verbs if entry.form != entry.lemma}
    for entry in verbs:
        if entry.lemma not in irregular and not re.search("[^aeiou]y$|[eioy]e$", entry.lemma):
            stem = entry.lemma.removesuffix("e")
            yield from (entry._replace(form=stem + ending) for ending in ("ed", "ing"))


def english_dictionary(words: list[Word], lexicon: list[LexiconEntry]) -> Dictionary:
    restore_acronyms(words, lexicon)
    lexicon = [*lexicon, *likely_acronyms(words, lexicon)]
    shall = next(word for word in words if word.form == "shall")
    dropped = dropped_gs([*irregular_participles(lexicon), *words])
    made = [*dropped, *plurals_without_singular(lexicon), replace(shall, form="sha")]
    dictionary = Dictionary.learn([*words, *made], lexicon, tagged=True)
    # The regular forms show which stems end in "e". Only that is kept, since they are so many.
    fuller = Dictionary.learn([*words, *made], [*lexicon, *regular_forms(lexicon)], tagged=True)
    return msgspec.structs.replace(dictionary, endings=fuller.endings)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebank")
    arguments.add_argument("--lexicon", type=TextFile, required=True, help="from wordnet.py")
    options = arguments.parse_args()
    entries = list(read_lexicon(options.lexicon, ()))
    learned = english_dictionary(twinarc.read(options.treebank).words, entries)
    sys.stdout.buffer.write(msgspec.json.encode(learned))
