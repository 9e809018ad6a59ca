"""Telling the decimal mark from the thousands mark."""

import re
from itertools import filterfalse, islice

import pyarrow as pa
import pyarrow.compute as pc

from mixviz.data.tables.grid import Grid, mask
from mixviz.data.tables.spelling import digits, quote
from mixviz.errors import InputError

MARKS = {".": "point", ",": "comma"}
_AROUND = "^[^0-9.,]*{}[^0-9.,]*$"
_FITS = {mark: _AROUND.format(digits(mark)) for mark in MARKS}
_FITS_POINT, _FITS_COMMA = (re.compile(pattern).match for pattern in _FITS.values())
_EITHER = _AROUND.format("[1-9][0-9]{0,2}[.,][0-9]{3}")


class AmbiguousMarkError(InputError):
    """`question` can be put to a user, and `answers` has a wording for each decimal mark."""

    question: str
    answers: dict[str, str]


def choose_marks(
    columns: dict[int, pa.ChunkedArray],
    examples: dict[int, list[str]],
    grid: Grid,
    separator: str | None,
) -> dict[int, str]:
    """The decimal mark of each column that has one: by its own cells, or else by the others."""
    marks, undecided = {}, []
    for j, cells in columns.items():
        lead = sum(bool(_FITS_POINT(cell)) - bool(_FITS_COMMA(cell)) for cell in examples[j])
        if not lead and _has_marks(cells):
            point, comma = (_count(cells, pattern) for pattern in _FITS.values())
            lead = point - comma
            if not lead and _count(cells, _EITHER):
                undecided.append(j)
        if lead:
            marks[j] = "." if lead > 0 else ","
    shown = set(marks.values())
    for j in undecided:
        if len(shown) == 1:
            marks[j] = next(iter(shown))
        elif not shown and _is_programs_output(columns[j], separator):
            marks[j] = "."
        else:
            raise _ambiguous(columns[j], grid)
    return marks


def point_example(cells: pa.ChunkedArray) -> list[str]:
    """Of plain numbers, one from the top whose point can only be a decimal point, if any."""
    return list(islice(filterfalse(_FITS_COMMA, cells[:50].to_pylist()), 1))


def _has_marks(cells: pa.ChunkedArray) -> bool:
    texts = (text.to_pybytes() for chunk in cells.chunks if (text := chunk.buffers()[2]))
    return any(b"." in text or b"," in text for text in texts)


def _count(cells: pa.ChunkedArray, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0


def _is_programs_output(cells: pa.ChunkedArray, separator: str | None) -> bool:
    """Whether the separator settles it: commas and aligned spaces go with decimal points."""
    if _count(cells, ","):
        # Three decimals would be written on every number; thousands leave 950 bare.
        return separator == "," and _count(cells, _AROUND.format("[1-9][0-9]{0,2}")) > 0
    return separator in (",", " ")


def _ambiguous(cells: pa.ChunkedArray, grid: Grid) -> InputError:
    row = int(mask(pc.match_substring_regex(cells, _EITHER).fill_null(False)).argmax())
    cell = cells[row].as_py()
    whole, part = re.findall("[0-9]+", cell)
    mark, other = ",." if "," in cell else ".,"
    rounded = int(whole) + (part >= "500")
    number = f"{quote(cell)} in {grid.place(row)}"
    error = AmbiguousMarkError(
        f"The number {number} is ambiguous: its {MARKS[mark]} could be a decimal mark or a "
        f"thousands separator, and nothing else in the file settles it. Set the decimal mark to "
        f"{MARKS[mark]} for about {rounded}, or to {MARKS[other]} for {whole}{part}."
    )
    error.question = f"How large is {number}? Nothing else in the file settles it."
    error.answers = {
        mark: f"About {rounded} (decimal {MARKS[mark]})",
        other: f"{whole}{part} (thousands)",
    }
    return error
