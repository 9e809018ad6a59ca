"""Splitting the body of a text file into columns, rows of the wrong length included."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from mixviz.data.tables.grid import Grid
from mixviz.data.tables.limits import MB
from mixviz.data.tables.rows import FOOTER_ROWS
from mixviz.data.tables.separators import split
from mixviz.data.tables.spelling import COMMENT, count, filled, has_number, quote
from mixviz.errors import InputError


def read_records(
    body: memoryview, delimiter: str, quoted: bool, usual: int, width: int, first_line: int
) -> tuple[Grid, list[str]]:
    """`width` columns of text, from lines of which most have `usual` cells."""
    odd: dict[int, str] = {}
    try:
        columns = _parse(body, delimiter, quoted, usual, None)
    except pa.ArrowInvalid:
        columns = _parse(body, delimiter, quoted, usual, odd)
    n = len(columns[0])
    columns += [pa.chunked_array([pa.repeat("", n)])] * (width - usual)
    lines = np.arange(n + len(odd)) + first_line
    if not odd:
        return Grid(columns, lines, "line"), []
    rows, short = [], []
    for i, text in odd.items():
        cells = split([text], delimiter)[0]
        if filled(cells[width:]):
            footer = i >= len(lines) - FOOTER_ROWS and not has_number(cells)
            if not (footer or COMMENT.match(text)):
                raise too_many_cells(lines[i], cells, width)
            cells = [text]
        elif len(cells) < min(usual, width) and has_number(text.split() + cells):
            short += [] if COMMENT.match(text) else [lines[i]]
        rows.append(cells[:width] + [""] * (width - len(cells)))
    is_odd = np.zeros(len(lines), dtype=bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, n + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    for j, extra in enumerate(zip(*rows, strict=True)):
        joined = pa.chunked_array([*columns[j].chunks, pa.array(extra, pa.string())])
        columns[j] = joined.take(order) if is_odd[:n].any() else joined
    notes = [
        f"Found {count(len(short), 'line')} with too few cells, starting at line {line:,}, and "
        "left the rest of each empty."
        for line in short[:1]
    ]
    return Grid(columns, lines, "line"), notes


def too_many_cells(line: int, cells: list[str], width: int) -> InputError:
    return InputError(
        f"Line {line:,} has {len(cells)} cells where the table has {count(width, 'column')}: "
        f"{quote(' | '.join(cells))}. Put quotes around any cell that holds the separator, such "
        "as a decimal comma, or set the separator or the header row."
    )


def check_quotes(body: memoryview, delimiter: str, first_line: int) -> None:
    """Refuse a quote that is never closed: it would swallow the rows after it."""
    text = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
    reader = csv.reader(text, delimiter=delimiter, strict=True)
    done = 0
    try:
        for _ in reader:
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f'A quote (") in line {first_line + done:,} is not closed properly. Close or remove it.'
        ) from error


def _parse(
    body: memoryview, delimiter: str, quoted: bool, width: int, odd: dict[int, str] | None
) -> list[pa.ChunkedArray]:
    """Rows of another width raise, or go into `odd` by position if that is given."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        assert odd is not None
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(j) for j in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        # Arrow knows a row's position only on one thread. Wide tables need larger blocks.
        arrow_csv.ReadOptions(
            use_threads=odd is None, block_size=MB * (1 + width // 25), column_names=names
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            # Not looking for quotes saves a third of the time.
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=None if odd is None else set_aside,
        ),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns
