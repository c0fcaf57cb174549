"""The web page's main path in Debian's Firefox, which Playwright cannot drive."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from support import sentences_of
from support.page import DROP_FILES, program_path

PATIENCE = 120


@pytest.fixture
def firefox(client, tmp_path):
    """It is at the page, looks up no host, and downloads into ``tmp_path``."""
    preferences = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
    }
    browser = Marionette(
        bin=program_path("firefox-esr"),
        port=0,
        headless=True,
        prefs=preferences,
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        browser.start_session()
        browser.timeout.implicit = PATIENCE
        browser.navigate(str(client.base_url))
        yield browser
    finally:
        browser.quit(in_app=False)
        browser.cleanup()


def test_dropping_correcting_reloading_and_downloading(firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_until(condition):
        Wait(firefox, PATIENCE).until(lambda _: condition())

    find("#model option")
    files = [["notes.txt", "I saw the man with the telescope."]]
    firefox.execute_script(f"({DROP_FILES})(arguments[0])", [files], sandbox=None)
    find(".word[data-id='7']").click()
    find(".word[data-id='1']").click()
    find(".outcome:not([hidden])")

    firefox.refresh()
    find("td.corrected")
    find("#downloads [value=conllu]").click()
    saved = tmp_path / "notes.en.corrected.conllu"
    wait_until(lambda: saved.exists() and saved.read_text("utf-8").endswith("\n\n"))
    assert sentences_of(saved.read_text("utf-8"))[0].words[6].head == 1

    find("#undo").click()
    wait_until(lambda: "changed by you" not in find("#about").text)
