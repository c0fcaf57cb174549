import json

import pytest

from support import run_twinarc, sentences_of

GERMAN = "Der Hund hat gestern im Garten gespielt."
PROSE = "The committee met on Monday, and agreed to publish the report in the spring.\n\n"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("Nous avons mangé du poisson au bord de la rivière.", "fr"),
        ("Вчера собака долго играла в нашем саду.", None),
        ("昨日は雨が降っていたので、一日中家で本を読んでいました。", "ja"),
        (f"{GERMAN} La vecina compró pan. Le train partira demain. 他今天很忙。", None),
        (f"{GERMAN}\n\n" * 100, "de"),
    ],
    ids=["de", "fr", "ru", "ja", "mixed", "long"],
)
def test_another_language_is_parsed_with_one_warning(text, language):
    result = run_twinarc("parse", "--tasks", "tokens", stdin=text)
    assert result.returncode == 0
    assert sentences_of(result.stdout.decode())
    (warning,) = result.stderr.decode().splitlines()
    assert f"another language {f'({language}) ' if language else ''}than" in warning
    assert "--model" in warning


@pytest.mark.parametrize(
    "text",
    [
        "Wolfgang Schäuble met Nguyễn Phú Trọng and Αλέξης Τσίπρας in São Paulo.",
        f"{PROSE}« Nous avons mangé du poisson au bord de la rivière. »\n\n{PROSE * 2}",
        "Hepatocytes upregulated glucuronosyltransferases postprandially.",
        "See https://example.org/geschichte/unsere-brauerei/das-reinheitsgebot-von-heute",
        "Bonjour",
    ],
)
def test_english_with_foreign_names_quotations_or_addresses_gets_none(text):
    assert run_twinarc("parse", "--tasks", "tokens", stdin=text).stderr == b""


def test_the_first_foreign_record_is_named(tmp_path):
    texts = {"a": PROSE, "b": GERMAN, "c": GERMAN, "d": PROSE}
    path = tmp_path / "reviews.jsonl"
    path.write_text("".join(json.dumps({"id": k, "text": t}) + "\n" for k, t in texts.items()))
    result = run_twinarc("parse", "--tasks", "tokens", path)
    assert result.stdout.count(b"# newdoc id") == 4
    (warning,) = result.stderr.decode().splitlines()
    assert "the document b seems" in warning
