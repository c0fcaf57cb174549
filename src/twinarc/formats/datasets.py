"""Folders that Spark, Hive, Dask or pandas wrote as one table."""

from __future__ import annotations

import re
from collections.abc import Sequence

from twinarc.errors import InputError
from twinarc.extras import require
from twinarc.formats.files import PARQUET_EXTENSIONS, extension

# Not every name with an underscore, since a site's _posts/ and _index.md are prose.
_BOOKKEEPING = re.compile(
    r"(^|/)_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_\w+)(/|$)"
)
_UNDERSCORED = re.compile(r"(^|/)_[^/=]*(/|$)")
_DELTA_LOG = re.compile(r"(^|/)_delta_log/")


def choose_data_files(
    names: Sequence[str], kind: str | None, folder: str
) -> dict[str, dict[str, object]]:
    """Of the paths below a folder, those that hold data, each with its partition's columns."""
    if any(map(_DELTA_LOG.search, names)):
        message = "a Delta Lake table, whose files also hold deleted rows. Export it as Parquet."
        raise InputError(message, folder)
    names = [name for name in names if not _BOOKKEEPING.search(name)]
    tables = [n for n in names if kind == "parquet" or extension(n) in PARQUET_EXTENSIONS]
    plain = {name for name in names if not _UNDERSCORED.search(name)}
    if plain and plain.issubset(tables):  # a dataset, whose readers all pass over such names
        names = tables = [name for name in names if name in plain]
    if not names:
        raise InputError("no data in it, only the files of a job that wrote none yet.", folder)
    partitions: dict[str, dict[str, object]] = {}
    if partitioned := [name for name in tables if "=" in name.rpartition("/")[0]]:
        require("parquet", "pyarrow", purpose="reading Parquet")
        from twinarc.formats.parquet import partition_columns

        try:
            partitions = dict(zip(partitioned, partition_columns(partitioned), strict=True))
        except ValueError as error:
            raise InputError(f"cannot read its partitions ({error}).", folder) from None
    return {name: partitions.get(name, {}) for name in names}
