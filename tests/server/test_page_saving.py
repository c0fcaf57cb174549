"""The web page never loses a correction: not to a tab, a button, a full store or a restart."""

import json
import random

import pytest
from playwright.sync_api import expect

from twinarc.evaluation.validation import sentence_problems

from support import ROOT, cells, rows, sentences_of
from support.page import (
    attach,
    button,
    card,
    downloaded,
    drop,
    idle,
    load,
    opened,
    parse,
    reload,
    word,
    words_downloaded,
)

T = (
    "I saw the man with the telescope. She ate the pizza with a fork. "
    "They watched the bird in the garden."
)
RELEASED = json.loads((ROOT / "tests/promises/page-1.json").read_bytes())
STORE_AS_RELEASED = """async ({ version, work, localStorage: items }) => {
    const request = indexedDB.open("twinarc", version);
    request.onupgradeneeded = () => {
        const store = request.result.createObjectStore("work");
        for (const [key, record] of Object.entries(work)) {
            if (record) {
                const { type, text } = record.source.bytes;
                const bytes = new TextEncoder().encode(text);
                record.source.bytes = type === "ArrayBuffer" ? bytes.buffer : bytes;
            }
            store.put(record, key);
        }
    };
    await new Promise((resolve) => { request.onsuccess = resolve; });
    request.result.close();
    Object.assign(localStorage, items);
}"""
TABLES = """tables => tables.map(table => {
    const names = [...table.tHead.rows[0].cells].map(cell => cell.textContent.toLowerCase());
    return [...table.tBodies[0].rows].map(row =>
        Object.fromEntries([...row.cells].map((cell, n) => [names[n], cell.textContent])));
})"""


@pytest.fixture
def new_tab(page, client):
    return lambda: load(page.context.new_page(), client)


def last_heads(page):
    """The head of each sentence's last noun."""
    return [words[6].head for words in words_downloaded(page)]


def saved(page):
    page.locator("#saved").evaluate("list => { list.open = true; }")
    return page.locator("#works li")


def test_two_tabs_keep_each_other_s_corrections(page, new_tab):
    parse(page, T)
    second = new_tab()
    attach(card(page, 1), 7, 1)
    attach(card(second, 2), 7, 1)
    for tab in (page, second):
        expect(tab.locator("td.corrected")).to_have_count(2)
    page.close()
    second.close()
    assert last_heads(new_tab())[:2] == [1, 1]


def test_work_outlasts_that_of_ten_other_tabs(page, new_tab):
    parse(page, T)
    attach(card(page, 1), 7, 1)
    for number in range(10):
        with new_tab() as other:
            parse(other, f"Take {number}.")
    reload(page)
    assert last_heads(page)[0] == 1
    expect(saved(page)).to_have_count(11)
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#tidy").click()
    expect(saved(page)).to_have_count(1)


def test_clear_in_another_tab_removes_nothing(page, new_tab):
    parse(page, T)
    second = new_tab()
    attach(card(page, 1), 7, 1)
    button(second, "Clear").click()
    reload(second)
    expect(second.locator("article")).to_have_count(0)
    expect(second.locator("#works li")).to_be_visible()
    page.close()
    assert last_heads(new_tab())[0] == 1


def test_a_chosen_tree_outlasts_a_change_of_model_and_clear(page):
    parse(page, T)
    first = last_heads(page)[2]
    button(card(page, 3), "Next tree").click()
    expect(page.locator("#about")).to_contain_text("1 changed by you")
    chosen = last_heads(page)[2]
    assert chosen != first
    page.locator("#model").select_option("second-copy")
    assert last_heads(page)[2] == chosen
    button(page, "Clear").click()
    button(page.locator("#said"), "Undo").click()
    assert last_heads(page)[2] == chosen

    word(card(page, 3), 7).click()
    button(card(page, 3), "Release its cells").click()
    idle(page)
    button(page, "Clear").click()
    saved(page).locator(".name").click()
    page.locator("#undo").click()
    expect(page.locator("#said")).to_contain_text("Undid releasing")
    assert last_heads(page)[2] == chosen


def test_the_model_s_analysis_keeps_a_chosen_tree_and_can_be_undone(page, english):
    bank = english(T).to_conllu().replace("\ttelescope\tNOUN", "\tmine\tNOUN")
    drop(page, ("bank.conllu", bank))
    button(card(page, 1), "Next tree").click()
    chosen = words_downloaded(page)[0]
    button(card(page, 1), "Use the model's analysis").click()
    after = words_downloaded(page)[0]
    assert ([w.head for w in after], after[6].lemma) == ([w.head for w in chosen], "telescope")
    reload(page)
    page.locator("#undo").click()
    assert cells(words_downloaded(page)[0]) == cells(chosen)


def test_corrections_outlast_a_download_and_parsing_all_again(page):
    parse(page, T)
    word(card(page, 1), 7).click()
    card(page, 1).get_by_label("Features").fill("_")
    word(card(page, 1), 1).click()
    name, text = downloaded(page, "all as CoNLL-U")
    assert sentences_of(text)[0].words[6].misc == "SetByHand=FEATS,HEAD|SpaceAfter=No"
    clean = downloaded(page, "all as clean")[1]
    assert "SetByHand" not in clean
    assert "onfidence" not in clean
    drop(page, (name, text))
    button(page, "Parse all again").click()
    assert downloaded(page, "all as CoNLL-U") == (name, text)
    expect(page.locator("#about")).to_contain_text("parsed by en, 1 changed by you")


def test_what_is_typed_is_applied_with_the_head_that_is_clicked(page):
    parse(page, T)
    first = card(page, 1)
    word(first, 7).click()
    first.get_by_label("Lemma").fill("spyglass")
    first.get_by_label("Relation").fill("appos")
    word(first, 1).click()
    telescope = words_downloaded(page)[0][6]
    assert (telescope.lemma, telescope.deprel, telescope.head) == ("spyglass", "appos", 1)


def test_the_list_says_what_is_downloaded_and_asks_before_deleting_the_rest(page, new_tab):
    drop(page, ("notes.txt", T))
    expect(saved(page)).to_contain_text("notes.txt")
    downloaded(page, "all as CoNLL-U")
    expect(saved(page)).to_contain_text("3 sentences · downloaded")
    attach(card(page, 1), 7, 1)
    expect(saved(page)).to_contain_text("1 changed · not downloaded")

    second, asked = new_tab(), []
    second.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    button(saved(second), "Delete notes.txt").click()
    assert "has not been downloaded" in asked[0]
    second.once("dialog", lambda dialog: dialog.accept())
    button(saved(second), "Delete notes.txt").click()
    expect(second.locator("#saved")).to_be_hidden()
    expect(page.locator("#risk")).to_contain_text("deleted in another tab")
    button(page, "Save again").click()
    expect(saved(second)).to_contain_text("1 changed")


def test_a_full_store_is_reported_and_loses_nothing(browser, client):
    with opened(browser, client) as page:
        # Chromium asks for the quota when a database is first written, so it is set before that.
        session = page.context.new_cdp_session(page)
        origin = str(client.base_url).rstrip("/")
        session.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1})
        session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "indexeddb"})
        parse(page, T)
        attach(card(page, 1), 7, 1)
        expect(page.locator("#risk")).to_contain_text("storage is full")
        expect(page.locator("#kept")).to_have_text("Not saved, not downloaded")
        parse(page, "Go.")
        saved(page).filter(has_text="telescope").locator(".name").click()
        assert last_heads(page)[0] == 1

        session.send("Storage.overrideQuotaForOrigin", {"origin": origin})
        button(page, "Save again").click()
        expect(page.locator("#unsaved")).to_be_hidden()
        reload(page)
        assert last_heads(page)[0] == 1


def test_a_blocked_store_is_reported_and_the_page_still_works(page):
    page.add_init_script("""for (const name of ["indexedDB", "sessionStorage", "localStorage"]) {
        const get = () => { throw new DOMException("denied", "SecurityError"); };
        Object.defineProperty(window, name, { get });
    }""")
    reload(page)
    parse(page, T)
    attach(card(page, 1), 7, 1)
    expect(page.locator("#risk")).to_contain_text("does not let the page store")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    warning.value.dismiss()
    assert last_heads(page)[0] == 1


def test_a_restart_of_the_server_loses_nothing(browser, serving):
    with serving("--model=en-fast") as (server, client), opened(browser, client) as page:
        parse(page, T)
        attach(card(page, 1), 7, 1)
        server.terminate()
        server.wait()
        word(card(page, 2), 7).click()
        card(page, 2).get_by_label("Lemma").fill("spork")
        word(card(page, 2), 1).click()
        expect(card(page, 2).locator(".problem")).to_contain_text("does not answer")
        assert last_heads(page)[0] == 1
        with serving("--model=en-fast", f"--port={client.base_url.port}"):
            button(card(page, 2), "Retry").click()
            before = downloaded(page, "all as CoNLL-U")
            assert "spork" in before[1]
            assert last_heads(page)[:2] == [1, 1]
            reload(page)
            expect(page.locator("td.corrected")).to_have_count(3)
            assert downloaded(page, "all as CoNLL-U") == before


def test_the_first_release_s_work_opens_whole(page):
    def annotation(conllu):
        return [line.rsplit("\t", 1)[0] for line in conllu.split("\n")]

    page.evaluate(STORE_AS_RELEASED, RELEASED)
    reload(page)
    expect(page.locator("#unserved")).to_contain_text("by en-fast, which the server lacks")
    expect(page.locator("#text")).to_have_value(T)
    expect(page.locator("td.corrected")).to_have_count(5)
    name, text = downloaded(page, "all as CoNLL-U")
    assert annotation(text) == annotation(RELEASED["downloads"][name])
    page.locator("#model").select_option("second-copy")
    words = words_downloaded(page)
    assert (words[0][6].head, words[1][3].lemma, words[2][6].head) == (1, "pie", 4)

    reload(page)
    expect(saved(page)).to_have_count(2)
    button(saved(page), "bank.conllu").click()
    expect(page.locator("#kept")).to_have_text("Saved, downloaded")
    assert downloaded(page, "all as clean")[1] == RELEASED["downloads"]["bank.corrected.conllu"]
    page.locator("#undo").click()
    assert rows("1 Cats cat NOUN _ _ 2 obj").strip() in downloaded(page, "all as CoNLL-U")[1]


def test_the_download_is_always_what_is_on_screen(page):
    """Random clicks. test_page_work.py makes many more, without a browser."""
    chance = random.Random(3)
    parse(page, T)
    for action in chance.sample(
        ["head", "tree", "word", "sentence", "undo", "redo", "load"] * 2, 14
    ):
        own = card(page, chance.randint(1, page.locator("article").count()))
        words = own.locator(".word").all()
        if action == "load":
            reload(page)
        elif action in ("undo", "redo"):
            page.locator(f"#{action}").dispatch_event("click")
        elif action == "tree":
            own.locator(".next").dispatch_event("click")
        else:
            chance.choice(words).click()
            buttons = {"word": ".join-tokens", "sentence": ".split-sentence"}
            target = own.locator(buttons[action]) if action in buttons else chance.choice(words)
            target.dispatch_event("click")
        sentences = sentences_of(downloaded(page, "all as CoNLL-U")[1])
        idle(page)
        if own.locator(".editor").count() and own.locator(".editor").is_visible():
            button(own, "Close").click()  # the edit was refused
        expect(page.locator("h2 .text")).to_have_text([sentence.text for sentence in sentences])
        tables = page.locator("table").evaluate_all(TABLES)
        for sentence, table in zip(sentences, tables, strict=True):
            assert sentence_problems(sentence, {}) == []
            for own_word, row in zip(sentence.words, table, strict=True):
                row.pop("confidence", None)
                written = {name: getattr(own_word, name) for name in row}
                assert row == {n: "_" if v is None else str(v) for n, v in written.items()}
