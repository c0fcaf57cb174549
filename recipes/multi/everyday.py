"""Write the data of the last stage of the pack multi: a sample of each treebank, and speech.

News and Wikipedia have few questions, orders, and verbs of the first and second person, so a model
reads those as nouns. This takes short sentences that have them from the siblings and from plain
text, and lets the model label what they lack. Where the known words say that a word can only be a
verb, the model is told so. Each sentence also comes with other verbs, inflected alike.
"""

import argparse
import gc
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from gather import read, words, write

import twinarc
from twinarc.document import NO_SPACE, Document, Sentence, Token, Word
from twinarc.tasks.known_words import known_words
from twinarc.tasks.lemmas.endings import edit_between
from twinarc.training.data.treebank_folders import treebank_files

VERBS = ("VERB", "AUX")
MISTAKEN_FOR = ("NOUN", "PROPN", "X", "INTJ", "ADV", "PRON", "NUM", "ADP", "DET")
PERSONAL = re.compile(r"Person=[12]|Mood=Imp")
PLAIN_SENTENCE = re.compile(r"[¿¡]?[^\W\d_]+(?:,? [^\W\d_]+){1,6} ?[.!?]")
LONGEST, SHORT = 9, 5  # words
FROM_SIBLINGS, FROM_TEXT, READ_FROM_TEXT = 150, 120, 400  # sentences
TREEBANK_WORDS, TREEBANK_SHARE = 7000, 0.04
ENDING = 3  # letters of a lemma that tell its tag
SUREST = 0.85


class Verbs:
    """The forms that can only be verbs, by the known words and a treebank's lemmas."""

    def __init__(self, language: str, treebank: Sequence[Word], random: Random) -> None:
        self.known, self.random = known_words(language), random
        self.other_forms = {w.form.lower() for w in treebank if w.upos not in (None, *VERBS)}
        self.tags: dict[str, Counter[str]] = defaultdict(Counter)
        for word in treebank:
            if word.lemma and word.upos:
                self.tags[word.lemma][word.upos] += 1
        self.endings: dict[str, list[bool]] = defaultdict(list)
        for lemma, tags in self.tags.items():
            self.endings[lemma[-ENDING:]].append(tags.most_common(1)[0][0] in VERBS)
        self.lemmas = sorted(lemma for lemma in self.tags if self.tag_of_lemma(lemma) == "VERB")

    def tag_of_lemma(self, lemma: str) -> str | None:
        if tags := self.tags.get(lemma):
            is_verb = sum(tags[tag] for tag in VERBS) >= SUREST * tags.total()
            return tags.most_common(1)[0][0] if is_verb else None
        alike = self.endings.get(lemma[-ENDING:], [])
        return "VERB" if lemma.islower() and sum(alike) >= SUREST * (len(alike) + 1) else None

    def tag(self, form: str) -> str | None:
        """VERB or AUX, if the form can be nothing else."""
        lemma = None if form.lower() in self.other_forms else self.known.get(form.lower())
        return self.tag_of_lemma(lemma) if lemma else None

    def another(self, form: str) -> str | None:
        """A form of another verb that is inflected as this one is."""
        if not (self.lemmas and (lemma := self.known.get(form.lower()))):
            return None
        old_start, _, old_end, new_end = [*edit_between(form, lemma).split("\t"), "", "", ""][:4]
        ending = lemma[-max(len(new_end), 2) :]
        alike = [] if old_start else [each for each in self.lemmas if each.endswith(ending)]
        for other in self.random.sample(alike, min(len(alike), 5)):
            new = other.removesuffix(new_end) + old_end
            if other != lemma and self.known.get(new) == other:
                return new.capitalize() if form.istitle() else new
        return None


def unlabelled(line: str) -> Sentence:
    found = enumerate(re.findall(r"(\w+|\S)( ?)", line), 1)
    cut = [Word(number, form, misc=None if space else NO_SPACE) for number, (form, space) in found]
    return Sentence([Token(word.form, [word]) for word in cut])


def corrected(parsed: Sentence, verbs: Verbs) -> Sentence | None:
    """The bare words with their one verb marked, if the model found no verb among them."""
    missed = [
        word
        for word in parsed.words
        if word.upos in MISTAKEN_FOR and (word.id == 1 or word.form.islower())
        if verbs.tag(word.form)
    ]
    has_verb = any(word.upos in VERBS for word in parsed.words)
    if len(missed) != 1 or (has_verb and missed[0].id > 1):
        return None
    sentence = unlabelled(parsed.text)
    verb = sentence.words[missed[0].id - 1]
    verb.upos = verbs.tag(verb.form)
    if verb.upos == "VERB" and not has_verb:
        verb.head, verb.deprel = 0, "root"
    return sentence


def is_personal(sentence: Sentence) -> bool:
    verbs = [word for word in sentence.words if word.upos in VERBS]
    return len(sentence.words) <= LONGEST and any(PERSONAL.search(w.feats or "") for w in verbs)


def with_other_verbs(sentences: Sequence[Sentence], verbs: Verbs) -> Iterator[Sentence]:
    for sentence in map(Sentence.copy, sentences):
        for token in sentence.tokens:
            word, *others = token.words
            if word.upos == "VERB" and not others and (form := verbs.another(word.form)):
                token.form = word.form = form
                yield Sentence(sentence.tokens)
                break


def speech(parser: twinarc.Parser, treebank: Sequence[Sentence], text: Path) -> list[Sentence]:
    """Everyday sentences, with the model's labels in the cells that were empty, but no lemmas."""
    random, language = Random(1), str(parser.language)
    verbs = Verbs(language, words(treebank), random)
    spoken = [s for s in treebank if s.words[0].head is None and is_personal(s)]
    chosen = random.sample(spoken, min(len(spoken), FROM_SIBLINGS))

    seen = {word.form.lower() for word in words(treebank)}
    multiword = {t.form.lower() for s in treebank for t in s.tokens if len(t.words) > 1}
    lines = (text / f"{language}.txt").read_text("utf-8").splitlines() if verbs.known else []
    random.shuffle(lines)
    plain = map(unlabelled, filter(PLAIN_SENTENCE.fullmatch, lines))
    usable = (
        sentence
        for sentence in plain
        if any(verbs.tag(w.form) and w.form.lower() not in seen for w in sentence.words)
        if all(w.form.lower() not in multiword for w in sentence.words)
        if all(w.form.lower() in verbs.known for w in sentence.words if w.id == 1 < len(w.form))
    )
    parsed = parser(Document(list(islice(usable, READ_FROM_TEXT)))).sentences
    mended = [corrected(sentence, verbs) for sentence in parsed]
    sound = [
        sentence
        for sentence, better in zip(parsed, mended, strict=True)
        if not better and sentence.root and sentence.root.upos == "VERB"
    ]
    sound.sort(key=lambda s: (s.words[0].upos not in VERBS, not is_personal(s), len(s.words)))
    mended = [sentence for sentence in mended if sentence]
    chosen = parser(Document(chosen + mended), keep=True).sentences + sound[:FROM_TEXT]
    shortest = [sentence for sentence in chosen if len(sentence.words) <= SHORT]
    chosen += with_other_verbs(chosen + 2 * shortest, verbs)
    for word in words(chosen):
        word.lemma = None
    print(f"{language}: {len(chosen)} sentences, {len(mended)} of them corrected", flush=True)
    return chosen


def write_stage(model: str, data: Path, out: Path) -> None:
    parser = twinarc.load(model, threads=1)
    for name, files in treebank_files(data / "own").items():
        corpus = read(files["train"])
        trees = [s for s in corpus.sentences if s.words[0].head is not None]
        share = min(1, TREEBANK_SHARE + TREEBANK_WORDS / len(words(trees)))
        train = Random(1).sample(trees, round(share * len(trees)))
        if (data / "sentences" / f"{name.partition('_')[0]}.txt").exists():
            train += speech(parser.in_language(name), corpus.sentences, data / "sentences")
        write(out, name, train, read(files["dev"]).sentences)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", help="that of the first stage")
    arguments.add_argument("data", type=Path, help="the output of gather.py")
    arguments.add_argument("out", type=Path)
    gc.disable()
    write_stage(**vars(arguments.parse_args()))
