"""Excel workbooks."""

import datetime
import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.arrays import Floats
from mixviz.data.tables.columns import build_table
from mixviz.data.tables.grid import Grid
from mixviz.data.tables.header import HEAD_ROWS, find_header
from mixviz.data.tables.rows import drop_non_data
from mixviz.data.tables.sheets import DAMAGED, Rows, Workbook, open_workbook
from mixviz.data.tables.spelling import has_number, quote
from mixviz.data.tables.table import Settings, Table
from mixviz.errors import InputError

XLSX = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"


def read_workbook(data: bytes, asked: Settings) -> Table:
    if data.startswith(XLSX):
        _check_is_workbook(data)
    with open_workbook(data) as book:
        sheets = list(book.sheets)
        sheet, rows = _choose_sheet(book, asked.sheet)
    if not rows:
        raise InputError(f"The sheet {quote(sheet)} is empty.")
    height = max(rows) + 1
    empty = [""] * len(rows[height - 1])
    head = [
        list(map(_text, rows[i])) if i in rows else empty
        for i in range(min((asked.header_row or 0) + HEAD_ROWS, height))
    ]
    header = find_header(head, asked.header_row, "row")
    names = header.names or empty
    if header.start >= height:
        raise InputError(f"The sheet {quote(sheet)} has no rows of data.")
    kept = [header.start, *(i for i in rows if i > header.start)]
    columns = [_column(cells) for cells in zip(*(rows.get(i, empty) for i in kept), strict=True)]
    grid = Grid(
        [text for text, _ in columns],
        np.array(kept) + 1,
        "row",
        {j: numbers for j, (_, numbers) in enumerate(columns) if not np.isnan(numbers).all()},
    )
    grid, dropped = drop_non_data(grid, names)
    notes = [f"Read the sheet {quote(sheet)}, one of {len(sheets)}."] if len(sheets) > 1 else []
    settings = Settings(decimal=asked.decimal, header_row=header.row, sheet=sheet)
    table = build_table(grid, names, [*notes, *header.notes, *dropped], settings, "excel")
    return replace(table, sheets=tuple(sheets))


def _check_is_workbook(data: bytes) -> None:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(DAMAGED) from error
    if "xl/workbook.xml" not in parts:
        raise InputError(
            "The file is a zip archive but not an xlsx workbook. Unpack it, or save the table "
            "as xlsx or CSV."
        )


def _choose_sheet(book: Workbook, asked: str | None) -> tuple[str, Rows]:
    """The name and rows of the asked sheet, or of the first with a table."""
    names = list(book.sheets)
    if asked is not None and asked not in names:
        raise InputError(f"There is no sheet {asked!r}. Choose {' or '.join(map(quote, names))}.")
    visible = [name for name in names if book.sheets[name]]
    best = None
    for name in [asked] if asked else visible or names:
        rows = book.rows(name)
        first = min(rows, default=0)
        top = range(first, min(first + HEAD_ROWS, max(rows, default=-1) + 1))
        numbered = sum(has_number([_text(c) for c in rows.get(i, ()) if c != ""]) for i in top)
        if best is None or (numbered, len(top)) > best[0]:
            best = (numbered, len(top)), name, rows
        # A cover sheet may hold a number or two.
        if numbered >= 3:
            break
    if best is None:
        raise InputError("The workbook has no sheet of cells.")
    return best[1:]


def _column(cells: Sequence[object]) -> tuple[pa.ChunkedArray, Floats]:
    """A column as text, and the numbers stored in it."""
    if cells[0] == "" and cells.count("") == len(cells):
        return pa.chunked_array([pa.repeat("", len(cells))]), np.full(len(cells), np.nan)
    numbers = np.array([cell if type(cell) in (float, int) else np.nan for cell in cells], float)
    stored = ~np.isnan(numbers)
    others = compress(cells, (~stored).tolist())
    text = pa.array([cell if type(cell) is str else _text(cell) for cell in others], pa.string())
    if stored.any():
        # Arrow would write a long ID as 1.2e+11.
        whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**63)
        integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
        spelt = pc.if_else(whole, integers, pa.array(numbers).cast(pa.string()))
        text = pc.replace_with_mask(spelt, ~stored, text)
    return pa.chunked_array([text]), numbers


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(cell)
