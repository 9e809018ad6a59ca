"""Telling the decimal mark from the thousands mark."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from mixviz.data.tables.grid import Grid, mask
from mixviz.data.tables.spelling import digits, quote
from mixviz.errors import InputError

MARKS = {".": "point", ",": "comma"}
_AROUND = "^[^0-9.,]*{}[^0-9.,]*$"
_FITS = [re.compile(_AROUND.format(digits(mark))) for mark in MARKS]
_EITHER = _AROUND.format("[1-9][0-9]{0,2}[.,][0-9]{3}")
_GO_WITH_POINTS = (",", " ")


class AmbiguousMarkError(InputError):
    """`question` can be put to a user, and `answers` has a wording for each decimal mark."""

    question: str
    answers: dict[str, str]


def choose_marks(
    columns: dict[int, pa.ChunkedArray],
    examples: dict[int, list[str]],
    plain: dict[int, str],
    grid: Grid,
    separator: str | None,
) -> dict[int, str]:
    """The decimal mark of each column that has one: by its own cells, or else by the others.

    `plain` has the only mark that a column can hold, where that is known.
    """
    marked = [j for j, cells in columns.items() if _has_marks(examples[j], cells)]
    possible = {j: plain.get(j) or _favoured(examples[j]) for j in marked}
    # Where all signs point one way, no count of cells can point the other.
    if len(ways := set(possible.values())) == 1 and "" not in ways:
        usual = ways == {"."} and separator in _GO_WITH_POINTS
        if usual or any(_favoured(examples[j]) for j in marked):
            return possible
    marks, undecided = {}, []
    for j in marked:
        if mark := _favoured(examples[j]) or _leader(
            *(_count(columns[j], p.pattern) for p in _FITS)
        ):
            marks[j] = mark
        elif _count(columns[j], _EITHER):
            undecided.append(j)
    shown = set(marks.values())
    for j in undecided:
        if len(shown) == 1:
            marks[j] = next(iter(shown))
        elif not shown and _is_programs_output(columns[j], separator):
            marks[j] = "."
        else:
            raise _ambiguous(columns[j], grid)
    return marks


def _favoured(cells: list[str]) -> str:
    return _leader(*(sum(bool(fits.match(cell)) for cell in cells) for fits in _FITS))


def _leader(point: int, comma: int) -> str:
    return "." if point > comma else "," if comma > point else ""


def _has_marks(examples: list[str], cells: pa.ChunkedArray) -> bool:
    if any("." in cell or "," in cell for cell in examples):
        return True
    texts = (text.to_pybytes() for chunk in cells.chunks if (text := chunk.buffers()[2]))
    return any(b"." in text or b"," in text for text in texts)


def _count(cells: pa.ChunkedArray, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0


def _is_programs_output(cells: pa.ChunkedArray, separator: str | None) -> bool:
    """Whether the separator settles it: commas and aligned spaces go with decimal points."""
    if _count(cells, ","):
        # Three decimals would be written on every number; thousands leave 950 bare.
        return separator == "," and _count(cells, _AROUND.format("[1-9][0-9]{0,2}")) > 0
    return separator in _GO_WITH_POINTS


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
