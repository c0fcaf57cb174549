import gc
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import twinarc
from twinarc.formats.graph_files import write_graphs

pytest.register_assert_rewrite("support")

from support import sentences_of, toy, twinarc_output  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # torch's threads stall beside xdist's other workers
gc.set_threshold(30_000, 2, 2)  # as the command does: torch and transformers leave much to walk


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """Return a folder that ``fill`` fills once for all of xdist's workers. Tests only read it.

    ``TWINARC_TEST_MODELS`` names a place that keeps these folders from one run to the next.
    """
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    if kept := os.environ.get("TWINARC_TEST_MODELS"):
        root = Path(kept).absolute()
        root.mkdir(parents=True, exist_ok=True)

    def made(name, fill):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return made


@pytest.fixture(scope="session")
def toy_files(shared_folder):
    def write(folder):
        (folder / "train.conllu").write_text(toy.treebank(300, seed=1), "utf-8")
        (folder / "dev.conllu").write_text(toy.treebank(40, seed=2), "utf-8")

    folder = shared_folder("toy-treebank", write)
    return folder / "train.conllu", folder / "dev.conllu"


@pytest.fixture(scope="session")
def renamed(tmp_path_factory):
    """The toy language under other conventions."""
    path = tmp_path_factory.mktemp("renamed") / "renamed.conllu"
    text = toy.treebank(60, seed=3).replace("\tobj\t", "\tdobj\t").replace("\tPART\t", "\tPRT\t")
    path.write_text(text, "utf-8")
    return path


@pytest.fixture(scope="session")
def toy_encoder(shared_folder):
    return shared_folder("toy-encoder", toy.save_encoder)


@pytest.fixture(scope="session")
def toy_arguments(toy_files, toy_encoder):
    sets = [part for each in toy.overrides(toy_encoder) for part in ("--set", each)]
    return ["--train", toy_files[0], "--dev", toy_files[1], *sets]


@pytest.fixture(scope="session")
def toy_model(shared_folder, toy_arguments):
    """A model folder, trained by the real command."""
    return shared_folder("toy", lambda out: twinarc_output("train", *toy_arguments, "--out", out))


@pytest.fixture(scope="session")
def toy_parser(toy_model):
    return twinarc.load(toy_model, threads=1)


@pytest.fixture(scope="session")
def entity_model(shared_folder, toy_model):
    """The toy model, taught the entities of ``toy_entities`` by the real command."""

    def teach(out):
        from support.entities import toy_entities

        files = {"train": toy_entities(100, 1), "dev": toy_entities(40, 2)}
        files |= {"marked": toy_entities(100, 3), "unmarked": None}
        for name, document in files.items():
            text = document.to_conllu() if document else toy.treebank(300, seed=4)
            (out / f"{name}.conllu").write_text(text, "utf-8")
        sets = ["training.reshape=true", "encoder.feed_forward=48", "training.epochs=5"]
        sets += ["training.rate=1e-2", "training.encoder_rate=3e-3", "segmenter.epochs=0"]
        sets += ["augmentation.lower_case=0.1", "machine.precision=float32"]
        twinarc_output(
            *("distill", "marked.conllu", "unmarked.conllu", "--labelled-by", "toy"),
            *("--init", toy_model, "--train", "train.conllu", "--dev", "dev.conllu"),
            *("--out", out, "--threads", "1", *(f"--set={each}" for each in sets)),
            cwd=out,
        )

    return shared_folder("toy-entities", teach)


@pytest.fixture(scope="session")
def entity_parser(entity_model):
    return twinarc.load(entity_model, threads=1)


@pytest.fixture(scope="session")
def toy_release(shared_folder):
    """Treebanks as UD releases them. The German one has no training file."""

    def write(folder):
        files = {
            "UD_English-Toy/en_toy-ud-train.conllu": toy.treebank(300, seed=1),
            "UD_English-Toy/en_toy-ud-dev.conllu": toy.treebank(40, seed=2),
            "UD_German-Toy/de_toy-ud-dev.conllu": toy.german(160, seed=1),
            "UD_German-Toy/de_toy-ud-test.conllu": toy.german(10, seed=2),
            "UD_German-PUD/de_pud-ud-test.conllu": toy.german(10, seed=3),
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")

    return shared_folder("toy-release", write)


@pytest.fixture(scope="session")
def bilingual_model(shared_folder, toy_release, toy_encoder):
    """A model of both, trained by the real command."""
    sets = toy.overrides(toy_encoder, "tags.by_feature=true", "training.epochs=8")
    arguments = ["--train", toy_release, *(f"--set={each}" for each in sets)]
    return shared_folder("two", lambda out: twinarc_output("train", *arguments, "--out", out))


@pytest.fixture(scope="session")
def bilingual(bilingual_model):
    return twinarc.load(bilingual_model, threads=1)


@pytest.fixture(scope="session")
def bilingual_site(shared_folder, bilingual_model):
    """A folder that, on the path, installs that model as the pack ``two``."""

    def install(folder):
        wheel = twinarc_output("package", bilingual_model, "-o", folder, "--name", "two")
        shutil.unpack_archive(wheel.strip(), folder, "zip")

    return shared_folder("two-site", install)


@pytest.fixture(scope="session")
def english():
    return twinarc.load("en", threads=1)


@pytest.fixture(scope="session")
def graph_files(shared_folder):
    """A toy treebank with DEPS, toy DM in SDP and toy UCCA in MRP, by file name."""
    return {path.name: path for path in shared_folder("toy-graphs", _write_graphs).iterdir()}


def _write_graphs(folder):
    from support import graphs  # networkx is slow to import

    for split, count, seed in (("train", 200, 1), ("dev", 30, 2)):
        write_graphs(graphs.toy_dm(count, seed), "sdp", f"{folder}/{split}.sdp")
        write_graphs(graphs.toy_ucca(count, seed), "mrp", f"{folder}/{split}.mrp")
        treebank = twinarc.Document(sentences_of(toy.treebank(count, seed)))
        for word in treebank.words:
            word.deps = f"{word.head}:{word.deprel}".replace("obl", "obl:of")
        (folder / f"{split}.conllu").write_text(treebank.to_conllu(), "utf-8")


@pytest.fixture(scope="session")
def graph_model(shared_folder, graph_files, toy_encoder):
    """One model for all three, trained by the real command."""
    arguments = [
        f"--{split}={graph_files[f'{split}.{kind}']}"
        for split in ("train", "dev")
        for kind in ("conllu", "sdp", "mrp")
    ]
    sets = toy.overrides(
        toy_encoder, "graph.edge_width=24", "graph.label_width=12", "training.epochs=20"
    )
    arguments += [f"--set={each}" for each in sets]
    return shared_folder("graphs", lambda out: twinarc_output("train", *arguments, "--out", out))


@pytest.fixture(scope="session")
def graph_parser(graph_model):
    return twinarc.load(graph_model, threads=1)
