import itertools
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinarc
from twinarc.engine.request import MAX_SENTENCE_WORDS
from twinarc.formats.text import running_text

from support import assert_nothing_lost, assert_tree, cells, rows, sentences_of, toy

TEXT = "The dogs pulled du cat. Lima's goat\nfollowed the ice cream!\n\nThe bird greeted."


def test_raw_text_gets_comments_words_and_spacing(toy_parser):
    first, second, third = toy_parser(TEXT).sentences
    assert first.comments == ["# newpar", "# sent_id = 1", "# text = The dogs pulled du cat."]
    assert second.comments == ["# sent_id = 2", "# text = Lima's goat followed the ice cream!"]
    assert third.comments[0] == "# newpar"
    assert [(w.form, w.lemma, w.head, w.deprel, w.misc) for w in first.words] == [
        ("The", "the", 2, "det", None),
        ("dogs", "dog", 3, "nsubj", None),
        ("pulled", "pull", 0, "root", None),
        ("of", "of", 6, "case", None),
        ("the", "the", 6, "det", None),
        ("cat", "cat", 3, "obl", "SpaceAfter=No"),
        (".", ".", 3, "punct", None),
    ]
    assert second.tokens[4].form == "ice cream"
    assert [sentence.line for sentence in (first, second, third)] == [1, 1, 4]


def test_an_unseen_multiword_token_is_split_where_the_model_learned(toy_parser):
    words = toy_parser("Lisbon's cat greeted.").sentences[0].tokens[0].words
    assert [word.form for word in words] == ["Lisbon", "'s"]


def test_lines_are_never_split_or_joined(toy_parser):
    found = toy_parser("The cat pulled. The dog pulled.\nThe goat\n", input="lines").sentences
    assert [len(sentence.words) for sentence in found] == [8, 2]


def test_given_words_agree_in_every_form(toy_parser):
    words = ["The", "cats", "painted", "."]
    listed = toy_parser([words])
    assert [t.span for t in listed.tokens] == [(0, 3), (4, 8), (9, 16), (17, 18)]
    conllu = rows(*(f"{number} {word}" for number, word in enumerate(words, 1)))
    assert cells(toy_parser(" ".join(words), input="tokens").words) == cells(listed.words)
    assert cells(toy_parser(conllu, input="conllu").words) == cells(listed.words)


@pytest.mark.parametrize(
    ("tasks", "changed"),
    [
        ("tokens", set()),
        ("tags", {"upos", "xpos", "feats"}),
        (["lemmas", "tree"], {"lemma", "head", "deprel", "deps"}),
    ],
)
def test_what_is_not_predicted_comes_back(toy_parser, tasks, changed):
    conllu = rows("# mine", "1 cats L U X F=f 1 R 0:d M=m")
    given = twinarc.Document(sentences_of(conllu))
    (sentence,) = toy_parser(given, tasks=tasks).sentences
    cells = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
    before, after = given.sentences[0].words[0], sentence.words[0]
    assert {cell for cell in cells if getattr(before, cell) != getattr(after, cell)} == changed
    assert sentence.comments == ["# mine"]
    assert given.to_conllu() == conllu


def test_only_raw_text_is_normalised_and_only_in_conllu(toy_parser):
    decomposed = unicodedata.normalize("NFD", "café")
    raw = toy_parser(decomposed)
    assert decomposed in raw.to_json()
    assert unicodedata.is_normalized("NFC", raw.to_conllu())
    assert f"1\t{decomposed}\t" in toy_parser([[decomposed]]).to_conllu()


@pytest.mark.parametrize("threads", [1, 3])
def test_pipe_is_lazy_and_keeps_order(toy_model, toy_parser, threads):
    inputs = [TEXT, "", [["cat"]], " \n", "The dog pulled."]
    stream = twinarc.load(toy_model, threads=threads).pipe(itertools.cycle(inputs))
    assert list(itertools.islice(stream, 5000)) == [toy_parser(each) for each in inputs] * 1000


def test_a_paragraph_longer_than_any_buffer_is_cut_like_a_short_one(toy_parser):
    gold = sentences_of(toy.treebank(7000, seed=3))
    text = running_text(gold).replace("\n\n", " ")
    document = toy_parser(text, tasks="tokens")
    assert len(text) > 3 * 65536
    assert [s.text for s in document.sentences] == [s.text for s in gold]
    assert sum(s.starts_paragraph for s in document.sentences) == 1
    assert_nothing_lost(text, document)


def test_one_enormous_token_stays_whole(toy_parser):
    blob = "QUJD" * 100_000
    text = f"The cat pulled. {blob}\nThe dog pulled."
    document = toy_parser(text)
    assert blob in [token.form for token in document.tokens]
    assert_nothing_lost(text, document)


awkward = st.sampled_from([*" \n\r\t\xa0\u2028\u200d\u0301\ufeff.'#_", "du", "'s", "a@b.com", "🇮"])


@settings(max_examples=300)
@given(st.lists(st.characters() | awkward, max_size=40).map("".join), st.booleans())
def test_any_text_keeps_its_characters_and_gets_trees(toy_parser, text, by_line):
    text = text.lstrip("\ufeff")
    document = toy_parser(text, input="lines" if by_line else "text")
    assert_nothing_lost(text, document)
    for sentence in document.sentences:
        assert_tree(sentence)
    assert len(sentences_of(document.to_conllu())) == len(document.sentences)


def test_a_byte_order_mark_is_no_word_but_counts_in_offsets(toy_parser):
    token = toy_parser("\ufeffThe cat pulled.").tokens[0]
    assert (token.form, token.span) == ("The", (1, 4))


def test_a_line_too_long_for_a_sentence_is_refused_before_it_is_cut(toy_parser):
    with pytest.raises(twinarc.InputError, match=r"^1: .* characters .* --input text"):
        toy_parser("cat " * 60_000, input="lines")


def test_a_sentence_past_the_limit_is_refused_with_its_line(toy_parser):
    with pytest.raises(twinarc.InputError, match=r"^2: .* over the limit"):
        toy_parser("cat\n" + "cat " * (MAX_SENTENCE_WORDS + 1), input="tokens")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda parser: parser("x", tasks="trees"), "no task 'trees'"),
        (lambda parser: parser("x", tasks=[]), "no task"),
        (lambda parser: parser("x", input="xml"), "no input kind"),
        (lambda parser: parser.pipe("one text"), "several inputs"),
        (lambda parser: parser(b"bytes"), "cannot parse bytes"),
        (lambda parser: parser(["She", "left"]), "list of lists"),
        (lambda parser: twinarc.load(threads=0), "threads"),
    ],
)
def test_wrong_calls_say_what_to_do(toy_parser, call, message):
    with pytest.raises(twinarc.TwinarcError, match=message):
        call(toy_parser)


def test_inspect_gives_the_scores_that_the_parse_came_from(toy_parser):
    def greedy_heads(spec, encoded, backend):
        return {
            sentence.text: arcs[1:].argmax(axis=1).tolist()
            for scores in spec.tree.scores(encoded, backend)
            for sentence, arcs in zip(scores.sentences, scores.arcs, strict=True)
        }

    sentences = toy_parser(TEXT).sentences
    (found,) = toy_parser.inspect(sentences, greedy_heads)
    assert found == {s.text: [word.head for word in s.words] for s in sentences}


def test_a_slice_of_a_document_is_parsed_as_its_sentences(toy_parser):
    document = toy_parser([["the", "cat"], ["a", "dog"], ["it", "sleeps"]])
    assert toy_parser(document[1:]).sentences == document[1:]
