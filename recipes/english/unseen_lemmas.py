"""Print how many lemmas are right, of inflected nouns, verbs and adjectives that training lacks.

The words are given and the tags are predicted. Typos are left out.
"""

import argparse

import twinarc

INFLECTED = ("NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS")

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "train", "test"):
        arguments.add_argument(name)
    options = arguments.parse_args()
    seen = {word.form.lower() for word in twinarc.read(options.train).words}
    gold = twinarc.read(options.test)
    parser = twinarc.load(options.model, tasks="tags,lemmas")
    found = parser([[word.form for word in sentence.words] for sentence in gold.sentences])
    right = [
        word.lemma == own.lemma
        for word, own in zip(gold.words, found.words, strict=True)
        if word.xpos in INFLECTED and word.form.lower() not in seen and "Typo" not in word.features
    ]
    print(f"{sum(right)} of {len(right)}: {100 * sum(right) / len(right):.1f}%")
