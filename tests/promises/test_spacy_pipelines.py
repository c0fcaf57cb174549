"""What the release with model format 2 stored through spaCy. It is never written again.

The pipeline names its model ``us/toy``, on the Hub. Its two copies of that model are left out
here, as they equal ``format-2/model`` byte for byte.
"""

import shutil
from pathlib import Path

import pytest

spacy = pytest.importorskip("spacy")

STORED = Path(__file__).with_name("format-2")


def cells(doc):
    return [(t.text, t.lemma_, t.tag_, str(t.morph), t.head.i, t.dep_, t._.deps) for t in doc]


def test_a_saved_pipeline_opens_whole_and_parses_as_it_did(tmp_path):
    saved = shutil.copytree(STORED / "spacy/pipeline", tmp_path / "saved")
    for part in ("tokenizer", "twinarc"):
        shutil.copytree(STORED / "model", saved / part, dirs_exist_ok=True)
    nlp = spacy.load(saved)
    (expected,) = spacy.tokens.DocBin().from_disk(STORED / "spacy/parsed.spacy").get_docs(nlp.vocab)
    assert all(token._.enhanced and token._.confidence for token in expected)

    nlp.to_disk(tmp_path / "again")
    restored = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (nlp, spacy.load(tmp_path / "again"), restored):
        doc = copy(expected.text)
        assert cells(doc) == cells(expected)
        assert doc[:]._.confidence == pytest.approx(expected[:]._.confidence, abs=0.02)
        assert [c.text for c in doc.noun_chunks] == [c.text for c in expected.noun_chunks]
