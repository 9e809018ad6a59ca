"""Columns of nothing but numbers as a program writes them, read many columns at a time."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.arrays import Floats
from mixviz.data.tables.grid import end_to_end
from mixviz.data.tables.numbers import cast, swap_marks, whole_if_possible, without_missing
from mixviz.data.tables.spelling import MISSING_NUMBER
from mixviz.data.threads import each

# Enough that a call to Arrow costs little beside its work.
_BATCH_CELLS = 100_000
_LOOKS_PLAIN = re.compile(r"[-+0-9eE]*+([.,]?)[-+0-9eE.,]*").fullmatch


class Plain(NamedTuple):
    """`values` holds if `mark`, the only one that the cells can have, is the decimal mark."""

    values: np.ndarray
    mark: str


def plain_columns(
    columns: dict[int, pa.ChunkedArray], tops: list[list[str]], n: int
) -> dict[int, Plain]:
    """The columns whose n cells are all plain or missing. `tops` has the first cells of each."""
    by_mark: dict[str, list[int]] = {".": [], ",": []}
    for j in columns:
        if found := _LOOKS_PLAIN("".join(cell for cell in tops[j] if cell not in MISSING_NUMBER)):
            by_mark[found[1] or "."].append(j)
    size = max(_BATCH_CELLS // n, 1)
    batches = [
        (places[first : first + size], mark)
        for mark, places in by_mark.items()
        for first in range(0, len(places), size)
    ]

    def read(places: list[int], mark: str) -> dict[int, Plain]:
        values = _numbers(end_to_end([columns[j] for j in places]), mark)
        if values is not None:
            rows = whole_if_possible(values.reshape(len(places), n))
            return {j: Plain(row, mark) for j, row in zip(places, rows, strict=True)}
        # Some column has a surprise below its top: halve the batch until it stands alone.
        half = len(places) // 2
        return read(places[:half], mark) | read(places[half:], mark) if half else {}

    found_by_batch = each(lambda batch: read(*batch), batches, n * size)
    return {j: plain for batch in found_by_batch for j, plain in batch.items()}


def _numbers(cells: pa.ChunkedArray, mark: str) -> Floats | None:
    """The values, if all that are not missing are finite."""
    # Empty cells are ten times quicker to find than all the words for a missing value.
    for without_gaps in (_without_empty, without_missing):
        with suppress(pa.ArrowInvalid):
            known = without_gaps(cells)
            values = cast(swap_marks(known) if mark == "," else known)
            if np.count_nonzero(np.isfinite(values)) == len(known) - known.null_count:
                return values
    return None


def _without_empty(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.equal(cells, ""), None, cells)
