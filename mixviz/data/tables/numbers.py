"""Turning a column of text into numbers, whichever way they are spelt."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.arrays import Bools, Floats
from mixviz.data.tables.grid import mask
from mixviz.data.tables.spelling import (
    CURRENCY,
    GROUPERS,
    MINUS,
    MISSING_NUMBER,
    PADDING,
    UNIT,
    digits,
    dressed,
)

_SAMPLE = 48
_MISSING = pa.array(sorted(MISSING_NUMBER))
_PLAIN = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_UNIT_AT_END = re.compile(rf"[0-9.,]\s*({UNIT})[-)]?$")


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where a cell holds none, and the unit or currency taken off them."""

    values: Floats
    unit: str = ""


def present(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells without their padding, and null where they say that the value is missing."""
    return without_missing(pc.utf8_trim(cells, PADDING))


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    missing = pc.is_in(cells, _MISSING)
    return pc.if_else(missing, None, cells) if pc.any(missing).as_py() else cells


def sample(cells: pa.ChunkedArray) -> list[str]:
    """A few of the cells that are not missing, from all along the column."""

    def spread(cells: pa.ChunkedArray) -> list[str]:
        rows = np.linspace(0, len(cells) - 1, min(len(cells), _SAMPLE)).astype(int)
        return [(cells[row].as_py() or "").strip(PADDING) for row in rows.tolist()]

    found = [cell for cell in spread(cells) if cell not in MISSING_NUMBER]
    return found if 2 * len(found) >= _SAMPLE else spread(present(cells).drop_null())


def parse(cells: pa.ChunkedArray, decimal: str, examples: list[str]) -> Numbers:
    """Read cells under a decimal mark. Each stage takes only what the quicker one before left."""
    if decimal == ",":
        cells = swap_marks(cells)
    units = Counter(found[1] if (found := _UNIT_AT_END.search(c)) else "" for c in examples)
    # A unit must be the rule: among "2 kg", neither "300 g" nor "300" can be trusted.
    unit = units.most_common(1)[0][0] if units else ""
    if unit:
        return Numbers(_parse_dressed(present(cells), "", unit), unit)
    with suppress(pa.ArrowInvalid):
        return Numbers(cast(cells))
    cells = present(cells)
    with suppress(pa.ArrowInvalid):
        return Numbers(cast(cells))
    plain = pc.match_substring_regex(cells, _PLAIN)
    values = cast(pc.if_else(plain, cells, None))
    odd = mask(pc.invert(plain).fill_null(False))
    rest = cells.filter(odd)
    signs = Counter(re.findall(CURRENCY, " ".join(sample(rest))))
    currency = signs.most_common(1)[0][0] if signs else ""
    values[odd] = _parse_dressed(rest, currency, "")
    return Numbers(values, currency)


def cast(cells: pa.ChunkedArray) -> Floats:
    # Arrow words an error for every cell that fails, so try a few before all.
    if len(cells) > 20 * _SAMPLE:
        cells[:_SAMPLE].cast(pa.float64())
    values = np.empty(len(cells))
    if len(cells):
        parts = [part.cast(pa.float64()).to_numpy(zero_copy_only=False) for part in cells.chunks]
        np.concatenate(parts, out=values)
    return values


def swap_marks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Exchange points and commas, on the bytes: many times faster than replacing in each cell."""

    def swapped(part: pa.StringArray) -> pa.StringArray:
        valid, offsets, text = part.buffers()
        codes = np.frombuffer(text or b"", np.uint8)
        # The two codes differ in one bit.
        text = pa.py_buffer(codes ^ ((codes | 2) == ord(".")) * np.uint8(2))
        return pa.StringArray.from_buffers(len(part), offsets, text, valid, offset=part.offset)

    return pa.chunked_array(map(swapped, cells.chunks), pa.string())


def whole_if_possible(columns: Floats) -> list[np.ndarray]:
    """Each row of `columns` (d, n), as integers if that loses nothing."""

    def whole(values: Floats) -> Bools:
        return ((values == np.rint(values)) & (np.abs(values) < 2**53)).all(axis=-1)

    return [
        column.astype(np.int64) if likely and whole(column) else column
        for column, likely in zip(columns, whole(columns[:, :20]), strict=True)
    ]


def _parse_dressed(cells: pa.ChunkedArray, currency: str, unit: str) -> Floats:
    """Numbers with thousands marks, a typographic or accountant's minus, a currency or a unit."""
    wide = pc.match_substring_regex(cells, "^[０-９．－＋]+$")
    if pc.any(wide).as_py():
        cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    # No number holds a NUL, so it stands for "no currency".
    pattern = dressed(digits("."), re.escape(currency) or r"\x00", re.escape(unit))
    cells = pc.if_else(pc.match_substring_regex(cells, f"^{pattern}$"), cells, None)
    negative = pc.match_substring_regex(cells, f"(^|[^eE])[{MINUS}(]").fill_null(False)
    cells = pc.utf8_trim(cells, f"{MINUS}+(){PADDING}{currency}{unit}")
    with suppress(pa.ArrowInvalid):
        return np.where(mask(negative), -1, 1) * cast(pc.replace_substring(cells, ",", ""))
    cells = pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), f"[,{GROUPERS}]", "")
    return np.where(mask(negative), -1, 1) * cast(cells)
