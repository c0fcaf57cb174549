import gzip
import json

import pytest

import twinarc
from twinarc.query import search

from support import rows, run_twinarc, sentences_of, twinarc_error, twinarc_output

OBJECTS = "pattern { V -[obj]-> O }"
CONLLU = rows(
    *("# newdoc id = d1", "# sent_id = s1"),
    "1 Ann Ann PROPN _ _ 2 nsubj 2:nsubj|4:nsubj",
    "2 bought buy VERB _ _ 0 root 0:root",
    "3 and and CCONJ _ _ 4 cc 4:cc",
    "4 ate eat VERB _ _ 2 conj 2:conj:and",
    "5 pies pie NOUN _ Number=Plur 2 obj 2:obj|4:obj",
    *("", "# sent_id = s2"),
    "1 Eat eat VERB _ _ 0 root 0:root",
    "2 pie pie NOUN _ _ 1 obj 1:obj",
    "2.1 drink drink VERB _ _ _ _ 1:conj",
    "3 tea tea NOUN _ _ 1 obj 2.1:obj",
    *("", "# sent_id = s3", "1 Go go VERB _ _ 0 root 0:root"),
)
DM = {
    "id": "g1",
    "framework": "dm",
    "flavor": 0,
    "input": "Ann ate",
    "tops": [1],
    "nodes": [
        {"id": 0, "label": "Ann", "anchors": [{"from": 0, "to": 3}]},
        {"id": 1, "label": "eat", "anchors": [{"from": 4, "to": 7}]},
    ],
    "edges": [{"source": 1, "target": 0, "label": "ARG1"}],
}
UCCA = {
    **DM,
    "framework": "ucca",
    "flavor": 1,
    "tops": [2],
    "nodes": [*({"id": n["id"], "anchors": n["anchors"]} for n in DM["nodes"]), {"id": 2}],
    "edges": [{"source": 2, "target": 0, "label": "A"}, {"source": 2, "target": 1, "label": "P"}],
}


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.conllu").write_text(CONLLU)
    return tmp_path / "corpus.conllu"


def squeezed(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def test_concordance(corpus):
    output = twinarc_output("search", OBJECTS, corpus)
    assert squeezed(output) == [
        "s1 Ann [bought] and ate [pies]",
        "s2 [Eat] [pie] tea",
        "s2 [Eat] pie [tea]",
    ]
    assert len({line.index("[") for line in output.splitlines()}) == 1
    assert twinarc_output("search", OBJECTS, corpus, "--limit", 1).count("\n") == 1


def test_a_word_cannot_steer_the_terminal():
    piped = rows("# sent_id = s", "1 \x1b[2J _ X _ _ 0 root")
    for options in ((), ("--by", "X.form")):
        assert "\\x1b[2J" in twinarc_output("search", "pattern { X [upos] }", *options, stdin=piped)


def test_counts(corpus):
    assert twinarc_output("search", OBJECTS, "--count", corpus, corpus) == "6\n"
    by_lemma = ("search", OBJECTS, corpus, "--count", "--by", "O.lemma")
    assert twinarc_output(*by_lemma) == "pie\t2\ntea\t1\n"
    assert twinarc_output(*by_lemma, "--by", "O.Number") == "pie\t_\t1\npie\tPlur\t1\ntea\t_\t1\n"
    assert json.loads(twinarc_output(*by_lemma, "--json"))[0] == {"O.lemma": "pie", "count": 2}


def test_json(corpus):
    found = json.loads(twinarc_output("search", "pattern { e: V -[obj]-> O }", corpus, "--json"))
    last = found[-1]
    assert (len(found), last["document"], last["sentence"], last["line"]) == (3, "d1", "s2", 9)
    assert [last["nodes"]["O"][key] for key in ("id", "form", "head")] == [3, "tea", 1]
    assert last["edges"] == {"e": "obj"}
    assert json.loads(twinarc_output("search", "pattern { V -[x]-> O }", corpus, "--json")) == []


def test_matching_sentences_come_once(corpus, tmp_path):
    twinarc_output("search", OBJECTS, corpus, "-o", tmp_path / "found.conllu")
    assert sentences_of((tmp_path / "found.conllu").read_text()) == sentences_of(CONLLU)[:2]
    assert "also the input" in twinarc_error("search", OBJECTS, corpus, "-o", corpus, status=2)


def test_pipes_folders_and_saved_requests(corpus, tmp_path_factory):
    request = tmp_path_factory.mktemp("requests") / "objects.req"
    request.write_bytes(b"\xef\xbb\xbf% objects\r\npattern {\r\n  V -[obj]-> O\r\n}\r\n")
    assert twinarc_output("search", request, "--count", stdin=CONLLU) == "3\n"
    corpus.with_name("more.conllu.gz").write_bytes(gzip.compress(CONLLU.encode()))
    assert twinarc_output("search", request, "--count", corpus.parent) == "6\n"


def test_the_enhanced_graph_has_shared_objects_and_empty_nodes(corpus):
    options = ("--graph", "enhanced", "--by", "V.lemma", "--by", "O.lemma")
    rows_found = squeezed(twinarc_output("search", OBJECTS, corpus, *options))
    assert rows_found == ["eat pie 2", "buy pie 1", "drink tea 1"]
    *_, last = search(OBJECTS, corpus, graph="enhanced")
    assert last["V"] == last.sentence.empty_nodes[0]


def test_the_command_says_when_edges_of_deps_match_unasked(corpus):
    def run(label, *options):
        result = run_twinarc(
            "search", f"pattern {{ V -[{label}]-> O }}", corpus, "--count", *options
        )
        return int(result.stdout), result.stderr.count(b"--graph basic")

    assert [run("1=obj"), run("1=obj", "--graph", "basic")] == [(7, 1), (3, 0)]
    assert [run("obj"), run("E:obj")] == [(3, 0), (4, 0)]


def test_semantic_graphs(tmp_path):
    path = tmp_path / "graphs.mrp"
    path.write_text(f"{json.dumps(DM)}\n{json.dumps(UCCA)}\n")
    request = "pattern { * -[top]-> V; V [label=eat]; V -[ARG1]-> A }"
    assert squeezed(twinarc_output("search", request, path, "--graph", "dm")) == ["g1 [Ann] [ate]"]
    (match,) = search("pattern { U -[P]-> V }", path, graph="ucca")
    assert (match["U"], match["V"].form) == (twinarc.Node(2), "ate")
    units = twinarc_output("search", "pattern { U -[P]-> * }", path, "--graph", "ucca")
    assert squeezed(units) == ["g1 [Ann] [ate]"]
    assert "--graph dm or ucca" in twinarc_error("search", request, path, status=2)
    assert "only dm, ucca" in twinarc_error("search", request, path, "--graph", "psd")


def test_a_missing_graph_is_an_error_and_not_a_count_of_none(corpus):
    assert "no dm graph" in twinarc_error("search", OBJECTS, corpus, "--graph", "dm")
    piped = rows("# sent_id = s", "1 Go go VERB _ _ 0 root")
    assert "DEPS is empty" in twinarc_error("search", OBJECTS, "--graph", "enhanced", stdin=piped)


def test_raw_text_is_parsed_first(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("key,review\nr1,Go!\nr2,She found the cafe\u0301.\n")
    options = ("--text-field", "review", "--id-field", "key", "--json", "-m", "en-fast")
    request = 'pattern { V -[obj]-> O; O [form="caf\u00e9"] }'
    (match,) = json.loads(twinarc_output("search", request, path, *options))
    assert (match["document"], match["nodes"]["V"]["span"]) == ("r2", [4, 9])


def test_mistakes(corpus):
    assert "column 12" in twinarc_error("search", "pattern { V}", corpus, status=2)
    assert "no node X" in twinarc_error("search", OBJECTS, corpus, "--by", "X.lemma", status=2)
    assert b"Is pos meant?" in run_twinarc("search", "pattern { V [pos=VERB] }", corpus).stderr
    corpus.write_text(CONLLU.replace("2\tpie\tpie", "2\tpie"))
    assert "corpus.conllu:11: 9 columns" in twinarc_error("search", OBJECTS, corpus)
    assert twinarc_output("search", OBJECTS, corpus, "--count", "--on-error", "skip") == "1\n"


def test_python_searches_files_documents_and_sentences(corpus):
    document = twinarc.read(corpus)
    for source in (corpus, str(corpus), document, [document], iter(document.sentences)):
        found = [(m.document, m.sentence.id, m["O"].form) for m in search(OBJECTS, source)]
        assert found == [("d1", "s1", "pies"), ("d1", "s2", "pie"), ("d1", "s2", "tea")]
    assert next(search(OBJECTS, document))["V"] is document.words[1]
    with pytest.raises(twinarc.InputError, match=r"parser\(text\)"):
        next(search(OBJECTS, "She ate pies."))


def test_foreign_text_is_not_searched_as_english_in_silence():
    text = "Der Hund hat gestern den alten Mann gebissen, und die Kinder haben es gesehen.\n"
    searched, parsed = run_twinarc("search", OBJECTS, stdin=text), run_twinarc("parse", stdin=text)
    assert searched.stderr == parsed.stderr
    assert b"another language (de)" in searched.stderr or b"[Mann]" in searched.stdout
