import pytest
from hypothesis import settings

import twinarc

pytest.register_assert_rewrite("support")

from support import toy, twinarc_output  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    train, dev = folder / "train.conllu", folder / "dev.conllu"
    train.write_text(toy.treebank(300, seed=1), "utf-8")
    dev.write_text(toy.treebank(40, seed=2), "utf-8")
    return train, dev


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
