"""Writing tables as CSV and xlsx, quickly, with text that no spreadsheet takes for a formula."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixviz.data.tables.grid import joined
from mixviz.data.tables.spelling import CURRENCY, EXPONENT, GROUPERS, SPACES, UNIT
from mixviz.data.threads import each

SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767
_CELLS_AT_ONCE = 500_000
_FORMULA = r"^\s*[=+\-@]"
# Amounts, phone numbers and dashes start like formulas, but can name no function and no cell.
_HARMLESS = (
    rf"^\s*[+-]({CURRENCY})?[-\d.,()/{GROUPERS}]*(\d{EXPONENT}[{SPACES}]*({UNIT})?)?"
    rf"[{SPACES}]*({CURRENCY})?$|^[+-](?i:inf|infinity)$"
)
_NOT_XML = [*range(9), 11, 12, 13, *range(14, 32), 0xFFFE, 0xFFFF]


@dataclass(frozen=True)
class Column:
    """A cell is its number where it has one, else its text, else empty."""

    name: str
    numbers: pa.Array | None = None
    texts: pa.Array | None = None

    @classmethod
    def of(cls, name: str, values: object) -> "Column":
        array = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
        if pa.types.is_floating(array.type):
            # A workbook with NaN or infinity in it does not open.
            finite = pc.is_finite(array)
            array = array if pc.all(finite).as_py() else pc.if_else(finite, array, None)
            return cls(name, numbers=array)
        if pa.types.is_integer(array.type):
            return cls(name, numbers=array)
        return cls(name, texts=array.cast(pa.large_string()))

    def __len__(self) -> int:
        return len(self.texts if self.numbers is None else self.numbers)  # type: ignore[arg-type]

    def __getitem__(self, rows: slice) -> "Column":
        parts = (None if part is None else part[rows] for part in (self.numbers, self.texts))
        return Column(self.name, *parts)


def columns_of(frame: pd.DataFrame) -> list[Column]:
    return [Column.of(str(name), values) for name, values in frame.items()]


def csv_bytes(columns: list[Column]) -> bytes:
    """UTF-8 with the mark that Excel needs. Would-be formulas get a leading apostrophe."""
    names = _disarmed(pa.array([column.name for column in columns])).to_pylist()
    table = pa.table([_csv_cells(column) for column in columns], names)
    step = max(_CELLS_AT_ONCE // len(columns), 1)

    def lines(first: int) -> pa.Buffer:
        output = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=first == 0)
        pyarrow.csv.write_csv(table.slice(first, step), output, options)
        return output.getvalue()

    pieces = each(lines, range(0, max(len(table), 1), step), _CELLS_AT_ONCE)
    return b"".join([codecs.BOM_UTF8, *pieces])


def _csv_cells(column: Column) -> pa.Array:
    if column.texts is None:
        return column.numbers
    texts = _disarmed(column.texts)
    return texts if column.numbers is None else pc.coalesce(column.numbers.cast(texts.type), texts)


def _disarmed(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, _by_row("'", texts), texts)


def xlsx_bytes(tables: dict[str, list[Column]], sheet_rows: int = SHEET_ROWS) -> bytes:
    """A sheet for each table, and further sheets where one cannot hold its rows.

    XlsxWriter makes the workbook and the headers. It takes a Python call for each cell, so the
    rows are rendered a column at a time by Arrow, and spliced in.
    """
    sheets = {
        title + (f" {part + 1}" if part else ""): [c[first : first + sheet_rows] for c in columns]
        for title, columns in tables.items()
        for part, first in enumerate(range(0, max(len(columns[0]), 1), sheet_rows))
    }
    bodies = {f"xl/worksheets/sheet{i + 1}.xml": body for i, body in enumerate(sheets.values())}
    output = io.BytesIO()
    with (
        zipfile.ZipFile(_headers_only(sheets)) as frame,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in frame.namelist():
            body = bodies.get(name)
            huge = body is not None and len(body) * len(body[0]) > 20_000_000
            with book.open(name, "w", force_zip64=huge) as part:
                for piece in _with_rows(frame.read(name), body) if body else [frame.read(name)]:
                    part.write(piece)
    return output.getvalue()


def _headers_only(sheets: dict[str, list[Column]]) -> io.BytesIO:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for title, columns in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for place, column in enumerate(columns):
                sheet.write_string(0, place, column.name, bold)
                sheet.set_column(place, place, min(max(len(column.name) + 2, 11), 40))
    return output


def _with_rows(sheet: bytes, columns: list[Column]) -> Iterator[bytes]:
    n = len(columns[0])
    head, end, tail = sheet.partition(b"</sheetData>")
    yield re.sub(rb'(<dimension ref=")(A1:)?([A-Z]+)1"', rb'\1A1:\g<3>%d"' % (n + 1), head, count=1)
    step = max(_CELLS_AT_ONCE // len(columns), 1)

    def render(first: int) -> list[pa.Buffer]:
        places = pa.arange(first + 2, min(first + step, n) + 2)
        cells = [_xml_cells(column[first : first + step]) for column in columns]
        rows = _by_row('<row r="', places, '">', *cells, "</row>")
        return [joined(chunk, "").as_buffer() for chunk in getattr(rows, "chunks", [rows])]

    # The next rows are rendered while these are compressed.
    with ThreadPoolExecutor(1) as pool:
        ready: list[pa.Buffer] = []
        for first in range(0, n, step):
            coming = pool.submit(render, first)
            yield from ready
            ready = coming.result()
    yield from ready
    yield end + tail


def _xml_cells(column: Column) -> pa.Array:
    choices = []
    if column.numbers is not None:
        choices.append(_by_row("<c><v>", column.numbers, "</v></c>"))
    if column.texts is not None:
        text = _xml_text(column.texts)
        choices.append(
            _by_row('<c t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")
        )
    return pc.coalesce(*choices, pa.scalar("<c/>", pa.large_string()))


def _xml_text(texts: pa.Array) -> pa.Array:
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > CELL_CHARACTERS:
        texts = pc.utf8_slice_codeunits(texts, 0, CELL_CHARACTERS)
    if not pc.any(pc.match_substring_regex(texts, r"[&<>\x00-\x1f\x{fffe}\x{ffff}]|_x")).as_py():
        return texts
    # A workbook spells what XML cannot hold as _xHHHH_, so that spelling needs escaping too.
    texts = pc.replace_substring_regex(texts, "_x([0-9A-Fa-f]{4})", r"_x005F_x\1")
    escapes = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(c): f"_x{c:04X}_" for c in _NOT_XML}
    for character, escape in escapes.items():
        texts = pc.replace_substring(texts, character, escape)
    return texts


def _by_row(*parts: object) -> pa.Array:
    """Row by row, the parts as one text; empty where any part is."""
    return pc.binary_join_element_wise(*(pc.cast(p, pa.large_string()) for p in (*parts, "")))
