"""A grid file: data sets crossed with variants and seeds. ``docs/research.md`` has the format."""

from __future__ import annotations

import glob
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile
from twinarc.settings.network import Count, Section
from twinarc.settings.training import Settings, load_settings, updated


class Layer(Section, frozen=True, kw_only=True):
    preset: str | None = None
    settings: dict[str, Any] = msgspec.field(default_factory=dict)


class DataSet(Layer, frozen=True, kw_only=True):
    """A data set's files, which may have wildcards. Without ``test``, scores are on ``dev``."""

    train: str
    dev: str
    test: str | None = None
    length_boundary: Count = 0


class Variant(Layer, frozen=True, kw_only=True):
    trained_with: tuple[str, ...] = ()  # other data sets, for multi-task training


class Grid(Layer, frozen=True, kw_only=True):
    """A grid file's contents. Each combination of ``cross``'s values multiplies the variants."""

    baseline: str
    data: Annotated[dict[str, DataSet], Meta(min_length=1)]
    seeds: Annotated[tuple[int, ...], Meta(min_length=1)] = (1, 2, 3)
    no_punct: bool = False
    label_accuracy: bool = False
    mean: bool = False
    variants: dict[str, Variant] = msgspec.field(default_factory=dict)
    cross: dict[str, Annotated[list[Any], Meta(min_length=1)]] = msgspec.field(default_factory=dict)

    def all_variants(self) -> dict[str, Variant]:
        found = {}
        for (name, variant), values in product(
            (self.variants or {"": Variant()}).items(), product(*self.cross.values())
        ):
            crossed = dict(zip(self.cross, values, strict=True))
            title = " ".join([name, *(f"{key}={value}" for key, value in crossed.items())]).strip()
            found[title] = msgspec.structs.replace(variant, settings=variant.settings | crossed)
        return found


@dataclass(frozen=True)
class Cell:
    """One model on one data set. ``corpora`` names the data sets that it is trained on."""

    data: str
    variant: str
    corpora: tuple[str, ...]
    settings: Settings


def read_grid(path: str) -> Grid:
    file = TextFile(path)
    try:
        grid = msgspec.convert(tomllib.loads("".join(file.blocks())), Grid)
        if grid.baseline not in (names := grid.all_variants()):
            listed = ", ".join(map(repr, names))
            raise UsageError(
                f"the baseline {grid.baseline!r} is not a variant. They are: {listed}."
            )
        if len(set(grid.seeds)) < len(grid.seeds):
            raise UsageError("a seed is listed twice.")
        list(cells(grid, list(grid.data)))
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError, UsageError) as error:
        raise InputError(str(error), file.name) from None
    return grid


def cells(grid: Grid, data: Sequence[str], overrides: Sequence[str] = ()) -> Iterator[Cell]:
    """List the cells seed by seed, so that an unfinished grid has a result for every variant."""
    for seed, name, (title, variant) in product(grid.seeds, data, grid.all_variants().items()):
        corpora = {name, *variant.trained_with}
        if unknown := corpora - grid.data.keys():
            raise UsageError(f"no data set {min(unknown)!r}. Choose from: {', '.join(grid.data)}.")
        settings, layers = Settings(), (grid, grid.data[name], variant)
        for layer in layers:
            settings = load_settings(layer.preset, base=settings)
        for layer in layers:
            settings = updated(settings, layer.settings)
        settings = load_settings(overrides=[*overrides, f"seed={seed}"], base=settings)
        yield Cell(name, title, tuple(each for each in grid.data if each in corpora), settings)


def data_file(folder: Path, pattern: str) -> str:
    found = sorted(glob.glob(pattern, root_dir=folder))
    if len(found) != 1:
        problem = f"{len(found)} files match" if found else "no file matches"
        raise InputError(f"{problem} {pattern!r}. --data names the folder to look in.", str(folder))
    return str(folder / found[0])
