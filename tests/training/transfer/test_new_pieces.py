import shutil

import pytest
import torch
from tokenizers import Tokenizer

from twinarc.errors import ModelError
from twinarc.model.folder import ModelFolder
from twinarc.nn.pretrained import load_transformer
from twinarc.settings.training import updated
from twinarc.training.data.corpus import read_splits
from twinarc.training.run.folder import Run
from twinarc.training.train import train
from twinarc.training.transfer.fine_tuning import inherited_settings

from support import toy, twinarc_output


@pytest.fixture(scope="module")
def base(tmp_path_factory, toy_encoder):
    """Two treebanks in German alone, so that the toy encoder's English pieces are trimmed."""
    folder = tmp_path_factory.mktemp("trimmed")
    (file := folder / "german.conllu").write_text(toy.german(10, seed=1), "utf-8")
    data = [f"--{split}={name}={file}" for split in ("train", "dev") for name in ("de_a", "de_b")]
    sets = toy.overrides(toy_encoder, "training.max_steps=2", "encoder.pieces_kept=1")
    twinarc_output("train", *data, *(f"--set={each}" for each in sets), "--out", folder / "model")
    shutil.rmtree(folder / "model/training")
    return ModelFolder.open(folder / "model")


def tuned(base, name, file, out, changes=None):
    data = read_splits([f"{name}={file}"], [f"{name}={file}"])
    settings = updated(inherited_settings(base), {"training.epochs": 0} | (changes or {}))
    train(data, out, settings, toy.Listener(), init=base, export=True)
    return Tokenizer.from_file(str(out / "tokenizer.json"))


def test_a_new_language_gets_its_pieces_back_and_the_old_ones_stay(base, toy_files, tmp_path):
    before = Tokenizer.from_file(str(base.path / "tokenizer.json"))
    assert before.encode("farmer").tokens == ["f", "##a", "##r", "##m", "##e", "##r"]
    after = tuned(base, "en", toy_files[1], tmp_path)
    assert after.encode("farmer").tokens == ["farmer"]
    assert before.get_vocab().items() < after.get_vocab().items()

    run = Run.open(tmp_path)
    whole = Tokenizer.from_file(f"{run.record.settings.encoder.name}/tokenizer.json")
    pretrained = load_transformer(run.record.settings.encoder).get_input_embeddings().weight
    table = run.new_network().encoder.transformer.get_input_embeddings().weight
    assert len(table) == after.get_vocab_size()
    assert torch.equal(table[after.token_to_id("farmer")], pretrained[whole.token_to_id("farmer")])


def test_a_model_with_restored_pieces_can_be_fine_tuned_in_turn(base, toy_files, tmp_path):
    first = tuned(base, "en", toy_files[1], tmp_path / "first")
    second = tuned(ModelFolder.open(tmp_path / "first"), "en", toy_files[1], tmp_path / "second")
    assert first.get_vocab() == second.get_vocab()


def test_only_a_new_language_needs_the_pretrained_encoder(base, toy_files, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("transformers.AutoModel.from_pretrained", offline)
    with pytest.raises(ModelError, match=r"(?s)no network.*encoder\.pieces_restored=0"):
        tuned(base, "en", toy_files[1], tmp_path / "refused")
    own = Tokenizer.from_file(str(base.path / "tokenizer.json")).get_vocab()
    assert tuned(base, "de", toy_files[1], tmp_path / "known").get_vocab() == own
    changes = {"encoder.pieces_restored": 0}
    assert tuned(base, "en", toy_files[1], tmp_path / "own", changes).get_vocab() == own
