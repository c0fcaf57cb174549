"""Files that were written in each format version. They are never written again."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.optim.optimizer import register_optimizer_step_pre_hook

import twinarc
from twinarc.engine.engine import Engine
from twinarc.model.folder import ModelFolder
from twinarc.nn.torch_backend import torch_backend
from twinarc.training.data.corpus import read_splits
from twinarc.training.export.onnx_models import export
from twinarc.training.run.folder import Run
from twinarc.training.train import train

from support import toy

TEXT = "Lima's cats pulled the dog du farmer."


@pytest.fixture(params=[1, 2])
def fixtures(request):
    return Path(__file__).with_name(f"format-{request.param}")


def test_the_model_parses_as_it_did(fixtures):
    parser = twinarc.load(fixtures / "model")
    assert parser.tasks == ("tokens", "tags", "lemmas", "tree", "enhanced", "dm", "ucca")
    (sentence,) = parser(TEXT).sentences
    assert sentence.to_conllu() == (fixtures / "expected.conllu").read_text()
    for expected in twinarc.read(fixtures / "expected.mrp").sentences:
        found = sentence.graph(expected.graph().framework)
        assert (found.tops, found.nodes, found.edges) == (
            expected.graph().tops,
            expected.graph().nodes,
            expected.graph().edges,
        )
    assert all(word.confidence > 0.5 for word in parser(TEXT, confidence=True).words)


def test_the_model_s_weights_go_back_into_torch(fixtures):
    folder = ModelFolder.open(fixtures / "model")
    backend = torch_backend(folder, torch.device("cpu"))
    parser = twinarc.Parser(Engine(folder.spec, folder.splitter(), backend), threads=1)
    assert parser(TEXT).to_conllu() == (fixtures / "expected.conllu").read_text()


def test_the_checkpoint_resumes_whole_in_mid_epoch(fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(fixtures / "checkpoint", tmp_path / "copy"))
    run, listener = Run.open(Path("run")), toy.Listener()
    saved, restored = load_file(run.checkpoints("network").state), []

    def watch(optimizer, *_):
        if not restored:
            for parameter, state in optimizer.state.items():
                restored.extend(tensor.tolist() for tensor in (parameter, *state.values()))

    data = read_splits(["train.conllu"], ["train.conllu"])
    with register_optimizer_step_pre_hook(watch):
        run = train(data, run.out, run.record.settings, listener, resume=True)
    assert "Resuming the network at epoch 2, batch 2." in listener.messages
    assert sorted(map(str, restored)) == sorted(str(tensor.tolist()) for tensor in saved.values())
    assert twinarc.load(export(run, run.out, {}).path)(TEXT).sentences[0].root is not None


def test_a_model_with_entities_finds_them_as_it_did():
    fixtures = Path(__file__).with_name("format-3")
    doc = twinarc.load(fixtures / "model")(["Lima 's cats pulled the farmer .".split()])
    assert doc.to_conllu() == (fixtures / "expected.conllu").read_text()
    assert (doc.entities[0].text, doc.entities[0].label) == ("Lima", "LOC")
