"""Writing the record of a new run, and checking that of one to be resumed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import msgspec
from safetensors.numpy import save
from tokenizers import Tokenizer

from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile
from twinarc.formats.graph_words import tokens_of
from twinarc.model.folder import (
    ENCODER_FILE,
    TOKENIZER_FILE,
    ModelFolder,
    bundled_models,
    load_splitter,
)
from twinarc.model.pieces import PieceSpec
from twinarc.model.spec import FORMAT_VERSION, TOKENS, Card, Data, DataSet, Task
from twinarc.model.word_features import ReaderSpec
from twinarc.nn.pretrained import architecture, load_tokenizer, load_transformer
from twinarc.settings.training import flattened
from twinarc.tasks.entities import ENTITIES
from twinarc.training.data.conventions import Learned, learn_apart
from twinarc.training.data.corpus import Corpus
from twinarc.training.data.inventories import learn_tasks, reader_spec, with_corpora, word_counts
from twinarc.training.data.training_data import TrainingData
from twinarc.training.data.word_vectors import read_vectors
from twinarc.training.export.vocabulary import needed_pieces
from twinarc.training.run.folder import (
    BASE_FOLDER,
    RESHAPED_FILE,
    RESTORED_FILE,
    VECTORS_FILE,
    Record,
    Run,
    Source,
)
from twinarc.training.stages.segmenter import learn_segmentation
from twinarc.training.transfer.fine_tuning import (
    check_shape,
    extended_tasks,
    keeps_segmenter,
)
from twinarc.training.transfer.new_labels import find_donors
from twinarc.training.transfer.new_pieces import lacks_pieces, restored_pieces
from twinarc.training.transfer.reshaping import reshaped_network

_Encoding: TypeAlias = tuple[PieceSpec | None, ReaderSpec | None, dict[str, bytes]]  # and its files


def started_run(out: Path, training_data: TrainingData, base: ModelFolder | None = None) -> Run:
    settings, labelled = training_data.settings, training_data.labelled
    if base:
        check_shape(base, settings)
    pieces, reader, files = _inherited(base, training_data) if base else _pretrained(training_data)
    tasks, segmentation, treebanks, vectors = _learned(training_data, base, files)
    if not tasks:
        pieces = reader = None
    elif base and not base.spec.tasks:
        raise UsageError(f"{base.spec.card.name} has only a segmenter, and no encoder to tune.")
    if base and settings.training.reshape and pieces:
        pieces = msgspec.structs.replace(pieces, pieces_per_word=settings.encoder.pieces_per_word)
        files |= _reshaped(base, tasks, pieces, training_data, vectors)

    supplier = ""
    if training_data.supplier:
        bundled = settings.supplier in bundled_models()
        found = ModelFolder.open(settings.supplier).path.resolve()
        supplier = settings.supplier if bundled else str(found)
    data = {
        name: Data(_summary(train, training_data.sentences[name]), _summary(dev, dev.sentences))
        for name, (train, dev) in training_data.data.items()
    }
    train_files, dev_files = _sources(training_data)
    record = Record(
        FORMAT_VERSION,
        settings,
        train_files,
        dev_files,
        data,
        pieces,
        reader,
        {name: with_corpora(name, task, training_data) for name, task in tasks.items()},
        segmentation,
        supplier,
        _origin(base.spec.card) if base else "",
        labelled.description if labelled else "",
        labelled.digest if labelled else "",
        find_donors(base, tasks, training_data.treebank_sentences) if base else {},
        _kept_pieces(files[TOKENIZER_FILE], training_data) if pieces else None,
        treebanks,
        vectors,
    )
    return Run.create(out, record, files)


def _inherited(base: ModelFolder, data: TrainingData) -> _Encoding:
    own = {file.name: base.checked(file) for file in base.files()}
    files = {f"{BASE_FOLDER}/{name}": content for name, content in own.items()}
    files |= {name: own[name] for name in (TOKENIZER_FILE, ENCODER_FILE) if name in own}
    if lacks_pieces(base, data) and (
        restored := restored_pieces(base, data.settings.encoder, _forms(data))
    ):
        files |= restored.files | {RESTORED_FILE: save({"vectors": restored.vectors.numpy()})}
    return base.spec.pieces, base.spec.reader, files


def _pretrained(training_data: TrainingData) -> _Encoding:
    settings, pieces = training_data.settings, None
    if settings.tasks == (TOKENS,) and len(training_data.treebanks) == len(training_data.data):
        return None, None, {}
    reader, files = _reader(training_data)
    if settings.encoder.name:
        transformer = load_transformer(settings.encoder)
        tokenizer_json, pieces = load_tokenizer(settings.encoder, transformer)
        files[TOKENIZER_FILE] = tokenizer_json.encode()
        files[ENCODER_FILE] = architecture(transformer)
    return pieces, reader, files


def _learned(data: TrainingData, base: ModelFolder | None, files: Mapping[str, bytes]) -> Learned:
    """The labels and conventions of the data, after those of the base."""
    spec, settings = base.spec if base else None, data.settings
    segmenter = base.spec.segmentation if base and keeps_segmenter(base, settings) else None
    tokenizer = files.get(TOKENIZER_FILE)
    vocabulary = sorted(Tokenizer.from_buffer(tokenizer).get_vocab()) if tokenizer else []
    if spec and data.adds_only_entities:
        learned = Learned(
            learn_tasks(data), spec.segmentation, spec.treebanks, spec.treebank_vectors
        )
    elif len(data.treebanks) > 1 or (data.treebanks and spec and spec.treebanks):
        learned = learn_apart(data, spec, segmenter, vocabulary)
        spec = spec and msgspec.structs.replace(
            spec, tasks={name: task.shared() for name, task in spec.tasks.items()}
        )
    else:
        own = learn_segmentation(data, vocabulary) if data.learns_tokens else None
        own = segmenter.extended(own) if own and segmenter else own
        learned = Learned(learn_tasks(data), own, {}, spec.treebank_vectors if spec else 0)
    if data.entity_corpora and ENTITIES not in learned.tasks:
        raise InputError("no entity is marked.", data.data[data.entity_corpora[0]].train.file)
    if not (learned.tasks or learned.segmentation):
        message = f"no word is annotated for the tasks ({', '.join(settings.tasks)})."
        raise InputError(message, data.data[data.treebanks[0]].train.file)
    return learned._replace(tasks=extended_tasks(spec, learned.tasks, data)) if spec else learned


def _forms(data: TrainingData) -> set[str]:
    return {w.form for corpus in data.sentences.values() for s in corpus for w in s.words}


def _kept_pieces(tokenizer_json: bytes, data: TrainingData) -> list[int] | None:
    return needed_pieces(tokenizer_json.decode(), _forms(data), data.settings.encoder.pieces_kept)


def _reshaped(
    base: ModelFolder,
    tasks: Mapping[str, Task],
    pieces: PieceSpec,
    training_data: TrainingData,
    treebanks: int,
) -> dict[str, bytes]:
    sentences = [sentence for corpus in training_data.sentences.values() for sentence in corpus]
    splitter = load_splitter(base.path, pieces)
    network = reshaped_network(base, tasks, training_data.settings, splitter, sentences, treebanks)
    assert network.encoder is not None
    return {
        ENCODER_FILE: architecture(network.encoder.transformer),
        RESHAPED_FILE: save({name: w.numpy() for name, w in network.state_dict().items()}),
    }


def _origin(card: Card) -> str:
    data = card.treebank or ", ".join(each.train.file for each in card.data.values())
    if card.lessons:
        data += f" and {card.lessons}"
    origin = f", from {card.origin}" if card.origin else ""
    return f"{card.name}, trained on {data}{origin}"


def _reader(training_data: TrainingData) -> tuple[ReaderSpec | None, dict[str, bytes]]:
    settings, counts, files = training_data.settings, word_counts(training_data.sentences), {}
    # Words seen once teach the unknown word.
    words = [word for word, count in counts.most_common() if count > 1]
    if settings.reader.vectors:
        file = TextFile(Path(settings.reader.vectors).expanduser())
        words, table = read_vectors(file, counts, settings.reader.vectors_kept)
        files[VECTORS_FILE] = save({"vectors": table})
    pos = [tag for corpus in training_data.tags.values() for tag in corpus.values()]
    return reader_spec(settings, words, pos, trusts_given_pos=training_data.trusts_given_pos), files


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _summary(corpus: Corpus, sentences: Sequence[Sentence]) -> DataSet:
    lengths = [len(s.words) for s in sentences] or [len(tokens_of(g)) for g in corpus.graphs]
    file = (f"{corpus.part} of " if corpus.part else "") + Path(corpus.file).name
    return DataSet(file, len(lengths), sum(lengths))


def _sources(training_data: TrainingData) -> list[dict[str, Source]]:
    """The training files, then the dev files."""
    return [
        {c.name: Source(_absolute(c.file), c.encoding, c.digest(), c.part) for c in corpora}
        for corpora in zip(*training_data.data.values(), strict=True)
    ]


def resumed_run(run: Run, training_data: TrainingData) -> Run:
    record, before = run.record, flattened(run.record.settings)
    for key, value in flattened(training_data.settings).items():
        if value != before[key] and not key.startswith(("machine.", "card.")):
            raise UsageError(
                f"the run in {run.out} has {key}={before[key]!r}, so it cannot resume with "
                f"{value!r}. Keep its settings, or train into another folder."
            )
    if list(record.train) != list(training_data.data):
        raise UsageError(f"the run in {run.out} trains {', '.join(record.train)}, in that order.")
    if record.labelled_digest != (training_data.labelled.digest if training_data.labelled else ""):
        raise UsageError(
            f"the run in {run.out} learns from {record.labelled_text or 'no teacher'}. Resume it "
            "with the command that began it, or train into another folder."
        )
    train, dev = _sources(training_data)
    for old, new in ((record.train, train), (record.dev, dev)):
        for name, source in new.items():
            if source.digest != old[name].digest:
                raise InputError(
                    f"not the data that the run in {run.out} began with. Resume with that, or "
                    "train into another folder.",
                    source.path,
                )
    changed = msgspec.structs.replace(record, settings=training_data.settings, train=train, dev=dev)
    run = Run(run.out, changed)
    if changed != record:
        run.save()
    return run
