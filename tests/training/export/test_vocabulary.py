import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import twinarc
from twinarc.model.folder import ModelFolder
from twinarc.training.data.corpus import read_splits
from twinarc.training.export.onnx_models import export
from twinarc.training.export.vocabulary import needed_pieces, trimmed_tokenizer
from twinarc.training.train import train

from support import toy, twinarc_output

SEEN = "chanter chantons parler parlons manger mangeons maison raison saison".split()
UNSEEN = "chanson raisons maisons parlerons".split()
RUSSIAN = "собака собаки кошка кошки молоко молока дорога дороги работа работы".split()


def trained_tokenizer(kind):
    model, trainer, splitter = {
        "bpe": (models.BPE(), trainers.BpeTrainer, pre_tokenizers.ByteLevel(False)),
        "unigram": (models.Unigram(), trainers.UnigramTrainer, pre_tokenizers.Metaspace()),
        "wordpiece": (models.WordPiece(), trainers.WordPieceTrainer, pre_tokenizers.Whitespace()),
    }[kind]
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    unknown = {"unk_token": "[UNK]"} if kind == "unigram" else {}
    text = [f" {word}" for word in SEEN + UNSEEN + RUSSIAN] * 5
    tokenizer.train_from_iterator(text, trainer(special_tokens=["[UNK]"], **unknown))
    tokenizer.add_special_tokens(["[MASK]"])  # last, so that its id must change
    return tokenizer


def pieces(tokenizer, word):
    return tokenizer.encode(f" {word}", add_special_tokens=False)


@pytest.mark.parametrize("kind", ["bpe", "unigram", "wordpiece"])
def test_training_words_keep_their_pieces_and_any_word_is_still_spelled(kind):
    whole = trained_tokenizer(kind)
    kept = needed_pieces(whole.to_str(), SEEN, 1)
    trimmed = Tokenizer.from_str(trimmed_tokenizer(whole.to_str(), kept))
    assert trimmed.get_vocab_size() == len(kept) < whole.get_vocab_size()
    assert kept[trimmed.token_to_id("[MASK]")] == whole.token_to_id("[MASK]")
    for word in SEEN:
        assert [kept[new] for new in pieces(trimmed, word).ids] == pieces(whole, word).ids
    for word in RUSSIAN:
        short, long = ("".join(pieces(t, word).tokens).replace("##", "") for t in (trimmed, whole))
        assert short == long
        assert 0 not in pieces(trimmed, word).ids


@pytest.mark.parametrize("kind", ["bpe", "unigram", "wordpiece"])
def test_pieces_are_numbered_in_the_order_given(kind):
    whole = trained_tokenizer(kind)
    order = sorted(whole.get_vocab().values(), reverse=True)
    turned = Tokenizer.from_str(trimmed_tokenizer(whole.to_str(), order))
    assert {piece: order[new] for piece, new in turned.get_vocab().items()} == whole.get_vocab()
    for word in SEEN + RUSSIAN:
        assert pieces(turned, word).tokens == pieces(whole, word).tokens


def test_spare_room_goes_to_pieces_that_are_spelled_like_the_training_words():
    whole = trained_tokenizer("wordpiece")
    needed = needed_pieces(whole.to_str(), SEEN, 1)
    kept = needed_pieces(whole.to_str(), SEEN, len(needed) + 8)
    added = [whole.id_to_token(number) for number in set(kept) - set(needed)]
    assert len(added) == 8
    assert "".join(added).isascii()


@pytest.mark.parametrize("most", [0, 10_000])
def test_a_vocabulary_that_fits_is_left_alone(most):
    assert needed_pieces(trained_tokenizer("bpe").to_str(), SEEN, most) is None


def test_a_trimmed_model_parses_as_the_whole_one_and_can_be_fine_tuned(
    toy_files, toy_encoder, tmp_path
):
    data, analyses, sizes = read_splits(toy_files[1:], toy_files[1:]), [], []
    for most in (0, 1):
        settings = toy.settings(toy_encoder, "training.max_steps=3", f"encoder.pieces_kept={most}")
        run = train(data, tmp_path / f"run{most}", settings, toy.Listener())
        folder = export(run, tmp_path / f"model{most}", {}, int8=False)
        parsed = twinarc.load(folder.path, threads=1)(twinarc.read(toy_files[1]), confidence=True)
        analyses.append(parsed.to_conllu())
        sizes.append(json.loads((folder.path / "encoder.json").read_text())["vocab_size"])
    assert sizes[1] == len(run.record.kept_pieces) < sizes[0]
    assert analyses[0] == analyses[1]
    files = ("--train", toy_files[1], "--dev", toy_files[1], "--set=training.max_steps=1")
    twinarc_output("train", *files, "--init", folder.path, "--out", tmp_path / "tuned")
    assert ModelFolder.open(tmp_path / "tuned").spec.pieces == folder.spec.pieces
