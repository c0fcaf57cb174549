"""What the tests of the web page share. Every wait is for a state, never for a time."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from support import sentences_of

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)

# Called with a list of files, each a name and a text.
DROP_FILES = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def program_path(name):
    """Without the program, a test is skipped, except in CI."""
    path = shutil.which(name)
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {name} on PATH")
    return path


def load(page, client):
    page.goto(str(client.base_url))
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def reload(page):
    page.reload()
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


@contextmanager
def opened(browser, client, **options):
    """Fails on a script error, a breach of the page's policy, or a request to anywhere else."""
    faults, requested = [], []
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda failure: faults.append(failure.error.stack))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        context.on("request", lambda request: requested.append(request.url))
        try:
            yield load(context.new_page(), client)
        finally:
            assert faults == []
    assert all(url.removeprefix("blob:").startswith(str(client.base_url)) for url in requested)


def idle(page):
    """Wait until every card shows the result of all that was done to it."""
    expect(page.locator("#job")).to_be_hidden()
    expect(page.locator("article[aria-busy=true]")).to_have_count(0)


def card(page, number):
    return page.locator("article").nth(number - 1)


def attach(within, dependent, head):
    word(within, dependent).click()
    word(within, head).click()
    expect(within.locator(".outcome")).to_be_visible()
    idle(within.page if hasattr(within, "page") else within)


def words_downloaded(page):
    """Each sentence's words, in the CoNLL-U of all."""
    return [each.words for each in sentences_of(downloaded(page, "all as CoNLL-U")[1])]


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def word(within, id):
    return within.locator(f".word[data-id='{id}']")


def parse(page, text):
    page.locator("#text").fill(text)
    with page.expect_response("**/page/open?*"):
        button(page, "Parse").click()
    idle(page)
    expect(page.locator(".drawing svg").first).to_be_visible()


def drop(page, *files):
    """Each file is a name and a text."""
    page.evaluate(DROP_FILES, [list(file) for file in files])


def downloaded(page, name):
    """The file's name and text."""
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def column(within, name):
    number = within.locator("th").all_text_contents().index(name) + 1
    return within.locator(f"td:nth-child({number})").all_text_contents()
