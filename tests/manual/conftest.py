"""A folder with the files that the manual's examples read."""

import json
import re
from pathlib import Path

import pytest

import twinarc
from twinarc.formats.files import extension, write_text
from twinarc.formats.graph_files import write_graphs
from twinarc.formats.sentence_writers import write_sentences
from twinarc.model.folder import ModelFolder

from support import ROOT, sentences_of

TEXT = "She gave me the book. I did not read it.\n"
RECORD = {"id": "a", "order": "A17", "stars": 1, "text": TEXT, "body": TEXT, "review": TEXT}
_FILE_NAME = re.compile(r"\w[\w/-]*(\.\w+)+|\w+/")


@pytest.fixture(scope="session")
def sample_texts(english):
    """What a file holds, by its extension."""
    doc = english(f"Ann lives in London. {TEXT * 4}")  # IOB2 with no name has nothing to score
    doc[-1].set_comment("sent_id", "weblog-0008")
    table = [RECORD, (f'"{value}"' for value in RECORD.values())]
    return {
        ".txt": TEXT,
        ".md": TEXT,
        ".html": f"<p>{TEXT}</p>",
        ".conllu": doc.to_conllu(),
        ".json": doc.to_json(),
        ".jsonl": json.dumps(RECORD) + "\n",
        ".csv": "".join(",".join(row) + "\n" for row in table),
        ".toml": "",
    }


@pytest.fixture(scope="session")
def sample_graphs():
    return twinarc.load("en-semantic", threads=1)(TEXT)


@pytest.fixture
def provide(tmp_path, monkeypatch, sample_texts, sample_graphs):
    """Work in an empty folder. Returns a function that makes the files that some words name."""
    monkeypatch.chdir(tmp_path)

    def make(name):
        kind = extension(name)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if name.startswith("runs/") and not kind:  # a model that the reader has trained
            Path(name).symlink_to(ModelFolder.open("en-fast").path)
        elif name.endswith("/"):
            make(f"{name}a.txt")
        elif name == "notes.txt":  # the treebank that grows from it must not hold it all yet
            write_text(["Pt denies chest pain.\n"], name)
        elif kind == ".iob2":
            write_sentences(sentences_of(sample_texts[".conllu"]), "iob2", name)
        elif kind in sample_texts:
            write_text([sample_texts[kind]], name)
        elif kind in (".xml", ".tar"):
            write_graphs(sample_graphs.graphs("ucca"), "ucca-xml", name)
        elif kind in (".mrp", ".sdp"):
            both = kind == ".mrp" and not name.startswith("dm")
            ucca = sample_graphs.graphs("ucca") if both else []
            write_graphs([*sample_graphs.graphs("dm"), *ucca], kind[1:], name)

    def provide(words):
        for word in words:
            if (word.startswith("runs/") or _FILE_NAME.fullmatch(word)) and not Path(word).exists():
                make(word)

    return provide


@pytest.fixture(autouse=True)
def installed_packs(tmp_path_factory, monkeypatch):
    """Make the repository's packs look installed."""
    site = tmp_path_factory.mktemp("site")
    for package in ROOT.glob("packs/*/twinarc_model_*"):
        (site / package.name).symlink_to(package)
        record = site / f"{package.name}-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {package.name}\nVersion: 1\n")
        entry = f"[twinarc.models]\n{package.parent.name} = {package.name}\n"
        (record / "entry_points.txt").write_text(entry)
    monkeypatch.syspath_prepend(site)
