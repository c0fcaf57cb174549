"""Training settings: defaults, then a preset, then a TOML file, then ``--set``."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import StrPath, TextFile
from twinarc.model.folder import SPEC_FILE, ModelFolder, damaged
from twinarc.model.spec import TOKENS
from twinarc.settings.network import (
    Amount,
    ContextSettings,
    Count,
    EncoderSettings,
    EntitySettings,
    GraphSettings,
    LemmaSettings,
    Positive,
    ReaderSettings,
    Section,
    TagSettings,
    TreeSettings,
)
from twinarc.settings.segmenter import SegmenterSettings
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.table import TREEBANK_TASKS

_PRESETS = files("twinarc.settings") / "presets"
Portion = Annotated[float, Meta(gt=0, le=1)]
Chance = Annotated[float, Meta(ge=0, le=1)]
_TASKS = (TOKENS, *TREEBANK_TASKS, ENTITIES)


class TrainingSettings(Section, frozen=True):
    epochs: Count = 25
    max_steps: Count = 0
    patience: Count = 0
    share: Portion = 1.0
    dev_share: Portion = 1.0
    epoch_share: Portion = 1.0
    sampling_power: Chance = 0.5
    favoured: tuple[str, ...] = ()
    reshape: bool = False
    gold_repeats: Positive = 1
    batch_pieces: Positive = 800
    batch_sentences: Count = 0
    fewest_batches: Positive = 1
    fewest_words: Positive = 1
    loss_divisor: Literal["words", "sentences", "none"] = "words"
    encoder_rate: Amount = 2e-4
    rate: Amount = 2e-3
    schedule: Literal["by-step", "by-epoch"] = "by-step"
    warmup_steps: Count = 200
    weight_decay: Amount = 0.01
    clip: Amount = 1.0
    clip_components: bool = False
    keep: Literal["best", "last"] = "best"


class AugmentationSettings(Section, frozen=True):
    """The share of training sentences that is learned a second time, changed in each way."""

    title_case: Chance = 0
    upper_case: Chance = 0
    lower_case: Chance = 0
    headlines: Chance = 0
    imperatives: Chance = 0


class MachineSettings(Section, frozen=True):
    """The only settings that may change when a run is resumed, apart from the card's."""

    device: Annotated[str, Meta(pattern=r"^(auto|cpu|cuda(:[0-9]+)?)$")] = "auto"
    precision: Literal["auto", "float32"] = "auto"
    threads: Count = 0
    workers: Count = 0
    checkpoint_seconds: Amount = 120


class CardSettings(Section, frozen=True):
    name: str = ""
    language: str = ""
    licence: str = ""
    treebank: str = ""
    credits: tuple[str, ...] = ()


class Settings(Section, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
    tasks: Annotated[tuple[str, ...], Meta(min_length=1)] = _TASKS
    supplier: Annotated[str, Meta(min_length=1)] = "en"
    encoder: EncoderSettings = EncoderSettings()
    reader: ReaderSettings = ReaderSettings()
    graph: GraphSettings = GraphSettings()
    context: ContextSettings = ContextSettings()
    tree: TreeSettings = TreeSettings()
    tags: TagSettings = TagSettings()
    lemmas: LemmaSettings = LemmaSettings()
    entities: EntitySettings = EntitySettings()
    segmenter: SegmenterSettings = SegmenterSettings()
    training: TrainingSettings = TrainingSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    machine: MachineSettings = MachineSettings()
    card: CardSettings = CardSettings()


def preset_names() -> list[str]:
    return sorted(path.name.removesuffix(".toml") for path in _PRESETS.iterdir())


def load_settings(
    preset: str | None = None,
    config: StrPath | None = None,
    overrides: Sequence[str] = (),
    *,
    base: Settings | None = None,
) -> Settings:
    """Lay a preset, a file and ``KEY=VALUE`` overrides over ``base``, by default the defaults."""
    settings = base or Settings()
    if preset is not None:
        settings = _with_preset(settings, preset)
    if config is not None:
        file = TextFile(config)
        try:
            settings = updated(settings, tomllib.loads("".join(file.blocks())))
        except (tomllib.TOMLDecodeError, RecursionError, UsageError) as error:
            raise InputError(str(error), file.name) from None
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as tree.layers=5, not {override!r}.")
        settings = updated(settings, {key: _typed(text, flattened(settings).get(key))})
    _check_together(settings)
    return settings


def _with_preset(settings: Settings, name: str) -> Settings:
    if name not in preset_names():
        raise UsageError(f"no preset {name!r}. Choose from: {', '.join(preset_names())}.")
    table = tomllib.loads((_PRESETS / f"{name}.toml").read_text("utf-8"))
    if extended := table.pop("preset", None):
        settings = _with_preset(settings, extended)
    return updated(settings, table)


def stored_settings(folder: ModelFolder) -> Settings:
    """Those that a model was trained with. One that it predates has its default."""
    try:
        return updated(Settings(), dict(folder.spec.card.settings))
    except UsageError as error:
        raise damaged(folder.path / SPEC_FILE, error) from None


def _check_together(settings: Settings) -> None:
    reader = settings.reader
    if unknown := [name for name in settings.tasks if name not in _TASKS]:
        raise UsageError(f"tasks cannot be {unknown}. Choose from: {', '.join(_TASKS)}.")
    if not (settings.encoder.name or reader.word_width or reader.vectors):
        raise UsageError("with no encoder.name, words need reader.word_width or reader.vectors.")
    if "enhanced" in settings.tasks and "tree" not in settings.tasks:
        raise UsageError("the task 'enhanced' builds on 'tree'. Add that to tasks.")
    if settings.graph.multi_level and reader.lstm_layers < 2:
        raise UsageError(
            "graph.multi_level fuses the layers of the BiLSTM. Set reader.lstm_layers to 3, as "
            "the preset jbnu does."
        )


def flattened(settings: Settings) -> dict[str, Any]:
    """Every setting by its dotted key."""
    return dict(_leaves(msgspec.to_builtins(settings)))


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _typed(text: str, current: object) -> object:
    """Read a value as TOML. Text needs no quotes, and a list no brackets."""
    if isinstance(current, str) and not text.startswith(('"', "'")):
        return text
    if isinstance(current, tuple) and not text.startswith(('["', "['")):
        return [item.strip() for item in text.strip("[]").split(",") if item.strip()]
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def updated(settings: Settings, changes: dict[str, Any]) -> Settings:
    known = flattened(settings)
    for key, value in _leaves(changes):
        if key not in known:
            close = difflib.get_close_matches(key, known, 1, 0.5)
            advice = f"Did you mean {close[0]}?" if close else "docs/training.md lists them."
            raise UsageError(f"no setting {key!r}. {advice}")
        table = msgspec.to_builtins(settings)
        section, _, name = key.rpartition(".")
        (table[section] if section else table)[name] = value
        try:
            settings = msgspec.convert(table, Settings, strict=False)
        except msgspec.ValidationError as error:
            reason = str(error).partition(" - at ")[0]
            owner = type(getattr(settings, section)) if section else Settings
            if get_origin(hint := get_type_hints(owner)[name]) is Literal:
                reason = f"Choose from: {', '.join(get_args(hint))}"
            raise UsageError(f"{key} cannot be {value!r}. {reason}.") from None
    return settings
