"""Excel workbooks."""

import datetime
import io
import re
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
from mixviz.data.tables.columns import build_table
from mixviz.data.tables.grid import Grid
from mixviz.data.tables.header import HEAD_ROWS, find_header
from mixviz.data.tables.limits import (
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    MB,
    check_bytes,
    check_shape,
)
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
# The address of a cell that is more than formatting: its tag does not close itself.
_ADDRESS = rb""" r=["']%s["'][^>/]*>"""
_COLUMN, _ROW = (re.compile(_ADDRESS % part) for part in (rb"([A-Z]+)\d+", rb"[A-Z]+(\d+)"))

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
    columns = [_column(cells) for cells in zip(*rows[header.start :], strict=True)]
    grid = Grid(
        [text for text, _ in columns],
        np.arange(header.start, len(rows)) + 1,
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
    archive = _checked_archive(data) if data.startswith(XLSX) else None
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in found]
    if asked is not None and asked not in names:
        raise InputError(f"There is no sheet {asked!r}. Choose {' or '.join(map(quote, names))}.")
    visible = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
    best = None
    for name in [asked] if asked else visible or names:
        if archive:
            _check_extent(archive, name)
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


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            "The file is a zip archive but not an xlsx workbook. Unpack it, or save the table as "
            "xlsx or CSV."
        )
    size = sum(part.file_size for part in archive.infolist())
    check_bytes(size, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
    # Reading a part to its end fails if it is larger than it claims. Sheets are read when used.
    for name in archive.namelist():
        if "worksheets/" not in name:
            with archive.open(name) as part:
                while part.read(MB):
                    pass
    return archive


def _check_extent(archive: zipfile.ZipFile, sheet: str) -> None:
    """Calamine allocates the whole rectangle up to the farthest cell, so measure that first."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {
        entry.get("name"): value
        for entry in book.iterfind("{*}sheets/*")
        for key, value in entry.items()
        if key.endswith("}id")
    }
    target = {link.get("Id"): link.get("Target", "") for link in links}[ids[sheet]]
    rows = columns = 0
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as part:
        tail = b""
        while block := part.read(4 * MB):
            block, tail = tail + block, block[-200:]
            rows = max([rows, *map(int, set(_ROW.findall(block)))])
            columns = max([columns, *map(_column_number, set(_COLUMN.findall(block)))])
            advice = (
                f"The sheet {quote(sheet)} reaches row {rows:,} and column {columns:,}: delete "
                "any stray cells far from the table, or save it as CSV."
            )
            check_shape(rows, columns, MAX_SHEET_CELLS, advice)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def _column(cells: Sequence[object]) -> tuple[pa.ChunkedArray, Floats]:
    """A column as text, and the numbers stored in it."""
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
