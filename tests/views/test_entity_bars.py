"""Entities in the terminal and in SVG."""

from xml.etree import ElementTree

from twinarc.views import svg
from twinarc.views.figures import figure
from twinarc.views.terminal import figures_text

from support import rows, run_twinarc, sentences_of

SVG = "{http://www.w3.org/2000/svg}"


def marked(*tags, forms="Bank of Peru hired Ann"):
    heads, lines = (4, 3, 1, 0, 4), []
    for id, (form, head, tag) in enumerate(zip(forms.split(), heads, tags, strict=True), 1):
        lines.append(f"{id} {form} _ _ _ _ {head} dep _ {f'NER={tag}' if tag else '_'}")
    return rows(*lines)


GOLD = marked("B-ORG", "I-ORG", "I-ORG", "", "B-PER")
OTHER = marked("", "", "B-LOC", "", "B-PER")
BARE = marked(*[""] * 5)


def brackets(conllu, against=""):
    text = "".join(figures_text([figure(sentences_of(conllu), sentences_of(against))]))
    return [" ".join(line[31:].split()) for line in text.splitlines()[1:6]]


def bars(conllu):
    """Each bar's label, with the words that stand over it."""
    root = ElementTree.fromstring(svg(sentences_of(conllu)[0]))
    texts = list(root.iter(f"{SVG}text"))
    found = {}
    for bar in (each for each in root.iter(f"{SVG}rect") if each.get("rx")):
        x, y, width, height = (float(bar.get(name)) for name in ("x", "y", "width", "height"))
        over = [text for text in texts if x < float(text.get("x")) < x + width]
        (label,) = (text.text for text in over if y < float(text.get("y")) < y + height)
        found[label] = {text.text for text in over if text.get("data-word")}
    return found


def test_the_terminal_brackets_an_entity_s_rows():
    assert brackets(GOLD) == ["┐ ORG", "│", "┘", "", "] PER"]


def test_a_bar_lies_under_its_words_in_either_direction():
    assert bars(GOLD) == {"ORG": {"Bank", "of", "Peru"}, "PER": {"Ann"}}
    hebrew = marked("B-<b>", "I-<b>", "", "", "", forms="בנק ישראל שכר את דן")
    assert bars(hebrew) == {"<b>": {"בנק", "ישראל"}}


def test_entities_that_differ_are_marked():
    assert brackets(OTHER, GOLD) == ["┐ - ORG", "│", "┘ ] + LOC", "", "] PER"]


def test_files_differ_in_entities_only_if_both_mark_some(tmp_path):
    def differing(first, second):
        (tmp_path / "a.conllu").write_text(first)
        (tmp_path / "b.conllu").write_text(second)
        result = run_twinarc("show", "a.conllu", "b.conllu", "--output=html", cwd=tmp_path)
        return result.stderr.decode().strip(), b"entities (" in result.stdout

    assert differing(BARE * 3, GOLD * 3) == ("Sentences that differ: 0 of 3.", False)
    assert differing(GOLD * 3, GOLD + BARE + OTHER) == ("Sentences that differ: 2 of 3.", True)
