"""Counts that follow from Grew's documentation of requests, graphs and CoNLL-U."""

import csv

import pytest

from twinarc import InputError, UsageError
from twinarc.query import Query, search

from support import SHARED, needs_shared, rows, sentences_of

UD = rows(
    *("# sent_id = a", "# speaker = Zoe\u0301"),
    "1 I I PRON _ Case=Nom 3 nsubj 3:nsubj|4:nsubj:xsubj wordform=i",
    "2 do do AUX _ ExtPos=ADV 3 aux 3:aux Case=Gen|Score=0.5",
    "3-4 wanna",
    "3 want want VERB _ _ 0 root 0:root loose|Score=2",
    "4 cafe\u0301 go VERB _ _ 3 xcomp 3:xcomp Score=10",
    *("", "# sent_id = b"),
    "0.1 saw see VERB _ _ _ _ 0:root",
    "1 (a) a NOUN _ _ 0 root 0.1:nsubj",
    "2 _ _ SYM _ _ 1 orphan 0.1:obj",
)
SUD = rows(
    "1 a a X _ _ 3 subj@pass",
    "2 b b X _ _ 4 mod/m",
    "3 c c X _ _ 0 root",
    "4 d d X _ _ 3 comp:aux@pass",
    "5 e e X _ _ 3 comp:obj",
)


def count(request, text, **options):
    request = request if "{" in request else f"pattern {{ {request} }}"
    return sum(1 for _ in search(request, sentences_of(text), **options))


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X []", 9),
        ("X [upos]", 7),
        ('A [form="__0__"]; X [lemma=see]; A < X', 1),
        ("A []; X [upos=NOUN]; delta(A,X) = 2", 1),
        ("X -> Y", 14),
        ("X -[^root]-> Y", 12),
        ("X -[nsubj]-> Y", 1),
        ("X -[E:nsubj]-> Y", 2),
        ("X -[1=nsubj]-> Y", 4),
        ("X -[1=nsubj, !enhanced]-> Y", 1),
        ("X -[2=xsubj, enhanced=yes]-> Y", 1),
        ('X -[re"root"]-> Y', 2),
        ('X -[re".*root"]-> Y', 4),
        ('e: X -> Y; e.label = "E:root"', 2),
        ("e: X -> Y; f: X -> Y; e.1 = f.1; e.label <> f.label", 8),
        ("X -[aux]-> Y; X -> Y", 1),
        ("* -> Y", 7),
        ("A -[root]-> R; A ->> X", 4),
        ("X [textform=wanna, form=want]", 1),
        ("X [textform=_]", 2),
        ("X [textform=UNDERSCORE, wordform=UNDERSCORE, form=_, !lemma]", 1),
        ("X [wordform=i]", 1),
        ("X [wordform=__EMPTY__]", 1),
        ("X [Case]", 1),
        ("X [__MISC__Case=Gen]", 1),
        ('X [__RAW_MISC__="loose|Score=2", !Score]', 1),
        ("X []; X.Score > 0.4; X.Score ≤ 9", 1),
        ("X []; Y []; X.Score < Y.Score", 1),
        ("X [ExtPos=ADV/upos=VERB]", 4),
        ("X []; X.ExtPos/upos = AUX", 0),
        ("X [upos]; !X.Case; X.lemma", 5),
        ('X [form="café"]', 1),
        ('X [form="cafe\u0301"]', 1),
        ('X [form=re"caf."]', 1),
        (r'X [form=re"\(wa\)?nt\|do"]', 2),
        ('X [form=re"(a)"]', 1),
        (r'X [form=re"[\(]a[])]"]', 1),
        (r'X [form=re"\\(d\\)o+?"]', 1),
        ("X [form=/[[:upper:]]/]", 1),
        ('meta.sent_id = "a"', 1),
        ('X [upos=VERB]; meta.speaker = re"Zoé"', 2),
        ("!meta.speaker", 1),
        ("pattern { X [upos=VERB] } without { meta.speaker = * }", 1),
        ("global { !speaker; sent_id = a|b }", 1),
        ("global { is_forest; is_not_cyclic; is_projective }", 2),
        ("global { is_tree }", 1),  # an empty node has no head in the tree
    ],
)
def test_counts_in_ud(clauses, expected):
    assert count(clauses, UD) == expected


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X -[1=subj]-> Y", 1),
        ("X -[subj]-> Y", 0),
        ("X -[subj@pass|mod/m]-> Y", 2),
        ("X -[1=comp, 2=aux]-> Y", 1),
        ("X -[1=comp, !deep]-> Y", 1),
        ("X -[deep=pass]-> Y", 2),
        ("X -[1=mod, type=m]-> Y", 1),
        ("e: X -> Y; e.length = 2", 3),
        ("e: X -> Y; e.delta = -2", 2),
        ("e: X -> Y; e.delta > 1", 2),
        ("e: A -[mod/m]-> B; f: C$ -> D$; e >< f", 3),
        ("e: A -> B; f: C$ -> D$; e << f", 3),
        ("e: A -[comp:obj]-> B; f: C$ -> D$; e <> f", 2),
        ("e: A -[root]-> B; X []; X << e", 2),
        ("global { is_not_projective; is_tree }", 1),
    ],
)
def test_counts_in_sud(clauses, expected):
    assert count(clauses, SUD) == expected


def test_one_layer_alone():
    assert [count(each, UD, graph="basic") for each in ("X []", "X -> Y")] == [8, 6]
    assert [count(each, UD, graph="enhanced") for each in ("X []", "X -[nsubj]-> Y")] == [9, 2]
    assert count("global { is_not_forest }", UD, graph="enhanced") == 1
    assert count("global { is_cyclic }", rows("1 a a X _ _ 2 dep", "2 b b X _ _ 1 dep")) == 1
    with pytest.raises(UsageError, match="no E: edges"):
        Query("pattern { X -[E:obj]-> Y }", graph="basic")


def test_what_cannot_be_counted_is_refused():
    with pytest.raises(UsageError, match="only numbers, not 'I'"):
        count("X [upos=PRON]; X.form < 3", UD)
    damaged, errors = UD.replace("0.1:obj", "0.2:obj"), []
    with pytest.raises(InputError, match=r"DEPS has '0\.2:obj'"):
        count("X -> Y", damaged)
    assert (count("X -> Y", damaged, on_error=errors.append), len(errors)) == (9, 1)


@needs_shared
def test_the_shared_requests():
    folder = SHARED / "cases" / "search"
    lines = (folder / "requests.tsv").read_text("utf-8").splitlines()[1:]
    cases = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = [len(list(search(request, folder / name))) for name, request, _ in cases]
    assert found == [int(expected) for *_, expected in cases] != []
