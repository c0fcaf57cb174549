"""Everyday inputs with their right analyses. As a script, it lists a model's mistakes."""

import json
import re
import sys
import tomllib
from pathlib import Path

import twinarc

OWN = Path(__file__).parents[1] / "bundled/everyday.toml"
MARKED = re.compile(r"\{(.+?)(?:>(.+?))?\}")


def own_cases():
    for check, kinds in tomllib.loads(OWN.read_text("utf-8")).items():
        for kind, texts in kinds.items():
            yield from ({"kind": kind, **_case(check, text)} for text in texts)


def _case(check, marked):
    if check == "sentences":
        text = marked.replace("\n‖", "\n").replace("|‖", "").replace("‖", " ")
        sentences = re.split(r"\|?‖", marked)
        return {"text": text, check: [" ".join(each.split()) for each in sentences]}
    if check == "tokens":
        return {"text": marked.replace("|", ""), check: re.split("[ |]", marked)}
    text, found = MARKED.sub(r"\1", marked), dict(MARKED.findall(marked))
    if check == "lemmas":
        return {"text": text, check: found}
    return {"text": text, "root": next(iter(found)), "upos": dict.fromkeys(found, "VERB")}


def read_cases(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def mistakes(parser, case):
    """What the parser gives in place of each part of the case that it gets wrong."""
    document = parser(case["text"])
    words = document.words
    found = {
        "sentences": [sentence.text for sentence in document.sentences],
        "tokens": [token.form for token in document.tokens],
        "lemmas": {w.form: w.lemma for w in words if w.form in case.get("lemmas", ())},
        "upos": {w.form: w.upos for w in words if w.form in case.get("upos", ())},
        "root": document.sentences[0].root.form,
    }
    return {key: value for key, value in found.items() if case.get(key, value) != value}


if __name__ == "__main__":
    model = twinarc.load(sys.argv[1], threads=1)
    for cases in (list(own_cases()), *map(read_cases, sys.argv[2:])):
        wrong = [(case, found) for case in cases if (found := mistakes(model, case))]
        print(*(f"{case['kind']}: {case['text']!r} {found}" for case, found in wrong), sep="\n")
        print(f"{len(cases) - len(wrong)} of {len(cases)} right\n")
