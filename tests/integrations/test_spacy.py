import pickle
import shutil
import subprocess
import sys

import pytest

import twinarc
from twinarc.model.folder import ModelFolder
from twinarc.model.packs import installed_packs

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


OTHER_PROGRAM = """
import pickle, sys, spacy
from spacy.tokens import Doc, DocBin, Span, Token

nlp = spacy.blank("en")
assert not Token.has_extension("deps")
Span.set_extension("confidence", default=1)
assert b"twinarc" not in pickle.dumps(nlp)
own = Doc(nlp.vocab, ["Pet", "cats"], heads=[0, 0], deps=["ROOT", "dobj"], pos=["VERB", "NOUN"])
(stored,) = DocBin().from_disk(sys.argv[1]).get_docs(nlp.vocab)
print(*own.noun_chunks, *stored.noun_chunks, sep="|")
nlp.add_pipe("twinarc")
print(nlp("Go!")[0].dep_)
"""


def test_another_program_is_undisturbed_and_finds_the_component_and_stored_chunks(nlp, tmp_path):
    spacy.tokens.DocBin(docs=[nlp("Ann gave me the book in Paris.")]).to_disk(tmp_path / "docs")
    command = [sys.executable, "-c", OTHER_PROGRAM, tmp_path / "docs"]
    assert subprocess.check_output(command, text=True) == "cats|Ann|me|the book|Paris\nROOT\n"


def test_a_program_s_own_extensions_stay_its_own(monkeypatch):
    from spacy.tokens.underscore import Underscore

    monkeypatch.setattr(Underscore, "token_extensions", {})
    monkeypatch.setattr(Underscore, "span_extensions", {})
    for owner in (spacy.tokens.Token, spacy.tokens.Span):
        owner.set_extension("confidence", default="mine")
    with pytest.warns(UserWarning, match=r"_\.confidence is taken"):
        nlp = pipeline(confidence=True)
    spacy.tokens.Token.set_extension("deps", default="later", force=True)
    doc = nlp.make_doc("She left.")
    doc[1]._.confidence = "set"
    with pytest.warns(UserWarning, match=r"token\._\.twinarc_deps"):
        doc = nlp(doc)
    assert [token._.confidence for token in doc] == ["mine", "set", "mine"]
    assert (doc[:]._.confidence, doc[0]._.deps) == ("mine", "later")
    assert min(doc[0]._.twinarc_confidence, doc[:]._.twinarc_confidence) > 0.5
    assert doc[0]._.enhanced == [(doc[1], "nsubj")]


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
    assert {token.is_sent_start for token in doc[1:]} == {None}
    assert len(nlp("")) == 0
    assert len(list(pipeline(tasks=["tokens", "lemmas"])(TEXT).sents)) == 2


@pytest.mark.parametrize("tokenizer", ["spacy.Tokenizer.v1", "twinarc.Tokenizer.v1"])
def test_no_sentence_ends_inside_an_entity(tokenizer):
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": tokenizer}}})
    nlp.add_pipe("twinarc")
    title = "Stop! Or My Mom Will Shoot"
    text = f"We watched {title} again. It was bad."
    assert len(list(nlp(text).sents)) == 3
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "FILM", "pattern": title}])
    assert texts(nlp(text).sents) == [f"We watched {title} again.", "It was bad."]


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


def edges(doc):
    return {token.text: [(h.text, label) for h, label in token._.enhanced] for token in doc}


def test_extensions_follow_merges_splits_joins_and_a_second_parse():
    nlp = pipeline(confidence=True)
    doc = nlp("The old man saw the big dog and smiled.")
    man = doc[2]._.confidence
    doc = spacy.pipeline.merge_noun_chunks(doc)
    expected = {
        "The old man": [("saw", "nsubj"), ("smiled", "nsubj")],
        "saw": [("saw", "root")],
        "the big dog": [("saw", "obj")],
        "and": [("smiled", "cc")],
        "smiled": [("saw", "conj:and")],
        ".": [("saw", "punct")],
    }
    assert edges(doc) == expected
    assert (doc[0]._.deps, doc[0]._.confidence) == ("2:nsubj|5:nsubj", man)
    stored = spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()
    (copy,) = spacy.tokens.DocBin().from_bytes(stored).get_docs(nlp.vocab)
    assert edges(spacy.tokens.Doc.from_docs([nlp("Go!"), copy])[2:]) == expected
    assert edges(nlp(copy)) == edges(nlp(spacy.tokens.Doc(nlp.vocab, texts(copy))))

    nlp.vocab.strings.add("goeswith")  # split would not
    with doc.retokenize() as retokenizer:
        smiled, attributes = doc[4], {"DEP": ["goeswith", "conj"]}
        retokenizer.split(smiled, ["smi", "led"], [(smiled, 1), doc[1]], attributes)
    assert [doc[i]._.deps for i in (0, 4, 5)] == ["2:nsubj|6:nsubj", "6:goeswith", "2:conj:and"]
    assert doc[4]._.confidence is doc[5]._.confidence is None
    assert {token._.deps for token in pipeline(tasks=["tree"])(doc)} == {None}


@pytest.mark.parametrize("language", ["zh", "xx"])
@pytest.mark.filterwarnings("ignore:the pipeline's language")
def test_twinarcs_tokens_replace_those_that_spacy_has_no_rules_for(language):
    nlp = spacy.blank(language)
    nlp.add_pipe("twinarc", config={"model": "en"})
    assert texts(nlp("I didn't  go.")) == ["I", "did", "n't", " ", "go", "."]
    assert [doc.text for doc in nlp.pipe(ODD_TEXTS)] == ODD_TEXTS
    assert [(len(doc), n) for doc, n in nlp.pipe([("We can't", 7)], as_tuples=True)] == [(3, 7)]
    given = spacy.tokens.Doc(nlp.vocab, ["I", "didn't go"])
    assert texts(nlp(given)) == ["I", "didn't go"]

    doc = nlp.make_doc("Ann didn't see Bo. We left")
    doc.ents = [doc.char_span(15, 17, "PER", kb_id="Q1")]
    doc.spans["mine"], doc.cats = [doc.char_span(0, 3, "A")], {"news": 1}
    doc.char_span(22, 26)[0].is_sent_start = True
    doc = nlp(doc)
    assert [(e.text, e.label_, e.kb_id_) for e in doc.ents] == [
        ("Ann", "PER", ""),
        ("Bo", "PER", "Q1"),
    ]
    assert (texts(doc.spans["mine"]), doc.cats) == (["Ann"], {"news": 1})
    assert texts(doc.sents)[-1] == "left"


@pytest.mark.skipif("multi" not in installed_packs(), reason="multi is not installed")
@pytest.mark.parametrize("language", ["zh", "xx", "en"])
def test_chinese_is_parsed_in_words(language):
    nlp, text = spacy.blank(language), "我们昨天参观了博物馆。孩子们都很高兴。"
    nlp.add_pipe("twinarc")
    expected = twinarc.load("multi", threads=1)(text)
    assert [(t.text, t.pos_) for t in nlp(text)] == [(w.form, w.upos) for w in expected.words]
    assert {"昨天", "参观"} < set(texts(nlp(text)))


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


def test_foreign_text_goes_to_a_pack_unless_a_model_is_named(bilingual_site, monkeypatch):
    text = "Der Lehrer sucht den Hund, weil er ihn seit gestern nicht mehr gesehen hat."
    monkeypatch.syspath_prepend(bilingual_site)
    expected = [(w.form, w.xpos) for w in twinarc.load("two", language="de")(text).words]
    german, english = pipeline().pipe([text, TEXT])
    assert [(token.text, token.tag_) for token in german] == expected
    assert english[1].lemma_ == "give"
    with pytest.warns(UserWarning, match=r"another language \(de\)"):
        assert [(token.text, token.tag_) for token in pipeline(model="en")(text)] != expected
