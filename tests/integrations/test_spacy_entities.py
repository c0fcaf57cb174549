"""``doc.ents`` from the toy model, whose places are ``LOC`` and whose farmers are ``PER``."""

import pytest

spacy = pytest.importorskip("spacy")

TEXT = "Oslo's dogs greeted the cat.  The\nfarmer pulled the birds."
OWN = [("Oslo", "LOC"), ("The\nfarmer", "PER")]


@pytest.fixture
def pipeline(entity_model):
    def made(*names, **config):
        nlp = spacy.blank("en")
        for name in names:
            own = {"model": str(entity_model), **config} if name == "twinarc" else {}
            component = nlp.add_pipe(name, config=own)
            if name == "entity_ruler":
                component.add_patterns([{"label": "ROLE", "pattern": "farmer"}])
            elif name == "ner":
                component.add_label("GPE")
                component.initialize(
                    lambda: [spacy.training.Example.from_dict(nlp.make_doc("a"), {})]
                )
        return nlp

    return made


def ents(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_entities_fill_ents_and_every_token_s_iob(pipeline):
    doc = pipeline("twinarc")(TEXT)
    assert ents(doc) == OWN
    assert "".join(token.ent_iob_ for token in doc) == "BOOOOOOOBIIOOOO"


def test_they_survive_a_doc_bin_and_a_saved_pipeline(pipeline, tmp_path):
    nlp = pipeline("twinarc")
    stored = spacy.tokens.DocBin(docs=[nlp(TEXT)], store_user_data=True).to_bytes()
    (doc,) = spacy.tokens.DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)
    nlp.to_disk(tmp_path)
    assert ents(doc) == ents(spacy.load(tmp_path)(TEXT)) == OWN


def test_an_earlier_component_s_entities_stay(pipeline):
    assert ents(pipeline("entity_ruler", "twinarc")(TEXT)) == [OWN[0], ("farmer", "ROLE")]


def test_a_blocked_token_stays_outside(pipeline):
    nlp = pipeline("twinarc")
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[:1]], default="unmodified")
    assert ents(nlp(doc)) == OWN[1:]


def test_a_later_component_finds_the_text_free_unless_entities_are_asked_for(pipeline):
    assert ents(pipeline("twinarc", "entity_ruler")(TEXT)) == [("farmer", "ROLE")]
    assert ents(pipeline("twinarc", "entity_ruler", tasks=["tree", "entities"])(TEXT)) == OWN


@pytest.mark.parametrize("names", [("twinarc", "ner"), ("ner", "twinarc")])
def test_spacy_s_own_recogniser_keeps_its_types(pipeline, names):
    nlp = pipeline(*names)
    assert {label for _, label in ents(nlp(TEXT))} <= {"GPE"}
    with nlp.select_pipes(disable="ner"):
        assert ents(nlp(TEXT)) == OWN


def test_without_the_task_entities_stay_unset(pipeline):
    assert not pipeline("twinarc", tasks=["tags"])(TEXT).has_annotation("ENT_IOB")
