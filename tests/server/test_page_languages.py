"""Languages on the web page, with a toy model of English and German."""

import pytest
from playwright.sync_api import expect

from support import sentences_of
from support.page import button, card, column, downloaded, idle, opened, parse, word

GERMAN = "Der Lehrer beobachtet den Hund im Garten und findet den Vogel im Wald."
ENGLISH = "The farmer followed the horses."


@pytest.fixture(scope="module")
def both(serving, bilingual_model):
    with serving("--model=en", f"--model={bilingual_model}") as (_, client):
        yield client


def offered(page, cell):
    return page.locator(f"#{cell}-labels option").all_text_contents()


def test_foreign_text_gets_a_model_that_has_it_and_its_words(browser, both, bilingual):
    with opened(browser, both) as page:
        parse(page, GERMAN)
        expect(page.locator(".only-language")).to_have_text("English")
        expect(page.locator("#foreign")).to_contain_text("in German, which en does not know")
        english_words = column(page, "FORM")
        word(page, 2).click()
        page.get_by_label("Lemma").fill("Lehrkraft")
        button(page, "Apply").click()
        button(page.locator("#foreign"), "Use two").click()
        (sentence,) = sentences_of(downloaded(page, "all as CoNLL-U")[1])
        expected = [word.form for word in bilingual(GERMAN, input="lines").words]
        assert [word.form for word in sentence.words] == expected != english_words
        assert (sentence.language, sentence.words[1].lemma) == ("de", "Lehrkraft")
        expect(page.locator("#foreign")).to_be_hidden()


def test_a_download_waits_for_a_change_of_model_that_waits_for_an_edit(browser, both):
    with opened(browser, both) as page:
        parse(page, GERMAN)
        use_two = button(page.locator("#foreign"), "Use two")
        expect(use_two).to_be_visible()
        word(page, 2).click()
        page.get_by_label("Lemma").fill("Lehrkraft")
        held = []
        page.route("**/edit*", lambda route: held.append(route), times=1)
        button(page, "Apply").click()
        use_two.click()
        with page.expect_download() as download:
            page.get_by_role("button", name="all as CoNLL-U").first.click()
            held.pop().continue_()
        (sentence,) = sentences_of(download.value.path().read_text("utf-8"))
        assert (sentence.language, sentence.words[1].lemma) == ("de", "Lehrkraft")


def test_each_sentence_has_its_language_and_that_language_s_labels(browser, both, bilingual):
    with opened(browser, both) as page:
        page.locator("#model").select_option("two")
        parse(page, f"{ENGLISH}\n\n{GERMAN}")
        chosen = page.locator(".language option:checked")
        expect(chosen).to_have_text(["English (detected)", "German (detected)"])
        for number, treebank in [(1, "en_toy"), (2, "de_toy")]:
            word(card(page, number), 1).click()
            relations = bilingual.of_treebank(treebank).spec.tree.relations
            assert offered(page, "deprel") == sorted(relations)

        card(page, 1).get_by_label("Language of this sentence").select_option("de")
        idle(page)
        page.locator("#language").select_option("en")
        sentences = sentences_of(downloaded(page, "all as CoNLL-U")[1])
        assert [sentence.language for sentence in sentences] == ["de", "en"]
        expect(chosen).to_have_text(["German", "English"])
        expect(card(page, 2).locator(".foreign")).to_contain_text("seems to be in German")
