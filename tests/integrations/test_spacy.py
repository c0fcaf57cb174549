import pickle
import shutil
import subprocess
import sys

import pytest

import twinarc
from twinarc.model.folder import ModelFolder

spacy = pytest.importorskip("spacy")

TEXT = "She gave me the book. I didn't read it."
ODD_TEXTS = [
    "",
    " ",
    "\n\n \t",
    "  Leading space.  Two  spaces.\n\nA heading\n\nOne line\nbroken.\n",
    "\ufeffThe end.It was 5km at http://a.example/b,c\xa0\x1c and cafe\u0301 👩‍👩‍👧.",
]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("twinarc", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def cells(doc):
    return [
        (t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_, t.is_sent_start)
        for t in doc
    ]


def texts(spans):
    return [span.text for span in spans]


def test_spacy_finds_it_with_no_import():
    script = "import spacy; n = spacy.blank('en'); n.add_pipe('twinarc'); print(n('Go!')[0].dep_)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "ROOT\n"


def test_tokens_get_the_parsers_annotation(nlp, english):
    doc, expected = nlp(TEXT), english(TEXT)
    assert texts(doc.sents) == [sentence.text for sentence in expected.sentences]
    for token, word in zip(doc, expected.words, strict=True):
        assert (token.lemma_, token.pos_, token.tag_) == (word.lemma, word.upos, word.xpos)
        assert token.morph.to_dict() == word.features
        assert token.dep_ == (word.deprel if word.head else "ROOT")
        assert token.head.i - token.sent.start + 1 == (word.head or word.id)


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_text_and_tokens_stay_and_each_sentence_is_a_tree(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert texts(doc) == texts(nlp.make_doc(text))
    assert all(doc.has_annotation(a, require_complete=True) for a in ("DEP", "POS", "LEMMA"))
    for sentence in doc.sents:
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]
        assert sorted(sentence.root.subtree) == list(sentence)


def test_whitespace_hangs_on_the_word_before_it(nlp):
    doc = nlp(" A heading\n\nShe  left.")
    assert texts(doc.sents) == [" A heading\n\n", "She  left."]
    assert [(t.head.text, t.dep_, t.pos_, t.tag_) for t in doc if t.is_space] == [
        (head, "dep", "SPACE", "_SP") for head in ("A", "heading", "She")
    ]


def test_given_tokens_are_not_cut_again(nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["I", "didn't", "see", "New\nYork"]))
    assert [token.head.text for token in doc] == ["see"] * 4


def test_given_sentence_starts_decide_and_the_rest_are_found(nlp):
    doc = nlp.make_doc("She left. He stayed and they sang. We ate.")
    doc[3].is_sent_start, doc[5].is_sent_start = False, True
    assert texts(nlp(doc).sents) == ["She left. He stayed", "and they sang.", "We ate."]


def test_a_sentencizers_sentences_stay(nlp):
    doc = spacy.pipeline.Sentencizer()(nlp.make_doc("A heading\n\nShe left.\n\nHe stayed.\n"))
    given = texts(doc.sents)
    assert texts(nlp(doc).sents) == given


def test_only_the_named_tasks_are_written():
    nlp = pipeline(tasks=["lemmas"])
    doc = nlp.make_doc(TEXT)
    doc[1].tag_ = "mine"
    doc = nlp(doc)
    assert (doc[1].lemma_, doc[1].tag_, doc[1].dep_) == ("give", "mine", "")
    assert len(list(doc.sents)) == 2
    assert len(nlp("")) == 0


@pytest.mark.parametrize("processes", [1, 2])
def test_pipe_equals_single_calls(nlp, processes):
    given = [TEXT, *ODD_TEXTS, "Go!"]
    expected = [cells(nlp(text)) for text in given]
    assert list(map(cells, nlp.pipe(given, batch_size=3, n_process=processes))) == expected


def test_spacys_tools_read_the_result(nlp):
    doc = nlp(TEXT)
    assert ">iobj<" in spacy.displacy.render(doc, jupyter=False)

    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, thing]])
    found = [[doc[i].lemma_ for i in tokens] for _, tokens in matcher(doc)]
    assert found == [["give", "book"], ["read", "it"]]

    stored = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[doc]).to_bytes())
    assert list(map(cells, stored.get_docs(spacy.blank("en").vocab))) == [cells(doc)]


@pytest.mark.parametrize("processes", [1, 2])
def test_noun_chunks_follow_uds_labels(nlp, processes):
    given = ["Barack Obama visited Angela Merkel.", "Go.  The old  man gave me the book in Paris."]
    first, second, empty = nlp.pipe([*given, ""], n_process=processes)
    assert texts(first.noun_chunks) == ["Barack Obama", "Angela Merkel"]
    expected = ["The old  man", "me", "the book", "Paris"]
    assert texts(second.noun_chunks) == texts(list(second.sents)[1].noun_chunks) == expected
    assert texts(empty.noun_chunks) == []
    assert first[0]._.deps == "3:nsubj"


def test_noun_chunks_outlast_merging(nlp):
    doc = spacy.pipeline.merge_noun_chunks(nlp("The old man gave me the book."))
    assert texts(doc) == ["The old man", "gave", "me", "the book", "."]
    assert texts(doc.noun_chunks) == ["The old man", "me", "the book"]


def test_confidence_and_enhanced_heads_are_extensions(nlp, english):
    text = "Go.  Ann  sang and danced."
    doc, expected = pipeline(confidence=True)(text), english(text, confidence=True)
    found = [(token._.confidence, token._.deps) for token in doc if not token.is_space]
    assert found == [(word.confidence, word.deps) for word in expected.words]
    assert [s._.confidence for s in doc.sents] == [s.confidence for s in expected.sentences]
    heads = [(head.text, label) for head, label in doc[3]._.enhanced]
    assert heads == [("sang", "nsubj"), ("danced", "nsubj")]
    assert doc[0]._.enhanced == [(doc[0], "root")]
    assert nlp(text)[0]._.confidence is None


def test_a_bad_doc_goes_to_spacys_error_handler():
    nlp, reported = pipeline(), []

    def given():
        endless = spacy.tokens.Doc(nlp.vocab, ["a"] * 3001, sent_starts=[True] + [False] * 3000)
        return ["She left.", endless, "Go!"]

    nlp.set_error_handler(lambda name, _, docs, error: reported.append((name, len(docs[0]), error)))
    assert texts(nlp.pipe(given())) == ["She left.", "Go!"]
    ((name, length, error),) = reported
    assert (name, length, type(error)) == ("twinarc", 3001, twinarc.InputError)


@pytest.fixture(scope="module")
def own_tokens():
    import twinarc.integrations.spacy  # noqa: F401

    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "twinarc.Tokenizer.v1"}}})
    nlp.add_pipe("twinarc")
    return nlp


def test_twinarcs_tokenizer_gives_twinarcs_own_parse(own_tokens, english):
    text = "She re-entered the room.  I didn't."
    doc, expected = own_tokens(text), english(text)
    found = [(token.text, token.lemma_, token.idx) for token in doc if not token.is_space]
    assert found == [(word.form, word.lemma, word.span[0]) for word in expected.words]
    assert (doc[1].text, len(list(doc.sents))) == ("re-entered", 2)


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_twinarcs_tokenizer_keeps_the_text(own_tokens, text):
    doc = own_tokens(text)
    assert doc.text == text
    assert all(sorted(sentence.root.subtree) == list(sentence) for sentence in doc.sents if text)


def test_twinarcs_tokenizer_is_saved(own_tokens, tmp_path):
    text = "She re-entered."
    own_tokens.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(own_tokens.config)
    from_bytes.from_bytes(own_tokens.to_bytes())
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(own_tokens)), from_bytes):
        assert cells(copy(text)) == cells(own_tokens(text))


def test_a_pipeline_survives_saving_and_pickling(nlp, tmp_path):
    expected = cells(nlp(TEXT))
    nlp.to_disk(tmp_path)
    assert not (tmp_path / "twinarc").exists()
    assert cells(spacy.load(tmp_path)(TEXT)) == expected
    assert cells(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_a_saved_pipeline_holds_its_own_model(nlp, tmp_path):
    ModelFolder.open("en").copy_to(tmp_path / "mine")
    pipeline(model=str(tmp_path / "mine")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "mine")
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    assert cells(spacy.load(tmp_path / "saved")(TEXT)) == cells(nlp(TEXT))


def model_name(nlp):
    return nlp.get_pipe("twinarc")._parser.spec.card.name


def test_a_folder_model_travels_in_bytes(tmp_path):
    ModelFolder.open("en-fast").copy_to(tmp_path / "mine")
    data = pipeline(model=str(tmp_path / "mine")).to_bytes()
    shutil.rmtree(tmp_path / "mine")
    restored = pipeline().from_bytes(data)
    assert model_name(restored) == model_name(pickle.loads(pickle.dumps(restored))) == "en-fast"
    restored.to_disk(tmp_path / "saved")
    assert model_name(spacy.load(tmp_path / "saved")) == "en-fast"
    pipeline().to_disk(tmp_path / "saved")
    assert model_name(spacy.load(tmp_path / "saved")) == "en"


@pytest.mark.parametrize("older", [False, True])
def test_a_model_given_to_load_wins_over_the_saved_one(older, tmp_path):
    ModelFolder.open("en-fast").copy_to(tmp_path / "mine")
    pipeline(model=str(tmp_path / "mine")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "mine")
    if older:
        (tmp_path / "saved/twinarc/configured-as.txt").unlink()
    assert model_name(spacy.load(tmp_path / "saved")) == "en-fast"
    for other in ("en", str(ModelFolder.open("en").path)):
        config = {"components": {"twinarc": {"model": other}}}
        assert model_name(spacy.load(tmp_path / "saved", config=config)) == "en"


def test_a_wrong_task_is_named():
    with pytest.raises(twinarc.UsageError, match="no task 'ner'"):
        pipeline(tasks=["ner"])(TEXT)


def test_data_that_spacy_cuts_into_thousands_of_tokens_is_parsed():
    words = ["See", *["aGVsbG8x"] * 3100]
    nlp = pipeline(tasks=["tags"])
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, [True] + [False] * 3100))
    assert all(token.pos_ for token in doc)


@pytest.mark.parametrize(("language", "as_german"), [("de", True), ("en", False), ("xx", True)])
def test_the_component_follows_the_pipeline_s_language(bilingual_model, language, as_german):
    nlp = spacy.blank(language)
    nlp.add_pipe("twinarc", config={"model": str(bilingual_model)})
    doc = nlp("Der Lehrer sucht den Hund.")
    assert (doc[1].tag_ == "NN") is as_german


def test_the_language_chooses_the_model_and_a_saved_pipeline_keeps_it(
    bilingual_model, monkeypatch, tmp_path
):
    from twinarc.integrations.spacy import saving

    monkeypatch.setattr(saving, "model_of_language", {"de": str(bilingual_model)}.get)
    nlp = spacy.blank("de")
    nlp.add_pipe("twinarc")
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(saving, "model_of_language", {}.get)
    assert spacy.load(tmp_path)("Der Lehrer sucht den Hund.")[1].tag_ == "NN"


def test_a_language_that_the_model_lacks_gets_a_warning():
    nlp = spacy.blank("pl")
    nlp.add_pipe("twinarc")
    with pytest.warns(UserWarning, match="'pl', which twinarc's model en does not have"):
        assert nlp("Ala ma kota.").has_annotation("DEP")
