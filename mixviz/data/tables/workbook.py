"""Excel workbooks."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mixviz.arrays import Floats
from mixviz.data.tables.archive import Archive
from mixviz.data.tables.columns import build_table
from mixviz.data.tables.grid import Grid
from mixviz.data.tables.header import HEAD_ROWS, find_header
from mixviz.data.tables.rows import drop_non_data
from mixviz.data.tables.spelling import Kind, kind, quote
from mixviz.data.tables.table import Settings, Table
from mixviz.errors import InputError

XLSX = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)

Rows = Sequence[Sequence[object]]


def read_workbook(data: bytes, asked: Settings) -> Table:
    try:
        sheets, sheet, rows = _open(data, asked.sheet)
    except InputError:
        raise
    except BaseException as error:
        # A panic in Calamine arrives as a class that cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "The workbook cannot be opened: it is damaged, protected by a password or not from "
            "Excel. Save it again as xlsx or CSV."
        ) from error
    if not rows:
        raise InputError(f"The sheet {quote(sheet)} is empty.")
    head = [list(map(_text, row)) for row in rows[: (asked.header_row or 0) + HEAD_ROWS]]
    header = find_header(head, asked.header_row, "row")
    names = header.names or [""] * len(head[0])
    if header.start >= len(rows):
        raise InputError(f"The sheet {quote(sheet)} has no rows of data.")
    # One stray cell can bring a million empty rows with it.
    empty = [""] * len(rows[0])
    kept = [header.start, *(i for i in range(header.start + 1, len(rows)) if rows[i] != empty)]
    columns = [_column(cells) for cells in zip(*(rows[i] for i in kept), strict=True)]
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


def _open(data: bytes, asked: str | None) -> tuple[list[str], str, Rows]:
    """All sheet names, and the name and rows of the asked sheet or the first with a table."""
    archive = Archive(data) if data.startswith(XLSX) else None
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in found]
    if asked is not None and asked not in names:
        raise InputError(f"There is no sheet {asked!r}. Choose {' or '.join(map(quote, names))}.")
    visible = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
    best = None
    for name in [asked] if asked else visible or names:
        if archive:
            archive.check_sheet(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = sheet.to_python(nrows=HEAD_ROWS) if sheet.height else []
        numbered = sum(any(kind(_text(cell)) is Kind.NUMBER for cell in row) for row in top)
        if best is None or (numbered, len(top)) > best[0]:
            best = (numbered, len(top)), sheet
        # A cover sheet may hold a number or two.
        if numbered >= 3:
            break
    if best is None:
        raise InputError("The workbook has no sheet of cells.")
    sheet = best[1]
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
    return names, sheet.name, rows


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
    # A spreadsheet error carries its text as `value`.
    return str(getattr(cell, "value", cell))
