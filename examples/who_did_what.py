"""Print subject, verb and object for each clause of the text on standard input."""

import twinarc

for sentence in twinarc.load("en").stream("-"):
    for triple in sentence.triples:
        verb = triple.verb.lemma if triple.verb else ""
        verb = f"not {verb}" if triple.negated else verb
        print(triple.subject or "", verb, triple.object or "", sep="\t")
