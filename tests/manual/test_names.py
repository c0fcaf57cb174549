"""Each command, option, setting, route and Python name in the manual's prose exists."""

import inspect
import re

import pytest
import typer

import twinarc
import twinarc.views
from twinarc.cli.main import application
from twinarc.engine.request import ParseOptions
from twinarc.settings.training import Settings, flattened

from support import ROOT
from support.manual import Page, code_spans
from support.pages import PAGES

SPACY_PAGE, SPACY_OWNERS = "integrations.md", {"doc", "token", "sentence"}
FILE_EXTENSIONS = {"json", "onnx", "py", "toml", "md", "txt", "conllu"}
ENTRY_POINT_GROUP = "twinarc.models"


@pytest.fixture(scope="module")
def commands():
    group = typer.main.get_command(application())
    return {
        name: {"--help", *(option for each in command.params for option in each.opts)}
        for name, command in [*group.commands.items(), ("twinarc", group)]
    }


@pytest.fixture(scope="module")
def objects(english, sample_graphs):
    """An object for each class, under the names that the manual gives to it and to a variable."""
    doc = english("She gave me the book.", k_best=1)
    sentence, graph = doc[0], sample_graphs[0].graphs["dm"]
    query = twinarc.Query("pattern { X [] }")
    samples = [
        *(english, doc, sentence, sentence[0], sentence.tokens[0], sentence.trees[0]),
        *(sentence.noun_chunks[0], sentence.triples[0], graph, graph.nodes[0], graph.edges[0]),
        *(query, next(iter(twinarc.search(query, doc)))),
    ]
    classes = {type(sample).__name__: sample for sample in samples}
    variables = {name.lower(): sample for name, sample in classes.items()}
    return {"twinarc": twinarc, "doc": doc, **classes, **variables}


def unknown_options(page, commands):
    """An option belongs to the command before it or else to one that its page names."""
    named = {
        "twinarc",
        "parse",
        *re.findall(r"(?:twinarc |`(?!twinarc ))(\w+)", page.text),
    } & commands.keys()
    scripts = [ROOT / path for path in re.findall(r"(?:recipes|benchmarks)/\S+\.py", page.text)]
    of_scripts = re.findall(r'"(--[\w-]+)"', "".join(path.read_text("utf-8") for path in scripts))
    of_page = set(of_scripts).union(*(commands[name] for name in named))
    for span in code_spans(page.prose()):
        first, *rest = span.removeprefix("twinarc ").split() or [""]
        if first in commands:
            known = commands[first]
        elif first.startswith("--"):
            known = of_page
        else:
            yield from [span] if span.startswith("twinarc ") else []
            continue
        options = [word for word in (first, *rest) if re.fullmatch(r"--?[a-z][\w-]*", word)]
        yield from (f"{option} in {span}" for option in options if option not in known)


def unknown_dotted_names(page, objects):
    """Settings such as ``tree.layers``, and attributes such as ``word.confidence``."""
    settings = flattened(Settings())
    owners = {*objects, *(key.partition(".")[0] for key in settings)}
    if page.name.endswith(SPACY_PAGE):
        owners -= SPACY_OWNERS
    for span in code_spans(page.prose()):
        for owner, name in re.findall(r"(?:^|--set )(\w+)\.(\w+)", span):
            dotted = f"{owner}.{name}"
            if dotted in {*settings, ENTRY_POINT_GROUP} or name in FILE_EXTENSIONS:
                continue
            if owner in owners and name not in dir(objects.get(owner)):
                yield dotted


def unknown_members(page, objects):
    """Names that follow a class: in its row of a table, in its column, or in "A `Graph` has"."""
    owner_of_column = None
    for line, following in zip(lines := page.prose().splitlines(), [*lines[1:], ""], strict=True):
        first_cell, _, others = line.partition(" | ")
        owner = next((s for s in code_spans(first_cell) if s.istitle() and s in objects), None)
        if not line.startswith("|"):
            owner_of_column = None
            members = re.findall(r"An? `(\w+)` has ((?:an? |`\w+`|,? and |, )+)", line)
        elif following.startswith("|---"):
            owner_of_column, members = owner, []
        else:
            members = [(owner, others)] if owner else [(owner_of_column, first_cell)]
        for class_name, listed in members:
            names = re.findall(r"`([a-z_]+)[`(]", listed) if class_name in objects else []
            yield from (f"{class_name}.{n}" for n in names if n not in dir(objects[class_name]))


def unknown_keywords(page):
    """Keyword arguments, which the manual writes as ``threads=``."""
    parser = twinarc.Parser
    functions = [twinarc.load, twinarc.read, twinarc.search, parser.pipe, parser.stream]
    known = set(ParseOptions.__annotations__).union(
        *(inspect.signature(function).parameters for function in functions)
    )
    keywords = [span[:-1] for span in code_spans(page.prose()) if re.fullmatch("[a-z_]+=", span)]
    return [keyword for keyword in keywords if keyword not in known]


def unknown_names(page, commands, objects):
    return [
        *unknown_options(page, commands),
        *unknown_dotted_names(page, objects),
        *unknown_members(page, objects),
        *unknown_keywords(page),
    ]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_names_exist(page, commands, objects):
    assert unknown_names(page, commands, objects) == []


@pytest.mark.parametrize(
    "text",
    [
        "`twinarc guess`",
        "`info --model en`",
        "`--epochs`",
        "`train --set tree.layer=2`",
        "`parser.parse(text)`",
        "`twinarc.Words`",
        "| `Word` | `form`, `pos` |",
        "| `Phrase` | Meaning |\n|---|---|\n| `head` | Its root. |",
        "A `Graph` has `nodes` and `arcs`.",
        "`cores=`",
    ],
)
def test_a_wrong_name_is_noticed(text, commands, objects):
    assert len(unknown_names(Page("page.md", text), commands, objects)) == 1


def test_routes_exist(english):
    from starlette.testclient import TestClient

    from twinarc.server.app import create_app

    text = "".join(page.text for page in PAGES)
    routes = {*re.findall(r"`(GET|POST) (/[\w/.]*)`", text)}
    routes |= {("POST", path) for path in re.findall(r"curl .*:8000(/\w+) -[dF]", text)}
    client = TestClient(create_app({"en": english}), "http://localhost")
    statuses = {route: client.request(*route).status_code for route in sorted(routes)}
    assert client.get("/nowhere").status_code == 404
    assert ("POST", "/process") in statuses
    assert [route for route, status in statuses.items() if status in (404, 405)] == []
