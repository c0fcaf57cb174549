import json
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import msgspec
import pytest
from fastapi.openapi.models import OpenAPI

import twinarc
from twinarc.server import schema

from support import rows, sentences_of, toy, twinarc_output

TEXT = "I saw the man with the telescope. She didn't.\n\nCafe\u0301s close."


def parsed(client, text, **fields):
    response = client.post("/parse", json={"text": text, **fields})
    assert response.status_code == 200, response.text
    if fields.get("output") == "conllu":
        return response.text
    described = msgspec.json.encode(msgspec.convert(response.json(), schema.Parsed))
    assert json.loads(described) == response.json(), "the schema lacks a field"
    return response.json()["sentences"]


def test_both_outputs_are_the_commands(client):
    assert parsed(client, TEXT, output="conllu") == twinarc_output("parse", stdin=TEXT)
    printed = twinarc_output("parse", "--output=json", "--confidence", "--k-best=3", stdin=TEXT)
    assert parsed(client, TEXT, confidence=True, k_best=3) == json.loads(printed)["sentences"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("", {}),
        ([["She", "left"], ["New York"]], {}),
        ("One line\nAnother", {"input": "lines", "tasks": ["tags"]}),
        (rows("1 Dogs _ X _ _ 0 root", "2 bark"), {"input": "conllu", "keep": True}),
    ],
)
def test_fields_mean_what_they_do_in_python(client, english, text, fields):
    expected = english(text, **fields)
    assert parsed(client, text, **fields) == json.loads(expected.to_json())["sentences"]


def answered(client, **fields):
    response = client.post("/parse", json=fields)
    assert response.status_code == 200, response.text
    described = msgspec.json.encode(msgspec.convert(response.json(), schema.Parsed))
    assert json.loads(described) == response.json(), "the schema lacks a field"
    return response.json()


RECORDS = [{"id": "a 1", "text": TEXT, "stars": 1}, {"id": 7, "text": None}, {"text": "Dogs bark."}]


def test_many_texts_are_parsed_as_a_file_s_records_are(client):
    texts = [record["text"] or "" for record in RECORDS]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    printed = twinarc_output("parse", "--input=jsonl", stdin=lines)
    assert client.post("/parse", json={"texts": texts, "output": "conllu"}).text == printed
    documents = answered(client, texts=RECORDS)["documents"]
    assert [(each["id"], len(each["sentences"])) for each in documents] == [
        ("a 1", 3),
        ("7", 0),
        ("texts:3", 1),
    ]
    assert documents[2]["sentences"][0]["words"] == parsed(client, "Dogs bark.")[0]["words"]
    assert answered(client, texts=[]) == {"model": "en", "documents": [], "notices": []}


def test_rows_are_the_commands(client):
    reply = answered(client, texts=RECORDS[:2], rows=["triples", "words"])
    lines = "".join(json.dumps(record) + "\n" for record in RECORDS[:2])
    for kind in ("triples", "words"):
        options = ("--input=jsonl", "--output=jsonl", f"--rows={kind}")
        printed = twinarc_output("parse", *options, stdin=lines)
        assert reply[kind] == list(map(json.loads, printed.splitlines()))
    (triple,) = answered(client, text="Dogs bark.", rows="triples")["triples"]
    assert (triple["document"], triple["subject"], triple["end"]) == ("1", "Dogs", 9)


def test_rows_of_a_treebank_have_its_documents_ids(client):
    text = "".join(f"# newdoc id = {id}\n" + rows("1 Dogs", "2 bark") for id in ("d1", "d2"))
    found = answered(client, text=text, input="conllu", rows="triples")["triples"]
    assert [row["document"] for row in found] == ["d1", "d2"]


def test_a_notice_names_its_text(client):
    german = "Der Hund hat gestern den ganzen Tag im Garten mit den Kindern gespielt. " * 3
    (notice,) = answered(client, texts=["Dogs bark.", german], rows="triples")["notices"]
    assert notice.startswith("text 2: ")


def test_a_long_request_and_its_long_reply(client, english):
    text = "Dogs bark at cats.\n" * 3000
    expected = english(text, input="tokens", tasks="tokens")
    found = parsed(client, text, input="tokens", tasks=["tokens"])
    assert found == json.loads(expected.to_json())["sentences"]


def test_clients_at_once_each_get_their_own_answer(client, english):
    def ask(number):
        fields = {"input": "conllu"} if number % 4 == 3 else {}
        text = f"She gave me {number} books."
        return client.post("/parse", json={"text": text, "output": "conllu", **fields})

    with ThreadPoolExecutor(16) as pool:
        for number, response in enumerate(pool.map(ask, range(48))):
            if number % 4 == 3:
                assert response.status_code == 400
            else:
                assert response.text == english(f"She gave me {number} books.").to_conllu()


def test_drawings_of_each_alternative(client):
    (sentence,) = parsed(client, [["Dogs", "chase", "<b>"]], k_best=2, drawings=True)
    assert [(each["graph"], each["rank"]) for each in sentence["drawings"]] == [
        ("ud", 1),
        ("ud", 2),
        ("enhanced", 1),
    ]
    best, second, _ = (ElementTree.fromstring(each["svg"]) for each in sentence["drawings"])
    assert "<b>" in best.itertext()
    assert list(best.itertext()) != list(second.itertext())


def test_graphs_and_their_drawings(client, served_graphs):
    words = [[word.form for word in s.words] for s in sentences_of(toy.treebank(3, seed=3))]
    found = parsed(client, words, model="graphs", drawings=True)
    for sentence in found:
        drawn = [each["graph"] for each in sentence.pop("drawings")]
        assert drawn == ["ud", "enhanced", *served_graphs.spec.graph_tasks]
    assert found == json.loads(served_graphs(words).to_json())["sentences"]
    assert (
        parsed(client, words, model="graphs", output="conllu") == served_graphs(words).to_conllu()
    )


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b"", 400, "Send JSON"),
        (b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (b'{"text": "\\ud800"}', 400, "Send JSON"),
        (b"[" * 1_000_000, 400, "Expected `object`, got `array`"),
        (b'{"text": ' + b"[" * 1_000_000, 400, "got `array` - at `$.text[0][0]`"),
        (b'{"x": ' * 100_000, 400, "unknown field `x`"),
        ({}, 400, "`text`"),
        ({"text": "a", "texts": []}, 400, "either `text` or `texts`"),
        ({"text": ["a", "b"]}, 400, "several texts, send `texts`"),
        ({"texts": ["a", [["a\tb"]]]}, 400, "text 2: sentence 1"),
        ({"texts": [""] * 300_000}, 413, "limit is"),
        ({"text": "a", "rows": "facts"}, 400, "$.rows"),
        ({"text": "a", "rows": "entities", "model": "graphs"}, 400, "need the task 'entities'"),
        ({"text": "a", "rows": "triples", "tasks": ["tre"]}, 400, "no task 'tre'"),
        ({"text": "a", "rows": "triples", "k_best": 2}, 400, "one tree a sentence"),
        ({"text": "a", "k_best": 10**6}, 400, "$.k_best"),
        ({"text": "a", "tasks": ["dm"]}, 400, "no task 'dm'"),
        ({"text": "a", "tasks": ["tags"], "confidence": True}, 400, "'tree'"),
        ({"text": "a", "output": "conllu", "drawings": True}, 400, "cannot hold drawings"),
        ({"text": [["a\tb"]]}, 400, "sentence 1"),
        ({"text": "Go", "input": "conllu"}, 400, 'say "input": "text".'),
        ({"text": "a\n" + "a " * 3001, "input": "tokens"}, 400, "line 2: a sentence of 3,001"),
        ({"text": "a " * 30_000, "k_best": 100}, 413, "limit is 41,943 characters"),
        ({"text": [["a"] * 2500], "k_best": 10}, 413, "too long for confidence"),
        ({"text": "a," * 1400, "input": "lines", "confidence": True}, 413, "too long for"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_refusal_names_the_cause(client, body, status, named):
    response = client.post("/parse", content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status
    assert named in response.json()["detail"]


def test_a_request_cannot_name_a_folder(client):
    folder = f"{twinarc.__path__[0]}/models/en"
    response = client.post("/parse", json={"text": "Go", "model": folder})
    assert response.status_code == 400
    assert "Choose from: en, second-copy, graphs." in response.json()["detail"]
    assert client.post("/parse", json={"text": "", "model": "second-copy"}).json() == {
        "model": "second-copy",
        "sentences": [],
        "notices": [],
    }


def test_health(client):
    assert client.get("/health").json() == {"status": "ok", "version": twinarc.__version__}


def test_the_openapi_schema_is_whole(client):
    response = client.get("/openapi.json")
    described = response.json()
    OpenAPI.model_validate(described)
    assert {path: set(methods) for path, methods in described["paths"].items()} == {
        "/parse": {"post"},
        "/health": {"get"},
        "/models": {"get", "post"},
        "/process": {"get", "post"},
    }
    referred = set(re.findall(r'"#/components/schemas/(\w+)"', response.text))
    assert referred == set(described["components"]["schemas"])


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/page/..%2Fapp.py", "/process/"])
def test_nothing_else_is_served(client, path):
    assert client.get(path).status_code == 404
