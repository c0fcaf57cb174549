import pytest
from hypothesis import settings

import twinarc
from twinarc.formats.graph_files import write_graphs

pytest.register_assert_rewrite("support")

from support import graphs, sentences_of, toy, twinarc_output  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    train, dev = folder / "train.conllu", folder / "dev.conllu"
    train.write_text(toy.treebank(300, seed=1), "utf-8")
    dev.write_text(toy.treebank(40, seed=2), "utf-8")
    return train, dev


@pytest.fixture(scope="session")
def renamed(tmp_path_factory):
    """The toy language under other conventions."""
    path = tmp_path_factory.mktemp("renamed") / "renamed.conllu"
    text = toy.treebank(60, seed=3).replace("\tobj\t", "\tdobj\t").replace("\tPART\t", "\tPRT\t")
    path.write_text(text, "utf-8")
    return path


@pytest.fixture(scope="session")
def toy_encoder(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def toy_arguments(toy_files, toy_encoder):
    sets = [part for each in toy.overrides(toy_encoder) for part in ("--set", each)]
    return ["--train", toy_files[0], "--dev", toy_files[1], *sets]


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, toy_arguments):
    """A model folder, trained by the real command."""
    out = tmp_path_factory.mktemp("models") / "toy"
    twinarc_output("train", *toy_arguments, "--out", out)
    return out


@pytest.fixture(scope="session")
def toy_parser(toy_model):
    return twinarc.load(toy_model, threads=1)


@pytest.fixture(scope="session")
def english():
    return twinarc.load("en", threads=1)


@pytest.fixture(scope="session")
def graph_files(tmp_path_factory):
    """A toy treebank with DEPS, toy DM in SDP and toy UCCA in MRP, by file name."""
    folder = tmp_path_factory.mktemp("graphs")
    for split, count, seed in (("train", 200, 1), ("dev", 30, 2)):
        write_graphs(graphs.toy_dm(count, seed), "sdp", f"{folder}/{split}.sdp")
        write_graphs(graphs.toy_ucca(count, seed), "mrp", f"{folder}/{split}.mrp")
        treebank = twinarc.Document(sentences_of(toy.treebank(count, seed)))
        for word in treebank.words:
            word.deps = f"{word.head}:{word.deprel}".replace("obl", "obl:of")
        (folder / f"{split}.conllu").write_text(treebank.to_conllu(), "utf-8")
    return {path.name: path for path in folder.iterdir()}


@pytest.fixture(scope="session")
def graph_model(tmp_path_factory, graph_files, toy_encoder):
    """One model for all three, trained by the real command."""
    out = tmp_path_factory.mktemp("models") / "graphs"
    arguments = [
        f"--{split}={graph_files[f'{split}.{kind}']}"
        for split in ("train", "dev")
        for kind in ("conllu", "sdp", "mrp")
    ]
    sets = toy.overrides(
        toy_encoder, "graph.edge_width=24", "graph.label_width=12", "training.epochs=20"
    )
    twinarc_output("train", *arguments, *(f"--set={each}" for each in sets), "--out", out)
    return out


@pytest.fixture(scope="session")
def graph_parser(graph_model):
    return twinarc.load(graph_model, threads=1)
