"""The syntax of requests and what they match, against enumeration of every binding."""

import pickle
import re
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twinarc import Sentence, Token, UsageError, Word
from twinarc.query import Query, matching, search

from support import rows, sentences_of

TAGS, LABELS, FORMS = ["NOUN", "VERB"], ["obj", "nsubj", "nsubj:pass"], ["a", "é", '"', "_"]
(SENTENCE,) = sentences_of(
    rows(
        "# sent_id = s1",
        "1 What what PRON WP PronType=Int 4 obj",
        "2 did do AUX VBD _ 0 root",
        "3 our our PRON PRP$ Number[psor]=Plur 2 nsubj:pass _ Gloss=we",
        "4 buy buy VERB VB _ 2 xcomp",
    )
)


@st.composite
def sentences(draw):
    size = draw(st.integers(1, 5))
    order = draw(st.permutations(range(1, size + 1)))
    heads = {id: draw(st.sampled_from(order[:i])) if i else 0 for i, id in enumerate(order)}
    words = [
        Word(
            id,
            draw(st.sampled_from(FORMS)),
            upos=draw(st.sampled_from(TAGS)),
            feats=draw(st.sampled_from([None, "Case=Nom", "Case=Acc|Number=Sing"])),
            head=heads[id],
            deprel=draw(st.sampled_from(LABELS)) if heads[id] else "root",
        )
        for id in range(1, size + 1)
    ]
    return Sentence([Token(word.form, [word]) for word in words])


ANCHOR = Word(0, "__0__")


def case(word):
    return word.features.get("Case")


def above(word):
    return [word.head, *above(word.parent or ANCHOR)] if word.id else []


# Each clause as it is written, and what it means for two words.
CLAUSES = {
    "{0} [upos=VERB]": lambda a, b: a.upos == "VERB",
    '{0} [form="é"|"\\""|_]': lambda a, b: a.form not in ("a", "__0__"),
    '{0} [upos=re"N.*", Case]': lambda a, b: a.upos == "NOUN" and case(a),
    "{0} [upos=/v.*/i] | [!Case]": lambda a, b: a.upos == "VERB" or not case(a),
    "{0} [Case<>Nom]": lambda a, b: case(a) == "Acc",
    "{0} -> {1}": lambda a, b: b.head == a.id,
    "{0} -[nsubj]-> {1}": lambda a, b: (b.head, b.deprel) == (a.id, "nsubj"),
    "{0} -[obj|nsubj:pass]-> {1}": lambda a, b: b.head == a.id != 0 and b.deprel != "nsubj",
    "{0} -[^obj|nsubj]-> {1}": lambda a, b: b.head == a.id and b.deprel not in ("obj", "nsubj"),
    "{0} -[1=nsubj]-> {1}": lambda a, b: b.head == a.id != 0 and b.deprel != "obj",
    "{0} -[obj]-> *": lambda a, b: a.id and any(child.deprel == "obj" for child in a.children),
    "* -[root]-> {0}": lambda a, b: a.head == 0,
    "{0} ->> {1}": lambda a, b: a.id in above(b),
    "{0} < {1}": lambda a, b: a.id + 1 == b.id,
    "{0} << {1}": lambda a, b: a.id < b.id,
    "{0} >> {1}": lambda a, b: a.id > b.id,
    "{0}.upos = {1}.upos": lambda a, b: a.upos == b.upos is not None,
    "{0}.Case <> {1}.Case": lambda a, b: {case(a), case(b)} == {"Nom", "Acc"},
    "{0}.upos <> VERB": lambda a, b: a.upos == "NOUN",
    "length({0},{1}) >= 2": lambda a, b: abs(a.id - b.id) >= 2,
    "delta({0},{1}) = -1": lambda a, b: b.id - a.id == -1,
}


def clauses(names):
    name = st.sampled_from(names)
    return st.lists(st.tuples(st.sampled_from(list(CLAUSES)), name, name), max_size=3)


@st.composite
def requests(draw):
    """Blocks as (keyword, their own names, clauses)."""
    names = draw(st.lists(st.sampled_from(["A", "B", "C$"]), min_size=1, unique=True))
    blocks = [("pattern", names, draw(clauses(names)))]
    for keyword in draw(st.lists(st.sampled_from(["with", "without"]), max_size=2)):
        own = draw(st.sampled_from([[], ["X"], ["X", "Y"]]))
        blocks.append((keyword, own, draw(clauses(names + own))))
    return blocks


def written(blocks, separator="; "):
    def body(names, chosen):
        return [*(form.format(a, b) for form, a, b in chosen), *(f"{name} []" for name in names)]

    return " ".join(f"{key} {{ {separator.join(body(*rest))} }}" for key, *rest in blocks)


def bindings(sentence, names, chosen, given):
    for words in product([ANCHOR, *sentence.words], repeat=len(names)):
        bound = given | dict(zip(names, words, strict=True))
        ids = [word.id for name, word in bound.items() if not name.endswith("$")]
        if len(set(ids)) == len(ids) and all(CLAUSES[c](bound[a], bound[b]) for c, a, b in chosen):
            yield bound


@settings(max_examples=150, deadline=None)
@given(
    requests(),
    st.lists(sentences(), min_size=1, max_size=2),
    st.sampled_from(["; ", ";", "\n", " ; % a comment\r\n"]),
)
def test_matches_equal_enumeration(blocks, corpus, separator):
    (_, names, chosen), *filters = blocks
    expected = [
        [id(sentence), *(bound[name].id for name in names)]
        for sentence in corpus
        for bound in bindings(sentence, names, chosen, {})
        if all(any(bindings(sentence, *rest, bound)) == (key == "with") for key, *rest in filters)
    ]
    with patch.object(matching, "_MOST_ROWS", 50):
        matches = list(search(written(blocks, separator), corpus))
    found = [[id(match.sentence), *(match[name].id for name in names)] for match in matches]
    assert [each[0] for each in found] == [each[0] for each in expected]
    assert sorted(found) == sorted(expected)


@settings(max_examples=100, deadline=None)
@given(requests(), st.data())
def test_a_damaged_request_runs_or_is_pointed_at(blocks, data):
    text = written(blocks)
    start = data.draw(st.integers(0, len(text)))
    put = data.draw(st.text('{}[]()<>-=|^*!.,;:"\\/$%\n eA1', max_size=2) | st.text(max_size=1))
    text = text[:start] + put + text[start + data.draw(st.integers(0, 3)) :]
    try:
        matches, message = Query(text).matches(SENTENCE), None
    except UsageError as error:
        matches, message = [], str(error)
    assert all(match.sentence is SENTENCE for match in matches)
    if message and "compares only numbers" not in message:
        column = int(re.match(r"request, line \d+, column (\d+): ", message)[1])
        assert message.endswith("\n  " + " " * (column - 1) + "^")


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("pattern { X [xpos=PRP$, Number__psor=Plur, Gloss=we] }", ["our"]),
        ("pattern { X [deprel=obj] }", ["What"]),
        ('pattern { X [lemma=re"\\(do\\|buy\\)"] }', ["did", "buy"]),
        ("pattern { X [lemma=/(do|buy)/] }", ["did", "buy"]),
        ('pattern { X [lemma=re"u"] }', []),
        ("pattern { X [lemma=with|re|length|pattern|do] }", ["did"]),
        ("pattern { X [PronType=*] }", ["What"]),
        ("pattern { H -[root]-> X }", ["did"]),
        ("pattern { X [] } without { H -> X }", ["__0__"]),
        ("pattern { H -[2=pass]-> X }", ["our"]),
        ("pattern { H -[1=nsubj, !2]-> X }", []),
        ("pattern { e: H -> X; f: R -[root]-> Y; e >< f }", ["What"]),
        ("pattern { e: H -> X; e.label = xcomp }", ["buy"]),
        ("pattern { X [upos=PRON]; Y [upos=PRON]; X.__id__ < Y.__id__ }", ["What"]),
        ("pattern { X [upos=PRON] } pattern { X [PronType] }", ["What"]),
        ('global { is_not_projective; sent_id = re"s." } pattern { X [upos=AUX] }', ["did"]),
        ("global { is_projective } pattern { X [] }", []),
        ("global { sent_id <> s1 } pattern { X [] }", []),
    ],
)
def test_further_syntax(request_text, expected):
    assert [match["X"].form for match in Query(request_text).matches(SENTENCE)] == expected


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("¦V -[obj]-> O", "expected a block"),
        ("pattern { V [upos=VERB ¦}", "expected ',', '/' or ']'"),
        ("pattern { V []¦", "not closed"),
        ("pattern { V [lemma=¦“give”] }", "straight double quotes"),
        ("pattern { V [form=¦,] }", "punctuation in double quotes"),
        ("pattern { V [upos¦!=X] }", "Write <>"),
        ("pattern { V [Number¦[psor]=Sing] }", "Number__psor"),
        ("pattern { V [];\n  V << ¦O }", "no node O"),
        ("pattern { V [] } with { V -> X } without { ¦X << V }", "no node X"),
        ("pattern { V [form=¦/(/] }", "not a regular expression"),
        ('pattern { V [form=¦re"do|be"] }', "| is no operator"),
        ('pattern { V [form=¦re"(un)?do"] }', ")? is no operator"),
        ('pattern { V [form=¦re"\\d+"] }', "\\d is no operator"),
        ('pattern { V [form=¦re"a{2}"] }', "{2 is no operator"),
        ("pattern { V [lemma=¦verbs.lemma] }", "verbs.lemma would be a lexicon"),
        ("pattern { V []; V.lemma = ¦verbs.lemma }", "no node verbs"),
        ("pattern { V [] } ¦commands { del_node V }", "commands belongs to Grew's rewriting"),
        ("pattern { V []; ¦V.__out__ = 1 }", "__out__ is not supported"),
        ("pattern { ¦meta [] }", "stands for the comments"),
        ("pattern { e: A -> B; ¦e: B -> C }", "taken"),
        ("pattern { e: A -> B; ¦e << A }", "is an edge"),
        ("pattern { A -> B; ¦A <> B }", "is a node"),
        ("pattern { e: A -> B; ¦e.lemma = x }", "an edge has no lemma"),
        ("pattern { A -[¦kind=deep]-> B }", "no part kind"),
        ("pattern { ¦* -> * }", "one named node"),
    ],
)
def test_a_wrong_request_is_pointed_at(marked, message):
    before = marked.partition("¦")[0].split("\n")
    with pytest.raises(UsageError, match=re.escape(message)) as caught:
        Query(marked.replace("¦", ""))
    assert f"line {len(before)}, column {len(before[-1]) + 1}:" in str(caught.value)


def test_a_match_gives_words_and_values():
    query = pickle.loads(pickle.dumps(Query("pattern { e: V -[obj]-> O }")))
    (match,) = query.matches(SENTENCE)
    assert dict(match) == {"V": SENTENCE.words[3], "O": SENTENCE.words[0]}
    keys = ["O.lemma", "O.PronType", "V.PronType", "e.label", "delta(V,O)"]
    assert list(map(match.value, keys)) == ["what", "Int", None, "obj", "-3"]
    with pytest.raises(UsageError, match="no node S"):
        match.value("S.lemma")
