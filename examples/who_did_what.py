"""Print subject, verb and object from each paragraph of the text on standard input."""

import sys

import twinarc


def phrase(word: twinarc.Word) -> str:
    return " ".join(each.form for each in word.subtree)


for document in twinarc.load("en").pipe(sys.stdin.read().split("\n\n")):
    for verb in document.words:
        roles = {child.deprel: child for child in verb.children}
        if "nsubj" in roles and "obj" in roles:
            print(phrase(roles["nsubj"]), verb.lemma, phrase(roles["obj"]), sep="\t")
