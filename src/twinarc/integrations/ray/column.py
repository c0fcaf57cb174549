"""``ParseColumn``: a parser for Ray Data's ``map_batches``."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from twinarc.api import load
from twinarc.decode import Decoder
from twinarc.errors import UsageError
from twinarc.formats.files import StrPath

_OUTPUTS = ("conllu", "json", "mrp")
Batch: TypeAlias = Any  # a dict of arrays, a pandas.DataFrame or a pyarrow.Table


class ParseColumn:
    """Adds a column, named after ``output``, with each row's parse. A null stays null.

    Pass the class itself to ``map_batches``, so that each worker loads the model once.
    ``options`` are those of ``Parser.pipe``.
    """

    def __init__(
        self,
        column: str = "text",
        *,
        output: Literal["conllu", "json", "mrp"] = "conllu",
        model: StrPath | None = None,
        supplier: StrPath | None = None,
        decoder: Decoder | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        if output not in _OUTPUTS:
            raise UsageError(f"no output {output!r}. Choose from: {', '.join(_OUTPUTS)}.")
        self._column, self._output, self._options = column, output, options
        self._parser = load(
            model,
            supplier=supplier,
            decoder=decoder,
            threads=threads,
            language=options.get("language"),
        )

    def __call__(self, batch: Batch) -> Batch:
        """Takes a batch in any of Ray's formats, NumPy, pandas or Arrow, and keeps that format."""
        import pandas  # type: ignore[import-untyped, unused-ignore]
        import pyarrow  # type: ignore[import-untyped, unused-ignore]

        is_arrow = isinstance(batch, pyarrow.Table)
        names = batch.column_names if is_arrow else list(batch)
        if self._column not in names:
            raise UsageError(f"no column {self._column!r}. Choose from: {', '.join(names)}.")
        texts = batch[self._column].to_pylist() if is_arrow else list(batch[self._column])
        # A list of words gives an array here, so only True itself is a null.
        rows = [row for row, text in enumerate(texts) if pandas.isna(text) is not True]
        parses = np.full(len(texts), None, object)
        documents = self._parser.pipe((texts[row] for row in rows), **self._options)
        for row, document in zip(rows, documents, strict=True):
            parses[row] = getattr(document, f"to_{self._output}")()
        if is_arrow:
            others = batch.select([name for name in names if name != self._output])
            return others.append_column(self._output, pyarrow.array(parses, pyarrow.large_string()))
        if isinstance(batch, pandas.DataFrame):
            return batch.assign(**{self._output: parses})
        return {**batch, self._output: parses}
