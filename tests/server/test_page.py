"""The web page, in the Chromium that is on PATH."""

import json
import os
import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from support import rows, sentences_of, toy

AMBIGUOUS = "I saw the man with the telescope."
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def opened(browser, client):
    """Fails on a script error, a breach of the page's policy, or a request to anywhere else."""
    faults, requested = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(str(client.base_url))
        expect(page.get_by_label("Model")).not_to_have_value("")
        yield page
    assert faults == []
    assert all(url.removeprefix("blob:").startswith(str(client.base_url)) for url in requested)


@pytest.fixture
def page(browser, client):
    with opened(browser, client) as page:
        yield page


def parse(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Parse").click()
    expect(page.locator(".drawing svg").first).to_be_visible()


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value.path().read_text("utf-8")


def column(page, name):
    number = page.locator("th").all_text_contents().index(name) + 1
    return page.locator(f"td:nth-child({number})").all_text_contents()


def test_alternatives_the_table_and_downloads(page, english):
    expected = english(AMBIGUOUS, confidence=True, k_best=5).sentences[0].alternatives()
    page.get_by_label("Model").select_option("second-copy")
    with page.expect_request("**/parse") as request:
        parse(page, AMBIGUOUS)
    assert request.value.post_data_json["model"] == "second-copy"
    assert column(page, "HEAD") == [str(word.head) for word in expected[0].words]
    assert downloaded(page, "all as CoNLL-U") == english(AMBIGUOUS, confidence=True).to_conllu()
    assert json.loads(downloaded(page, "all as JSON"))["sentences"][0]["text"] == AMBIGUOUS

    best = downloaded(page, "drawing as SVG")
    page.get_by_role("button", name="Next tree").click()
    expect(page.locator(".rank")).to_contain_text("Tree 2 of 5")
    assert column(page, "HEAD") == [str(word.head) for word in expected[1].words]
    assert sentences_of(downloaded(page, "sentence as CoNLL-U"))[0].words == expected[1].words
    second = downloaded(page, "drawing as SVG")
    assert second != best
    assert "telescope" in ElementTree.fromstring(second).itertext()


def test_a_doubtful_arc_is_marked_and_a_sure_one_is_not(page):
    parse(page, "She left.\n\nBuffalo buffalo buffalo that that buffalo of.")
    expect(page.locator(".drawing").last).to_contain_text("?")
    expect(page.locator(".drawing").first).to_contain_text("nsubj")
    expect(page.locator(".drawing").first).not_to_contain_text("?")


def test_markup_in_a_word_stays_text(page):
    words = ["<img src=x onerror=alert(1)>", "</text></svg><script>alert(1)</script>", "&amp;"]
    page.get_by_label("Input").select_option("conllu")
    parse(page, "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1)))
    assert column(page, "FORM") == words
    expect(page.locator("h2 .text")).to_have_text(" ".join(words))
    expect(page.locator(".drawing text").filter(has_text="<img")).not_to_have_count(0)
    assert page.locator("body img, body script").count() == 0

    page.get_by_role("textbox").fill(words[0] + "\t_" * 9)
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#error")).to_contain_text(f"line 1: ID '{words[0]}'")
    assert page.locator("body img").count() == 0


def test_by_keyboard_alone_at_a_phones_width(page):
    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    page.set_viewport_size({"width": 320, "height": 640})
    expect(page.get_by_role("textbox")).to_be_focused()
    page.keyboard.insert_text(f"{AMBIGUOUS[:-1]} at https://example.org/{'a' * 60}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".drawing svg")).to_be_visible()
    tab_to(".next")
    for _ in range(6):
        page.keyboard.press("Enter")
    expect(page.locator(".rank")).to_contain_text("Tree 5 of 5")
    expect(page.locator(".next")).to_be_focused()
    tab_to(".drawing")
    tab_to("summary")
    page.keyboard.press("Enter")
    expect(page.get_by_role("table")).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 320


def test_a_dropped_file_is_shown_ten_sentences_at_a_time(page):
    dropped = page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "Many.CONLLU"));
            return transfer;
        }""",
        "\ufeff" + rows("1 Dogs", "2 bark") * 12,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#status")).to_have_text("12 sentences")
    expect(page.locator(".drawing svg")).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".drawing svg")).to_have_count(12)
    expect(page.locator("#more")).to_be_hidden()


def test_a_file_that_is_not_utf8_is_refused(page):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a file").click()
    chooser.value.set_files({"name": "old.txt", "mimeType": "text/plain", "buffer": b"caf\xe9"})
    expect(page.locator("#error")).to_contain_text("old.txt is not UTF-8")


def test_graphs_can_be_chosen(browser, graph_client):
    with opened(browser, graph_client) as page:
        page.get_by_label("Input").select_option("conllu")
        parse(page, toy.treebank(1, seed=3))
        tree = page.locator(".drawing").inner_html()
        for name in ("dm", "ucca"):
            page.locator(".view").select_option(name)
            expect(page.locator(".steps")).to_be_hidden()
            assert page.locator(".drawing").inner_html() != tree
