"""The peer: spaCy's small English pipeline without NER, from a text file to CoNLL-U columns."""

import sys
from pathlib import Path

import spacy

BEST_BATCH_SIZE = 1000


def main(source: str, target: str) -> None:
    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
    paragraphs = (" ".join(p.split()) for p in Path(source).read_text("utf-8").split("\n\n"))
    with open(target, "w", encoding="utf-8") as out:
        for document in nlp.pipe(filter(None, paragraphs), batch_size=BEST_BATCH_SIZE):
            for sentence in document.sents:
                rows = [f"# text = {sentence.text}"]
                for t in sentence:
                    head = 0 if t.head.i == t.i else t.head.i - sentence.start + 1
                    misc = "_" if t.whitespace_ else "SpaceAfter=No"
                    rows.append(
                        f"{t.i - sentence.start + 1}\t{t.text}\t{t.lemma_}\t{t.pos_}\t{t.tag_}\t"
                        f"{t.morph}\t{head}\t{t.dep_}\t_\t{misc}"
                    )
                out.write("\n".join(rows) + "\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
