import json
import urllib.request
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import HTTP

import pytest

from support import assert_tree, assert_valid_ud, rows, sentences_of, twinarc_output

TEXT = "She gave me the café's book. I didn't read it.\n\nThey left, 100% & more + less.\n"
EVERYTHING = {"tokenizer": "", "tagger": "", "parser": ""}


def processed(client, data, **parameters):
    response = client.post("/process", data={"data": data, **parameters})
    assert response.status_code == 200, response.text
    return response.json()["result"]


def test_models_lists_steps_and_the_default(client):
    listing = client.get("/models").json()
    steps = ["tokenizer", "tagger", "parser"]
    assert listing["models"] == {"en": steps, "second-copy": steps, "graphs": steps}
    assert listing["languages"]["en"] == ["en"]
    assert listing["graphs"] == {"en": [], "second-copy": [], "graphs": ["dm", "ucca"]}
    assert "nsubj" in listing["labels"]["en"]["deprel"]
    assert listing["default_model"] == "en"
    assert client.post("/models").json() == listing


def test_the_result_is_the_commands(client):
    result = processed(client, TEXT, **EVERYTHING | {"tokenizer": "normalized_spaces"})
    printed = twinarc_output("parse", "--tasks", "tags,lemmas,tree", stdin=TEXT)
    assert result == "# newdoc\n" + printed


def test_every_way_to_send_parameters_gives_the_same_reply(client):
    fields = {"data": TEXT, **EVERYTHING}
    expected = client.post("/process", data=fields).json()
    assert expected["model"] == "en"
    assert "https://github.com/UniversalDependencies/UD_English-EWT" in expected["acknowledgements"]
    for sentence in sentences_of(expected["result"]):
        assert_tree(sentence)
    replies = [
        client.get("/process", params=fields),
        client.post("/process", params=fields),
        client.post("/process?tokenizer&tagger&parser", data={"data": TEXT}),
        client.post("/process", data=EVERYTHING, files={"data": ("a.txt", TEXT.encode())}),
        client.post("/process", data={"data": TEXT, **dict.fromkeys(EVERYTHING, "yes")}),
    ]
    assert [reply.json() for reply in replies] == [expected] * len(replies)


def test_a_form_as_the_official_client_builds_it(client):
    form = MIMEMultipart("form-data", policy=HTTP)
    for name, value in {"input": "conllu", "output": "conllu", "data": TEXT, **EVERYTHING}.items():
        part = MIMENonMultipart("text", "plain")
        part["Content-Disposition"] = f'form-data; name="{name}"'
        part["Content-Transfer-Encoding"] = "8bit"
        part.set_payload(value, "utf-8")
        form.attach(part)
    body = form.as_bytes().partition(b"\r\n\r\n")[2]
    request = urllib.request.Request(
        str(client.base_url.join("/process")), body, {"Content-Type": form["Content-Type"]}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        result = json.load(reply)["result"]
    assert result == processed(client, TEXT.replace("\n", "\r\n"), **EVERYTHING)


def test_curls_unquoted_utf8_is_read(client):
    body = "tokenizer=&output=horizontal&data=Děti pojedou".encode()
    headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
    assert (
        client.post("/process", content=body, headers=headers).json()["result"] == "Děti pojedou\n"
    )


def test_only_the_steps_that_are_present_run(client):
    def filled(**steps):
        word = sentences_of(processed(client, "Dogs bark", tokenizer="", **steps))[0].words[0]
        return word.upos is not None, word.lemma is not None, word.head is not None

    assert filled() == filled(tagger="none", parser="none") == (False, False, False)
    assert filled(tagger="") == (True, True, False)
    assert filled(parser="") == (False, False, True)


def test_conllu_is_the_default_input_and_keeps_its_other_cells(client):
    given = rows("# sent_id = a", "1 Dogs x X _ _ _ _ _ A=b", "2 bark y Y")
    assert processed(client, given) == given
    assert processed(client, given, parser="") == rows(
        "# sent_id = a", "1 Dogs x X _ _ 2 nsubj _ A=b", "2 bark y Y _ _ 0 root"
    )


def test_new_heads_leave_no_stale_cells(client):
    given = rows(
        "1 Dogs dog NOUN _ _ 0 root 0:root A=b|Confidence=0.999",
        "2 bark bark VERB _ _ 1 nsubj 1:nsubj Confidence=0.999",
    )
    assert processed(client, given, parser="") == rows(
        "1 Dogs dog NOUN _ _ 2 nsubj 2:nsubj A=b", "2 bark bark VERB _ _ 0 root 0:root"
    )
    assert processed(client, given) == given


def test_spaces_are_recorded_so_that_the_text_comes_back(client, tmp_path):
    text = " \tI didn't  go.\r\n\r\nThey\u2028left\xa0early."
    result = processed(client, text, **EVERYTHING)
    misc = {token.form: token.misc for s in sentences_of(result) for token in s.tokens}
    assert misc["I"] == r"SpacesBefore=\s\t"
    assert misc["didn't"] == r"SpacesAfter=\s\s"
    assert misc["go"] == "SpaceAfter=No"
    assert processed(client, result, output="plaintext") == text
    assert_valid_ud(processed(client, TEXT, **EVERYTHING), tmp_path)


def test_only_udpipes_own_escapes_are_written_and_read(client):
    result = processed(client, "Go\f on\u2028now", tokenizer="presegmented")
    assert [word.misc for word in sentences_of(result)[0].words[:2]] == [
        "SpacesAfter=\f\\s",
        "SpacesAfter=\u2028",
    ]
    assert processed(client, result, output="plaintext") == "Go\f on\u2028now"
    given = rows(r"1 a _ _ _ _ _ _ _ SpacesAfter=\u000C")
    assert processed(client, given, output="plaintext") == r"a\u000C"


@pytest.mark.parametrize(("kind", "separator"), [("horizontal", " \t"), ("vertical", "\r\n")])
def test_other_spaces_stay_inside_words(client, kind, separator):
    words = ["a\u3000b", "10\u2009000", "\u3000", "c\fd\u2028e"]
    (sentence,) = sentences_of(processed(client, separator.join(words), input=kind, parser=""))
    assert [word.form for word in sentence.words] == words


def test_comments_after_the_last_sentence_are_passed_over(client):
    given = rows("# sent_id = a", "1 Go")
    assert processed(client, given + "# sent_id = b\n# end\n\n") == given
    assert processed(client, "# nothing\n") == ""


def test_ranges_count_the_normalised_text(client):
    result = processed(client, "Cafe\u0301 didn't\nOpen", tokenizer="presegmented;ranges")
    assert [[token.misc for token in s.tokens] for s in sentences_of(result)] == [
        ["TokenRange=0:4", r"SpacesAfter=\n|TokenRange=5:11"],
        ["SpaceAfter=No|TokenRange=12:16"],
    ]


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("horizontal", "New\xa0York sleeps\nGo\n\nStop\n"),
        ("vertical", "New York\tPROPN\r\nsleeps\n\nGo\n\n\nStop"),
    ],
)
def test_words_already_split(client, kind, data):
    found = sentences_of(processed(client, data, input=kind, tagger="", parser=""))
    assert [[word.form for word in s.words] for s in found] == [
        ["New York", "sleeps"],
        ["Go"],
        ["Stop"],
    ]
    assert [sentence.starts_paragraph for sentence in found] == [True, False, True]
    assert found[0].text == "New York sleeps"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("horizontal", "I did n't .\nGo\n"),
        ("horizontal=paragraphs", "I did n't .\n\nGo\n"),
        ("vertical", "I\ndid\nn't\n.\n\nGo\n\n"),
        ("vertical=paragraphs", "I\ndid\nn't\n.\n\n\nGo\n\n"),
        ("plaintext", "I  didn't.\n\nGo"),
        ("plaintext=normalized_spaces", "I didn't.\n\nGo\n"),
    ],
)
def test_output_formats(client, output, expected):
    assert (
        processed(client, "I  didn't.\n\nGo", input="generic_tokenizer", output=output) == expected
    )


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ({"tokenizer": "tokenizer", "tagger": "default", "parser": "default"}, EVERYTHING),
        ({"tokenizer": "ranges;joint_with_parsing;x=1"}, {"tokenizer": "ranges"}),
        ({"tokenizer": "", "tagger": "x", "parser": "beam_search=5"}, EVERYTHING),
        ({"input": "horizontal=presegmented"}, {"input": "horizontal"}),
        ({"input": "vertical=x", "output": "conllu=v2;x"}, {"input": "vertical"}),
        (
            {"tokenizer": "", "output": "vertical=x;paragraphs"},
            {"tokenizer": "", "output": "vertical=paragraphs"},
        ),
    ],
)
def test_unknown_options_are_ignored(client, given, plain):
    assert processed(client, TEXT, **given) == processed(client, TEXT, **plain)


def test_empty_data_gives_an_empty_result(client):
    assert processed(client, "", **EVERYTHING) == processed(client, " \n", **EVERYTHING) == ""


@pytest.mark.parametrize(
    ("given", "name"),
    [
        *(
            (alias, "en")
            for alias in ("", "en", "eng", "english", "en_ewt", "english-ewt-ud-2.12-230717")
        ),
        ("second-copy", "second-copy"),
        ("second", "second-copy"),
    ],
)
def test_model_aliases(client, given, name):
    assert client.get("/process", params={"data": "", "model": given}).json()["model"] == name


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("tokenizer", "'data'"),
        ("data=a&model=english-gum", "'english-gum'"),
        ("data=a&tokenizer&output=matxin", "'matxin'"),
        ("data=a&tokenizer&output=conllu=v1", "'conllu=v1'"),
        ("data=a&input=epe", "'epe'"),
        ("data=%23%0Anot+conllu", "line 2: 1 column"),
        ("data=caf%E9&tokenizer", "0xE9 is not UTF-8"),
        ("data=a&model=<script>%0D%0AX-Evil:+1", r"'<script>\r\nX-Evil: 1'"),
    ],
)
def test_a_refusal_is_plain_text_that_names_the_cause(client, query, named):
    response = client.get(f"/process?{query}")
    assert response.status_code == 400
    assert named in response.text
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "x-evil" not in response.headers


def test_unreadable_bodies(client):
    def refusal(**request):
        response = client.post("/process?tokenizer", **request)
        assert response.status_code == 400
        return response.text

    assert "not UTF-8" in refusal(files={"data": "café".encode("cp1252")})
    assert "not UTF-8" in refusal(files={"data": (None, "café".encode("cp1252"))})
    assert "JSON to /parse" in refusal(json={"data": "Go"})
    for kind in ("multipart/form-data", "multipart/form-data; boundary=b"):
        assert "cannot read the form" in refusal(content=b"junk", headers={"Content-Type": kind})
