"""Counts on a real treebank, against loops that share nothing with the search."""

import gzip
from collections import namedtuple

import pytest

from twinarc.formats.conllu import read_batches
from twinarc.query import Query

from support import EWT, needs_shared

pytestmark = needs_shared
Row = namedtuple("Row", "id form lemma upos xpos feats head rel misc kids")


@pytest.fixture(scope="module")
def text():
    return gzip.decompress((EWT / "dev.conllu.gz").read_bytes()).decode()


@pytest.fixture(scope="module")
def batches(text):
    return list(read_batches(text.split("\n")))


@pytest.fixture(scope="module")
def words(text):
    """Each word with its sentence."""
    found = []
    for block in text.split("\n\n"):
        cells = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdigit()]
        sentence = [
            Row(int(c[0]), *c[1:5], c[5].split("|"), int(c[6]), c[7], c[9].split("|"), [])
            for c in cells
        ]
        for word in sentence:
            if word.head:
                sentence[word.head - 1].kids.append(word)
        found += [(word, sentence) for word in sentence]
    return found


def kids(word, *relations):
    return [kid for kid in word.kids if kid.rel in relations]


def below(word):
    return [each for kid in word.kids for each in (kid, *below(kid))]


# Each request, and how many of its matches have the word w, of the sentence s, as their X.
LOOPS = {
    "pattern { X [] }": lambda w, s: 1 + (w.id == 1),  # and the anchor
    "pattern { X [upos=VERB] }": lambda w, s: w.upos == "VERB",
    'pattern { X [lemma="give"|"take", upos<>NOUN] }': lambda w, s: (
        w.lemma in ("give", "take") and w.upos != "NOUN"
    ),
    'pattern { X [form=re".*ing"] }': lambda w, s: w.form.endswith("ing"),
    "pattern { X [Tense=Past, VerbForm<>Fin] }": lambda w, s: (
        "Tense=Past" in w.feats
        and any(f.startswith("VerbForm=") and f != "VerbForm=Fin" for f in w.feats)
    ),
    "pattern { X [upos=PRON, !Case] }": lambda w, s: (
        w.upos == "PRON" and not any(f.startswith("Case=") for f in w.feats)
    ),
    "pattern { X [SpaceAfter=No] }": lambda w, s: "SpaceAfter=No" in w.misc,
    "pattern { X -> Y }": lambda w, s: len(w.kids) + (w.head == 0),
    "pattern { X -[nsubj]-> Y }": lambda w, s: len(kids(w, "nsubj")),
    "pattern { X -[obj|iobj]-> Y }": lambda w, s: len(kids(w, "obj", "iobj")),
    "pattern { X -[^punct|det]-> Y }": lambda w, s: w.rel not in ("punct", "det"),
    "pattern { X -[1=obl]-> Y }": lambda w, s: sum(k.rel.startswith("obl") for k in w.kids),
    "pattern { X -[amod]-> A; X -[amod]-> B }": lambda w, s: (
        len(kids(w, "amod")) * (len(kids(w, "amod")) - 1)
    ),
    "pattern { X [upos=ADJ]; Y [upos=NOUN]; X < Y }": lambda w, s: (
        w.upos == "ADJ" and w.id < len(s) and s[w.id].upos == "NOUN"
    ),
    "pattern { X [upos=AUX]; Y [upos=VERB]; X << Y }": lambda w, s: (
        w.upos == "AUX" and sum(y.upos == "VERB" for y in s[w.id :])
    ),
    "pattern { X [upos=VERB]; X -[obj]-> O; O << X } without { X -[nsubj]-> S }": lambda w, s: (
        w.upos == "VERB" and not kids(w, "nsubj") and sum(o.id < w.id for o in kids(w, "obj"))
    ),
    "pattern { X [upos=VERB] } with { X -[obl]-> Y }": lambda w, s: (
        w.upos == "VERB" and bool(kids(w, "obl"))
    ),
    "pattern { X -[conj]-> Y } without { X -[conj]-> Z }": lambda w, s: len(kids(w, "conj")) == 1,
    "pattern { X [upos=NOUN] } without { X -[det]-> D } without { X -[amod]-> A }": lambda w, s: (
        w.upos == "NOUN" and not kids(w, "det", "amod")
    ),
    'pattern { X -[obl]-> Y; Y -[case]-> C; C [lemma="in"] }': lambda w, s: sum(
        c.lemma == "in" for y in kids(w, "obl") for c in kids(y, "case")
    ),
    "pattern { X -[conj]-> Y; X.upos <> Y.upos }": lambda w, s: sum(
        y.upos != w.upos for y in kids(w, "conj")
    ),
    "pattern { X [upos=VERB]; X ->> P; P [upos=PROPN] }": lambda w, s: (
        w.upos == "VERB" and sum(p.upos == "PROPN" for p in below(w))
    ),
}


@pytest.mark.parametrize("request_text", LOOPS)
def test_counts_equal_a_loops(request_text, batches, words):
    expected = sum(LOOPS[request_text](*each) for each in words)
    query = Query(request_text, graph="basic")
    assert sum(1 for _ in query.run(map(query.table, batches))) == expected > 0


def test_every_edge_of_deps_is_one_more(text, batches):
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    expected = sum((row[6] != "_") + (row[8] != "_") + row[8].count("|") for row in rows)
    query = Query("pattern { X -> Y }")
    assert sum(1 for _ in query.run(map(query.table, batches))) == expected
