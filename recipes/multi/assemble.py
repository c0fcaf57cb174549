"""Export the pack multi from its parts: the network, the segmenter, the dictionaries, the card."""

import argparse
import gc
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

from twinarc.model.spec import TOKENS, Data, DataSet, ModelSpec
from twinarc.model.treebanks import Conventions, Treebank
from twinarc.nn.parts import Part
from twinarc.nn.recovery import recovered_weights
from twinarc.nn.treebanks import TreebankVectors
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.training.data.corpus import read_named
from twinarc.training.data.treebank_folders import treebank_files
from twinarc.training.export.onnx_models import export
from twinarc.training.run.folder import Run

CARD = Path(__file__).with_name("card.toml")
START_SHARE = 0.2  # chosen on dev


@dataclass(frozen=True)
class Assembly(Run):
    """The last stage's run, with the other parts."""

    first_stage: Run
    segmenter: Run
    dictionaries: dict[str, Dictionary]

    def trained_parts(self) -> dict[str, Part]:
        parts = self.segmenter.trained_parts()
        network = parts["segmenter"].module
        # Each run numbers its treebanks in its own way.
        vectors = TreebankVectors(self.record.treebank_vectors, network.treebanks.embedding_dim)
        with torch.no_grad():
            for name, treebank in self.record.treebanks.items():
                number = self.segmenter.record.treebanks[name].number
                vectors.weight[treebank.number] = network.treebanks.weight[number]
        network.treebanks = vectors
        parts |= super().trained_parts()
        self.average_with_start(parts["encoder"])
        return parts

    @torch.no_grad()
    def average_with_start(self, encoder: Part) -> None:
        """Move the encoder back towards the model that it continues, for what that one knew."""
        start = recovered_weights(self.first_stage.base(), "encoder")
        for name, weight in encoder.module.named_parameters():
            if name in start and start[name].shape == weight.shape:
                weight.lerp_(start[name], START_SHARE)

    def model_spec(self, parts: Mapping[str, Part], *, weights: str = "float32") -> ModelSpec:
        spec, theirs = super().model_spec(parts, weights=weights), self.segmenter.model_spec({})
        settings = spec.card.settings | {"tasks": [TOKENS, *spec.tasks], "lemmas.simplemma": True}
        settings |= {k: v for k, v in theirs.card.settings.items() if k.startswith("segmenter.")}
        stated = tomllib.loads(CARD.read_text("utf-8"))
        data = {name: self.data(name) for name in sorted(spec.treebanks)}
        return replace(
            spec,
            card=replace(spec.card, settings=settings, data=data, **stated),
            segmentation=self.segmenter.record.segmentation,
            treebanks={name: self.treebank(name) for name in spec.treebanks},
        )

    def treebank(self, name: str) -> Treebank:
        treebank = self.record.treebanks[name]
        tasks = treebank.conventions().tasks
        tasks["lemmas"] = replace(tasks["lemmas"], dictionary=self.dictionaries[name])
        segmentation = self.segmenter.record.treebanks[name].conventions().segmentation
        return Treebank.of(treebank.language, treebank.number, Conventions(tasks, segmentation))

    def data(self, name: str) -> Data:
        """The counts of a treebank together with its siblings."""
        counts, language = self.first_stage.record.data, self.record.treebanks[name].language
        parts = [counts[each].train for each in (name, f"{language}_siblings") if each in counts]
        title = f"{name} and its siblings" if len(parts) > 1 else name
        train = DataSet(title, sum(p.sentences for p in parts), sum(p.words for p in parts))
        return Data(train, counts[name].dev)


def assemble(runs: Path, out: Path) -> None:
    first, last, segmenter = (Run.open(runs / n) for n in ("siblings", "everyday", "rehearsal"))
    stored = (runs / "dictionaries.json").read_bytes()
    dictionaries = msgspec.json.decode(stored, type=dict[str, Dictionary])
    files = treebank_files(runs / "data" / "own")
    dev = read_named([f"{name}={own['dev']}" for name, own in files.items()])
    assembly = Assembly(last.out, last.record, first, segmenter, dictionaries)
    export(assembly, out, {"dev": list(dev.values())})


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("runs", type=Path, help="the folder that multi.sh works in")
    arguments.add_argument("out", type=Path)
    gc.disable()
    assemble(**vars(arguments.parse_args()))
