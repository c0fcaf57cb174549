"""Print EWT's training sentences, and then GUM's, changed to follow EWT's conventions.

The two treebanks' trees agree closely. GUM alone uses the relation ``dep``, mostly for footnote
marks, so a sentence with that is left out. GUM also has more features, such as the number of "you",
and spells out abbreviations in its lemmas.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import twinarc


def pairs(word: twinarc.Word) -> frozenset[str]:
    return frozenset(word.feats.split("|") if word.feats else ())


def conformed(
    sentences: Sequence[twinarc.Sentence], treebank: Sequence[twinarc.Word]
) -> Iterator[twinarc.Sentence]:
    features: dict[object, Counter[frozenset[str]]] = defaultdict(Counter)
    lemmas: dict[object, Counter[str | None]] = defaultdict(Counter)
    for word in treebank:
        features[word.upos, word.xpos][pairs(word)] += 1
        lemmas[word.form, word.upos, word.xpos][word.lemma] += 1
    for sentence in sentences:
        if any(word.deprel == "dep" for word in sentence.words):
            continue
        for word in sentence.words:
            own = pairs(word)
            if (known := features.get((word.upos, word.xpos))) and own not in known:
                nearest = min(known, key=lambda each: (len(each ^ own), -known[each]))
                word.feats = (
                    "|".join(sorted(nearest, key=lambda pair: pair.lower().split("="))) or None
                )
            if (seen := lemmas.get((word.form, word.upos, word.xpos))) and word.lemma not in seen:
                word.lemma = seen.most_common(1)[0][0]
        yield sentence


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ewt")
    parser.add_argument("gum")
    options = parser.parse_args()
    ewt, gum = twinarc.read(options.ewt), twinarc.read(options.gum)
    for sentence in (*ewt.sentences, *conformed(gum.sentences, ewt.words)):
        sys.stdout.buffer.write(sentence.to_conllu().encode())
