"""Print model-labelled headlines, orders and short sentences whose verb could also be a noun.

The model parses sentences of the text in which such a word is plainly a verb, as in "the storm
damaged the wall". Each clause that it is sure of is then cut down to "Storm Damages Wall" or
"Damage wall". The treebank's own clauses are used too, with another such verb in place of theirs.
"""

import argparse
import gzip
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import twinarc
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import LexiconEntry, read_lexicon
from twinarc.tasks.lemmas.dictionary import Dictionary, Tag
from twinarc.training.data.augmentation import Augmenter

SENTENCE_BREAK = re.compile(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])")
PLAIN_VERB = re.compile(
    r"(?:\b(?:to|will|would|can|could|should|must|may|we|they|you|I) |^)([A-Za-z]+) (?:the|an?) "
    r"|(?<!was )(?<!were )(?<!been )(?<! is )(?<!are )(?<! be )\b([a-z]+)ed\b"
)
SENTENCES_PER_VERB = 9
LEAST_CONFIDENCE = 0.8


def nouns_and_verbs(lexicon: Iterable[LexiconEntry]) -> list[str]:
    """Lemmas that are common nouns, and verbs too."""
    counts = {(entry.lemma, entry.upos): entry.frequency for entry in lexicon}
    return [
        lemma
        for (lemma, upos), count in counts.items()
        if upos == "VERB" and count > 0 and counts.get((lemma, "NOUN"), 0) > max(2, count / 4)
    ]


def sentences_with(verbs: set[str], files: Sequence[Path]) -> Iterator[str]:
    texts = (gzip.decompress(file.read_bytes()).decode() for file in sorted(files))
    lines = [line for text in texts for line in text.splitlines()]
    random.Random(1).shuffle(lines)
    used: Counter[str] = Counter()
    for sentence in (each for line in lines for each in SENTENCE_BREAK.split(line)):
        if 3 < sentence.count(" ") < 17 and sentence.endswith("."):
            for base, stem in PLAIN_VERB.findall(sentence):
                found = verbs.intersection([base.lower(), stem, stem + "e"])
                if any(used[verb] < SENTENCES_PER_VERB for verb in found):
                    used.update(found)
                    yield sentence
                    break


def is_sure(sentence: twinarc.Sentence) -> bool:
    arguments = (w for w in sentence.words if w.deprel in ("nsubj", "obj", "obl", "root"))
    return all(word.confidence >= LEAST_CONFIDENCE for word in arguments)


def with_other_verbs(sentence: twinarc.Sentence, verbs: list[str]) -> twinarc.Sentence:
    """Only the lemma changes, since the augmenter spells each clause's verb from that."""
    copy = sentence.copy()
    for word in copy.words:
        if word.upos == "VERB" and word.deprel != "xcomp":
            word.lemma = random.choice(verbs)
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path)
    for name in ("--model", "--treebank", "--lexicon"):
        parser.add_argument(name, required=True)
    options = parser.parse_args()
    random.seed(1)
    treebank = twinarc.read(options.treebank)
    lexicon = list(read_lexicon(TextFile(options.lexicon), ()))
    verbs, dictionary = nouns_and_verbs(lexicon), Dictionary.learn(treebank.words, lexicon, True)
    text = "\n".join(sentences_with(set(verbs), options.texts))
    parsed = twinarc.load(options.model, threads=1, tasks="tokens,tags,lemmas,tree")(
        text, input="lines", confidence=True
    )
    sure = list(filter(is_sure, parsed.sentences))
    for verb in (word for sentence in sure for word in sentence.words if word.upos == "VERB"):
        lemmas = dictionary.candidates(verb.form, Tag.of(verb))
        verb.lemma = max(lemmas, key=lemmas.__getitem__)
    augmenter = Augmenter(treebank.sentences, seed=1)
    swapped = [with_other_verbs(each, verbs) for each in (*treebank.sentences, *sure)]
    for change, sentences in (
        (augmenter.headlines, [*sure, *sure, *swapped]),
        (augmenter.imperatives, [*sure, *swapped[::3]]),
    ):
        sys.stdout.writelines(new.to_conllu() for each in sentences for new in change(each))


if __name__ == "__main__":
    main()
