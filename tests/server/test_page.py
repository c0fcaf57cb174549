"""The web page, in the Chromium that is on PATH. Every wait is for a state, never for a time."""

import json
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import twinarc

from support import assert_valid_ud, cells, rows, sentences_of, twinarc_output
from support.page import (
    PATIENCE,
    PHONE,
    button,
    card,
    column,
    downloaded,
    drop,
    idle,
    opened,
    parse,
    reload,
    word,
    words_downloaded,
)

AMBIGUOUS = "I saw the man with the telescope."
FINE = ("1 Dogs dog NOUN _ _ 2 nsubj", "2 walked walk VERB _ _ 0 root", "3 . . PUNCT _ _ 2 punct")
ODD = ("1 Cats cat NOUN _ _ 2 obj", "2 played play VERB _ _ 0 root", "3 . . PUNCT _ _ 2 punct")
BANK = rows("# sent_id = fine", *FINE, "", "# sent_id = odd", "# note = check", *ODD)


def test_every_download_holds_the_tree_on_screen(page, english):
    best = english(AMBIGUOUS, confidence=True)
    second = english(AMBIGUOUS, confidence=True, k_best=2).sentences[0].alternatives()[1]
    parse(page, AMBIGUOUS)
    expect(page.locator("#languages")).to_contain_text("English")
    assert downloaded(page, "all as CoNLL-U") == ("parsed.en.conllu", best.to_conllu())

    button(page, "Next tree").click()
    expect(page.locator(".rank")).to_contain_text("Tree 2 of 5")
    pairs = zip(best.words, second.words, strict=True)
    moved = next(new.form for old, new in pairs if old.head != new.head)
    expect(page.locator(".difference")).to_contain_text(moved)
    assert column(page, "HEAD") == [str(word.head) for word in second.words]
    name, text = downloaded(page, "sentence as CoNLL-U")
    assert name == "parsed.en.sentence-1.tree-2.conllu"
    assert [w.deps for w in sentences_of(text)[0]] == [word.deps for word in second]
    assert downloaded(page, "all as CoNLL-U")[1] == text
    (described,) = json.loads(downloaded(page, "all as JSON")[1])["sentences"]
    assert [word["head"] for word in described["words"]] == [word.head for word in second.words]
    assert "SetByHand=HEAD,DEPREL" in text
    drawing = ElementTree.fromstring(downloaded(page, "drawing as SVG")[1])
    assert "+ only in tree 2" in drawing.itertext()

    button(page, "Adopt this tree").click()
    expect(page.locator(".rank")).to_contain_text("Tree 1 of")
    assert column(page, "HEAD") == [str(word.head) for word in second.words]
    expect(page.locator(".drawing")).to_contain_text("✓ corrected")


def test_corrections_are_kept_through_a_reload_and_can_be_undone(page, english):
    parse(page, AMBIGUOUS)
    word(page, 7).click()
    word(page, 1).click()
    expect(page.locator(".outcome")).to_contain_text(re.compile("telescope.* of .*I"))
    idle(page)
    word(page, 1).click()
    word(page, 7).click()
    expect(page.locator(".problem")).to_contain_text("a cycle (I → telescope → I)")
    page.get_by_label("Lemma").fill("me")
    page.get_by_label("UPOS").fill("PRONOUN")
    button(page, "Apply").click()
    expect(page.locator(".outcome")).to_contain_text("UPOS PRONOUN, not PRON")
    expect(page.locator(".warnings")).to_contain_text("Is it PRON?")

    page.reload()
    expect(page.locator("td.corrected")).to_have_count(3)
    expect(page.locator("#text")).to_have_value(AMBIGUOUS)
    name, text = downloaded(page, "all as CoNLL-U")
    first, *_, telescope, _ = sentences_of(text)[0].words
    assert name == "parsed.en.corrected.conllu"
    assert (first.lemma, first.upos, telescope.head) == ("me", "PRONOUN", 1)

    page.locator("#undo").click()
    expect(page.locator("td.corrected")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(page.locator("td.corrected")).to_have_count(0)
    assert downloaded(page, "all as CoNLL-U")[1] == english(AMBIGUOUS, confidence=True).to_conllu()


def test_another_model_gives_its_own_result_and_keeps_corrections(page):
    parse(page, AMBIGUOUS)
    page.locator("#model").select_option("second-copy")
    expected = twinarc.load("en-fast", threads=1)(AMBIGUOUS, confidence=True).to_conllu()
    assert downloaded(page, "all as CoNLL-U") == ("parsed.second-copy.conllu", expected)
    assert json.loads(downloaded(page, "all as JSON")[1])["model"] == "second-copy"

    word(page, 7).click()
    word(page, 1).click()
    expect(page.locator(".outcome")).to_be_visible()
    page.locator("#model").select_option("en")
    name, text = downloaded(page, "all as CoNLL-U")
    assert (name, sentences_of(text)[0].words[6].head) == ("parsed.en.corrected.conllu", 1)

    page.locator("#undo").click()
    expect(page.locator("#model")).to_have_value("second-copy")
    expect(page.locator("#said")).to_contain_text("Undid the change of model to en.")
    expect(page.locator("td.corrected")).to_have_count(1)


def test_a_treebank_is_shown_as_it_is(page):
    drop(page, ("bank.conll", BANK))
    fine, odd = page.locator("article").first, page.locator("article").last
    expect(fine).to_contain_text("The model agrees")
    expect(odd).to_contain_text("The model disagrees on 1 word")
    expect(odd).to_contain_text("# note = check")
    assert downloaded(page, "all as CoNLL-U") == ("bank.conllu", BANK)

    page.get_by_label("Order").select_option("doubt")
    expect(page.locator("h2 .text")).to_have_text(["Cats played .", "Dogs walked ."])
    page.get_by_label("Find").fill("ODD")
    expect(page.locator("h2 .text")).to_have_text(["Cats played ."])
    button(page, "Table").click()
    button(page, "model: nsubj").click()
    mended = BANK.replace("obj", "nsubj")
    assert downloaded(page, "all as clean") == ("bank.corrected.clean.conllu", mended)

    button(page, "Parse all again").click()
    name, text = downloaded(page, "all as CoNLL-U")
    assert name == "bank.en.corrected.conllu"
    assert [(s.id, s.words[0].xpos) for s in sentences_of(text)] == [
        ("fine", "NNS"),
        ("odd", "NNS"),
    ]
    parse(page, "Prose follows.")
    expect(page.locator("h2 .text")).to_have_text(["Prose follows."])


def test_markup_in_a_word_stays_text(page):
    words = ["<img src=x onerror=alert(1)>", "</text></svg><script>alert(1)</script>", "&amp;"]
    page.locator("#input").select_option("conllu")
    parse(page, "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1)))
    word(page, 1).click()
    assert column(page, "FORM") == words
    expect(page.locator("h2 .text")).to_have_text(" ".join(words))
    expect(page.locator(".drawing text").filter(has_text="<img")).not_to_have_count(0)
    assert page.locator("body img, body script").count() == 0

    page.locator("#text").fill(words[0] + "\t_" * 9)
    button(page, "Parse").click()
    expect(page.locator("#error")).to_contain_text(f"Line 1: ID '{words[0]}'")
    assert page.locator("body img").count() == 0


def test_correcting_by_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    expect(page.locator("#text")).to_be_focused()
    page.keyboard.insert_text(AMBIGUOUS)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".drawing svg")).to_be_visible()
    tab_to(".next")
    for _ in range(6):
        page.keyboard.press("Enter")
    expect(page.locator(".rank")).to_contain_text("Tree 5 of 5")
    expect(page.locator(".next")).to_be_focused()
    tab_to(".word")
    for key in ("End", "ArrowLeft", "Enter", "Home", "Space"):
        page.keyboard.press(key)
    expect(page.locator(".outcome")).to_be_visible()
    assert column(page, "HEAD")[6] == "1"
    expect(word(page, 1)).to_be_focused()

    idle(page)
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    tab_to(".boundaries summary")
    page.keyboard.press("Enter")
    tab_to(".split-sentence")
    page.keyboard.press("Enter")
    expect(page.locator("h2 .text")).to_have_text(["I saw", "the man with the telescope."])
    expect(page.locator(".word:focus")).to_have_count(1)
    tab_to(".checked")
    page.keyboard.press("Space")
    expect(page.locator("#about")).to_contain_text("1 checked")
    page.keyboard.press("Control+z")
    expect(page.locator("#said")).to_contain_text("Undid checking sentence 2.")
    page.keyboard.press("Control+Shift+z")
    expect(page.locator("#about")).to_contain_text("1 checked")


def test_on_a_phone(browser, client):
    with opened(browser, client, **PHONE) as page:
        parse(page, f"We {'really ' * 12}saw the man with the telescope at https://{'a' * 60}.org")
        expect(word(page, 1)).to_be_in_viewport()
        button(page, "Next tree").tap()
        changed = page.locator("tr:has(.changed) td").first.text_content()
        expect(word(page, changed)).to_be_in_viewport()
        page.get_by_label("Size").select_option("fit")
        assert page.locator(".drawing svg").bounding_box()["width"] <= 320
        page.get_by_label("Size").select_option("1")
        word(page, 2).tap()
        word(page, 1).tap()
        expect(page.locator(".outcome")).to_be_visible()
        assert column(page, "HEAD")[1] == "1"
        assert page.locator("th").all_text_contents()[:4] == ["ID", "FORM", "HEAD", "DEPREL"]
        button(page, "Table").tap()
        idle(page)
        page.locator(".word").last.tap()
        page.locator(".boundaries summary").tap()
        page.locator("#saved summary").tap()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 320
        button(page, "Split the word").tap()
        expect(page.locator(".outcome")).to_contain_text("is a new word")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 320


def test_a_bad_file_gets_a_message_in_view_and_loses_nothing(page):
    page.locator("#text").fill("typed")
    drop(page, ("Many.CONLLU", "\ufeff" + rows("1 Dogs", "2 bark") * 12))
    expect(page.locator("#status")).to_have_text("12 sentences")
    expect(page.locator(".drawing svg")).to_have_count(10)
    button(page, "Show more").click()
    expect(page.locator(".drawing svg")).to_have_count(12)
    expect(page.locator("#more")).to_be_hidden()
    page.locator("article").last.scroll_into_view_if_needed()
    for files, message in [
        ([("a.txt", "")], "a.txt: this file is empty"),
        ([("a.conllu.gz", "x")], "Unpack it"),
        ([("a.pdf", "%PDF-")], "save it as a .txt file"),
        ([("a.txt", "Go"), ("b.txt", "Go")], "one at a time"),
        ([("a.conllu", "1\tGo\n")], "a.conllu: line 1: 2 columns"),
    ]:
        drop(page, *files)
        expect(page.locator("#error")).to_contain_text(message)
        expect(page.locator("#error")).to_be_in_viewport()
    with page.expect_file_chooser() as chooser:
        button(page, "Open a file").click()
    chooser.value.set_files({"name": "old.txt", "mimeType": "text/plain", "buffer": b"caf\xe9"})
    expect(page.locator("#error")).to_contain_text("old.txt: it is not UTF-8")
    page.locator("#text").focus()
    page.keyboard.insert_text("The dog ran home.\n" * 260_000)
    expect(page.locator("#error")).to_contain_text("over the limit of 4 MiB")
    expect(page.locator("#text")).to_have_value("typed")
    expect(page.locator("#status")).to_have_text("12 sentences")


def test_a_dropped_folder_is_named_as_one(page, tmp_path):
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 9, "data": data})
    expect(page.locator("#error")).to_contain_text("Open one of the files in it")


def test_a_long_paste_is_opened_and_stays_out_of_the_text_area(page):
    page.locator("#text").fill("typed")
    page.keyboard.insert_text("Go home." + "\n" * 100_000)
    expect(page.locator("h2 .text")).to_have_text("Go home.")
    expect(page.locator("#about")).to_contain_text("from pasted.txt")
    expect(page.locator("#text")).to_have_value("typed")


def test_a_second_input_cancels_the_first(page):
    page.route("**/page/open?name=long*", lambda route: None)
    drop(page, ("long.txt", "Held up."))
    expect(page.locator("#job")).to_contain_text("Reading long.txt")
    with page.expect_event("requestfailed") as cancelled:
        parse(page, "Go.")
    assert "long.txt" in cancelled.value.url
    expect(page.locator("#alert")).to_be_hidden()


def test_mending_boundaries_keeps_corrections_and_the_text(page, tmp_path):
    text = "The patient lacks vitamin D. Supplements were started."
    page.locator("#input").select_option("lines")
    parse(page, text)
    first = card(page, 1)

    def mend(form, action, **fields):
        word(first, column(first, "FORM").index(form) + 1).click()
        if first.locator(".boundaries").get_attribute("open") is None:
            first.locator(".boundaries summary").click()
        for name, value in fields.items():
            first.locator(f"[name={name}]").fill(value)
        button(first, action).click()
        idle(page)

    mend("started", "Apply", lemma="begin")
    if "D" in column(first, "FORM"):
        mend("D", "Join to the next word")
    mend("D.", "Split the word")
    mend("Supplements", "Start a sentence here")
    halves = ["The patient lacks vitamin D.", "Supplements were started."]
    expect(page.locator("h2 .text")).to_have_text(halves)
    _, conllu = downloaded(page, "all as CoNLL-U")
    one, two = sentences_of(conllu)
    assert [(s.id, s.text, s.root.lemma) for s in (one, two)] == [
        ("1", halves[0], "lack"),
        ("1b", halves[1], "begin"),
    ]
    assert [(word.form, word.upos) for word in one.words[-2:]] == [("D", "NOUN"), (".", "PUNCT")]
    assert_valid_ud(conllu, tmp_path)
    described = json.loads(downloaded(page, "all as JSON")[1])["sentences"]
    tokens = [token for sentence in described for token in sentence["tokens"]]
    assert [text[slice(*token["span"])] for token in tokens] == [t["form"] for t in tokens]

    mend("patient", "Apply", token="patient's", words="patient 's")
    mend("lacks", "Apply", token="lacking")
    button(first, "Join to the next sentence").click()
    joined = "The patient's lacking vitamin D. Supplements were started."
    expect(page.locator("h2 .text")).to_have_text([joined])
    assert [word.lemma for word in words_downloaded(page)[0][2::7]] == ["be", "begin"]
    page.locator("#undo").click()
    expect(page.locator("#said")).to_contain_text("Undid joining the next sentence to sentence 1.")
    expect(page.locator("article")).to_have_count(2)


def test_all_that_follows_a_correction_is_marked(page):
    parse(page, "Yesterday the old man gave her a book about birds in the park.")
    before = words_downloaded(page)[0]
    word(page, 8).click()
    page.get_by_label("UPOS").fill("VERB")
    button(page, "Make it the root").click()
    after = words_downloaded(page)[0]
    names = ("head", "deprel", "upos", "lemma", "xpos", "feats")
    changed = [
        (new, name, getattr(old, name))
        for old, new in zip(before, after, strict=True)
        for name in names
        if getattr(old, name) != getattr(new, name)
    ]
    marks = page.locator("td.changed").evaluate_all("all => all.map(cell => cell.dataset.was)")
    assert marks == ["_" if was is None else str(was) for *_, was in changed]
    assert len(marks) > 5
    for new, *_ in changed:
        expect(page.locator(".outcome")).to_contain_text(new.form)
    expect(page.locator(".drawing")).to_contain_text("-NOUN +VERB")
    moved = {new.id for new, name, _ in changed if name in ("head", "deprel")}
    expect(page.locator(".drawing text", has_text=re.compile(r"^\+ (?!only)"))).to_have_count(
        len(moved)
    )
    button(page, "Hide what changed").click()
    expect(page.locator("td.changed")).to_have_count(0)
    expect(page.locator(".drawing")).not_to_contain_text("+VERB")


def test_checking_filtering_and_finding(page):
    page.locator("#input").select_option("lines")
    reload(page)
    expect(page.locator("#input")).to_have_value("lines")
    parse(page, "We saw it\nDogs bark loudly\nShe left")
    page.locator("#filter").select_option("unchecked")
    card(page, 2).get_by_label("Checked").check()
    checked = words_downloaded(page)[1]
    expect(page.locator("article")).to_have_count(3)
    page.locator("#model").select_option("second-copy")
    expect(page.locator("h2 .number")).to_have_text(["1", "3"])
    assert cells(words_downloaded(page)[1]) == cells(checked)
    reload(page)
    expect(page.locator("h2 .number")).to_have_text(["1", "3"])
    page.locator("#filter").select_option("all")
    for query, found in [("lemma:see", ["1"]), ("ADV", ["2"]), ("rel:nsubj tag:PRON", ["1", "3"])]:
        page.get_by_label("Find").fill(query)
        expect(page.locator("h2 .number")).to_have_text(found)


def test_right_to_left_text(page):
    text = "Google הודיעה על מוצר חדש"
    page.locator("#input").select_option("tokens")
    parse(page, text)
    for selector in ("#text", "h2 .text"):
        expect(page.locator(selector)).to_have_css("direction", "rtl")
    assert word(page, 1).bounding_box()["x"] > word(page, 2).bounding_box()["x"]
    word(page, 5).focus()
    for key in ("Home", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".chosen")).to_have_text("הודיעה")
    expect(page.get_by_label("Lemma")).to_have_css("direction", "rtl")
    expect(page.locator("td button").nth(1)).to_have_css("direction", "rtl")


def test_a_failed_request_can_be_retried(page):
    page.route("**/models", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#error")).to_contain_text("list of models did not load")
    button(page, "Retry").click()
    expect(page.locator("#model")).to_have_value("en")

    page.route("**/page/sentence", lambda route: route.fulfill(status=502), times=1)
    button(page, "Parse").click()
    expect(page.locator(".problem")).to_contain_text("502")
    expect(page.locator("h2 .text")).to_have_text(AMBIGUOUS)
    button(page, "Retry").click()
    expect(page.locator(".drawing svg")).to_be_visible()


def test_the_choice_of_graph_holds_for_all_sentences(page):
    page.locator("#model").select_option("graphs")
    parse(page, "Lima's cats pulled the dog.\n\nThe farmer pulled the cats.")
    drawings = page.locator(".drawing")
    expect(drawings.filter(has_text="nsubj")).to_have_count(2)
    page.locator("#view").select_option("dm")
    expect(drawings.filter(has_text="ARG1")).to_have_count(2)
    page.locator("#view").select_option("ucca")
    expect(drawings.filter(has=page.locator("circle"))).to_have_count(2)
    graphs = map(json.loads, downloaded(page, "all as MRP")[1].splitlines())
    assert [graph["framework"] for graph in graphs] == ["dm", "ucca"] * 2


def test_a_model_with_only_graphs_has_no_opinion_of_trees(browser, serving, graphs_only_model):
    with serving("-m", graphs_only_model) as (_, client), opened(browser, client) as page:
        parse(page, "The farmer pulled the cats.")
        assert page.locator("#view option").all_text_contents() == ["DM graph", "UCCA graph"]
        expect(page.locator(".drawing")).to_contain_text("ARG1")
        expect(page.locator("#order")).to_be_hidden()

        drop(page, ("bank.conllu", BANK))
        expect(page.locator("#about")).to_contain_text("as in the file, with graphs by graphs-only")
        page.locator("#view").select_option("ud")
        expect(page.locator(".drawing")).to_contain_text(["nsubj", "obj"])
        expect(page.locator(".difference")).to_have_text(["", ""])
        expect(page.get_by_role("button", name=re.compile("again|analysis"))).to_have_count(0)
        assert downloaded(page, "all as CoNLL-U") == ("bank.conllu", BANK)


def test_the_page_of_differences_has_an_index_and_a_filter(browser, tmp_path):
    gold, other, out = (tmp_path / name for name in ("a.conllu", "b.conllu", "c.html"))
    gold.write_text(BANK.replace("= odd", "= " + "long-id" * 20))
    other.write_text(BANK.replace("nsubj", "iobj").replace("\tobj", "\tobl"))
    twinarc_output("show", gold, other, "-o", out)
    with browser.new_page() as page:
        page.set_content(out.read_text("utf-8"), timeout=PATIENCE)
        expect(page.get_by_role("link")).to_have_count(2)
        page.get_by_label("differ in").select_option(label="obl (1)", timeout=PATIENCE)
        expect(page.locator("figure:visible")).to_contain_text(["Cats played ."])
        expect(page.get_by_role("link")).to_have_text([re.compile("#2 .* Cats played")])
        expect(page.locator(page.get_by_role("link").get_attribute("href"))).to_be_visible()
