"""Several treebanks in one run."""

import gzip
import shutil
from collections import Counter

import msgspec
import numpy as np
import pytest
import torch

import twinarc
from twinarc.engine.loading import load_engine
from twinarc.errors import UsageError
from twinarc.evaluation.assessment import assess
from twinarc.model.folder import ModelFolder
from twinarc.nn.heads import TagHead
from twinarc.nn.torch_backend import torch_backend
from twinarc.settings.training import load_settings, updated
from twinarc.tasks.tags import TagTask
from twinarc.training.data.corpus import Corpus, Split
from twinarc.training.data.sampling import in_turns
from twinarc.training.data.treebank_folders import read_training_data
from twinarc.training.data.treebank_languages import treebank_language, with_language
from twinarc.training.run.folder import Run

from support import sentences_of, toy, twinarc_output

GERMAN = "Der Lehrer sucht den Hund im Garten."


def read(folder, *others):
    messages = []
    return read_training_data([str(folder), *others], [], "utf-8", messages.append), messages


def test_a_release_is_read_without_its_test_files(toy_release):
    data, messages = read(toy_release)
    sizes = {name: [len(part.sentences) for part in split] for name, split in data.items()}
    assert sizes == {"en_toy": [300, 40], "de_toy": [140, 20]}
    train, dev = ({s.id for s in part.sentences} for part in data["de_toy"])
    assert not train & dev
    assert messages == [
        "Leaving out de_pud, which has only a test file.",
        "de_toy has no train file, so it trains on seven eighths of its dev file.",
    ]


def test_compressed_files_take_their_folder_s_name_and_withheld_words_are_left_out(tmp_path):
    withheld = "1\t_\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n" * 9
    for name, text in (("de_Mine 2", toy.german(3, seed=1)), ("ja_bccwj", withheld)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "train.conllu.gz").write_bytes(gzip.compress(text.encode()))
    data, messages = read(tmp_path)
    assert [len(part.sentences) for part in data.pop("de_mine_2")] == [2, 1]
    assert not data
    assert "Leaving out ja_bccwj, whose words are withheld." in messages


def test_a_folder_with_nothing_to_train_on_or_given_twice_is_refused(toy_release):
    with pytest.raises(UsageError, match="no treebank to train on"):
        read(toy_release / "UD_German-PUD")
    with pytest.raises(UsageError, match="en_toy, which is given already"):
        read(toy_release, str(toy_release / "UD_English-Toy"))


def test_a_small_corpus_is_drawn_by_its_weight_and_not_by_its_size():
    passes = [lambda: list(range(3000)), lambda: ["a", "b"]]
    turns = in_turns(passes, [3, 1], np.random.default_rng(0), share=0.5)
    assert len(turns) == 1501
    small = Counter(batch for index, batch in turns if index)
    assert small.total() == pytest.approx(375, abs=50)
    assert abs(small["a"] - small["b"]) <= 1


@pytest.mark.parametrize(("language", "make"), [("en", toy.treebank), ("de", toy.german)])
def test_each_treebank_is_learned_from_raw_text(bilingual, language, make):
    scores = assess(bilingual.in_language(language), sentences_of(make(30, seed=9)), raw=True)
    assert min(scores[m].f1 for m in ("Words", "XPOS", "UFeats", "Lemmas", "LAS")) > 95


def test_a_treebank_never_gets_another_s_labels_or_contractions(bilingual):
    words = bilingual(GERMAN, language="en").words
    assert "dem" not in [word.form for word in words]
    assert {word.xpos for word in words} <= set("DNVAP")
    assert not any("Case" in word.features or word.deprel == "obl:lmod" for word in words)


def test_the_card_has_each_treebank_and_says_which_was_split(bilingual_model, bilingual):
    card = (bilingual_model / "MODEL_CARD.md").read_text("utf-8")
    assert "**Language:** de, en" in card
    assert "seven eighths of de_toy-ud-dev.conllu: 140 sentences" in card
    assert {"de_toy dev, raw text", "en_toy dev, raw text"} <= bilingual.spec.card.scores.keys()
    assert bilingual.of_treebank("de_toy").spec.tree.calibration.is_fitted


def test_exporting_again_scores_only_what_was_held_out(bilingual_model, toy_release, tmp_path):
    from twinarc.training import jobs

    scored = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "export_run", lambda run, out, on, *_, **__: scored.update(on))
        arguments = bilingual_model, tmp_path, [], [str(toy_release)], toy.Listener()
        jobs.export_folder(*arguments, int8=True, overwrite=False)
    sizes = {split: {c.name: len(c.sentences) for c in own} for split, own in scored.items()}
    assert sizes == {"dev": {"en_toy": 40, "de_toy": 20}, "test": {"de_toy": 10}}


def test_folding_the_single_features_changes_no_score():
    task = TagTask({"feats": ("_", "Case=Nom|Number=Sing", "Case=Nom", "Number=Sing")})
    settings = load_settings(overrides=["tags.by_feature=true"])
    head, vectors = TagHead(task, width=6, levels=1, settings=settings), torch.randn(5, 6)
    (plain,) = head(vectors)
    torch.nn.init.normal_(head.features.weight)
    (before,) = head(vectors)
    added = before - plain
    torch.testing.assert_close(added[:, 1], added[:, 2] + added[:, 3])
    head.finish()
    assert head.features is None
    torch.testing.assert_close(head(vectors)[0], before)


def test_torch_parses_as_the_exported_networks_do(bilingual_model, bilingual):
    folder = ModelFolder.open(bilingual_model)
    parser = twinarc.Parser(
        load_engine(folder, lambda own: torch_backend(own, torch.device("cpu"))), threads=1
    )
    assert parser(GERMAN).to_conllu() == bilingual(GERMAN).to_conllu()


@pytest.mark.parametrize(("name", "number"), [("de_mine", 2), ("lb_mine", 3)])
def test_fine_tuning_keeps_a_known_language_s_conventions_and_starts_a_new_one_s_afresh(
    bilingual_model, tmp_path, name, number
):
    base, file, out = tmp_path / "base", tmp_path / "mine.conllu", tmp_path / "tuned"
    shutil.copytree(bilingual_model, base, ignore=shutil.ignore_patterns("training"))
    text = toy.german(40, seed=5).replace("Wald", "Park").replace("obl:lmod", "obl:loc")
    file.write_text(text, "utf-8")
    data = f"--train={name}={file}", f"--dev={name}={file}"
    twinarc_output("train", "--init", base, *data, "--set=training.rate=1e-2", "--out", out)
    tuned = twinarc.load(out, threads=1)
    assert tuned.languages == (name[:2],)
    assert tuned.spec.treebanks[name].number == number
    dictionary = tuned.of_treebank(name).spec.tasks["lemmas"].dictionary
    assert dictionary.knows("park")
    assert dictionary.knows("wald") is (name == "de_mine")
    (sentence,) = tuned(GERMAN).sentences
    assert (sentence.language, sentence.words[7].deprel) == (name[:2], "obl:loc")


@pytest.mark.parametrize("folder", ["2024", "tags", "Мой корпус"])
def test_any_folder_s_name_makes_a_treebank_s(tmp_path, folder):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "train.conllu").write_text(toy.german(3, seed=1), "utf-8")
    (name,) = read(tmp_path)[0]
    assert name.startswith("treebank-")


def test_a_folder_without_treebanks_says_what_was_looked_for(tmp_path):
    with pytest.raises(UsageError, match="has no file such as de_gsd-ud-train"):
        read(tmp_path)


def run_languages(names, stated="", base=None):
    corpus = Corpus("", "", "utf-8")
    data = dict.fromkeys(names, Split(corpus, corpus))
    settings = with_language(load_settings(overrides=[f"card.language={stated}"]), data, base)
    return settings.card.language, [treebank_language(name, settings) for name in names]


@pytest.mark.parametrize(
    ("names", "stated", "expected"),
    [
        (["de"], "", ("de", ["de"])),
        (["de_gsd", "grc_proiel"], "", ("", ["de", "grc"])),
        (["my_data", "web_text"], "en", ("en", ["en", "en"])),
        (["ud"], "French", ("French", ["fr"])),
        (["ud_mine", "news"], "", ("", ["", ""])),
    ],
)
def test_the_card_states_the_language_or_else_the_names_do(names, stated, expected):
    assert run_languages(names, stated) == expected


def test_a_name_s_language_wins_over_that_of_the_base(english):
    found = [run_languages([name], base=english.spec)[0] for name in ("ud", "de_mine")]
    assert found == ["en", "de"]


def test_treebanks_with_and_without_a_language_are_refused():
    with pytest.raises(UsageError, match="'news' does not state its language"):
        run_languages(["de_gsd", "news"])


def test_the_card_names_a_word_list_without_its_folder(bilingual_model):
    record = Run.open(bilingual_model).record
    settings = updated(record.settings, {"lemmas.lexicon": "/home/me/words.tsv"})
    run = Run(bilingual_model, msgspec.structs.replace(record, settings=settings))
    assert run.model_spec({}).card.settings["lemmas.lexicon"] == "words.tsv"
