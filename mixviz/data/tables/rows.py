"""Leaving out rows that are not data: empty ones, comments, repeated headers and footers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.arrays import Bools, Ints
from mixviz.data.tables.grid import Grid, first_bytes, mask
from mixviz.data.tables.spelling import (
    COMMENT,
    PADDING,
    Kind,
    count,
    filled,
    has_number,
    kind,
    quote,
)

FOOTER_ROWS = 20
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|summe|gesamt|mittelwert|moyenne|합계|총계|평균):?",
    re.I,
)
# These are also names of people and things, so they count only below a total.
_STATISTIC = re.compile(r"(min|max|median|sd|std|stdev|count|n)\w{0,4}\.?:?", re.I)
_REMARK = re.compile(r"(sources?|notes?|quelle|출처)\b|[*©]|\(?\d+ (rows|records)|.*: ", re.I)


def drop_non_data(grid: Grid, names: list[str]) -> tuple[Grid, list[str]]:
    """The grid with only its data rows, and notes on the others."""
    # Only a row that starts with one of these, or with nothing, can be one to leave out.
    starts = [character.encode()[0] for character in f"{PADDING}#`{names[0].strip(PADDING)[:1]}"]
    suspect = np.isin(np.arange(256), starts).take(first_bytes(grid.columns[0]))
    suspects = grid.without(~suspect)
    first = pc.utf8_trim(suspects.columns[0], PADDING)
    empty = _matching(suspects, first, [""] * len(names))
    kinds = {"comment": _comments(suspects, first, len(grid))}
    if len(names) > 1 and any(names):
        kinds["repeated header"] = _matching(suspects, first, names)
    skipped = {f"empty {grid.line_word}": _gaps(grid.lines, suspects.lines[empty])}
    skipped |= {what: suspects.lines[rows] for what, rows in kinds.items()}
    notes = [
        f"Skipped {count(len(lines), what)}, starting at {grid.line_word} {lines[0]:,}."
        for what, lines in skipped.items()
        if len(lines)
    ]
    dropped = suspect.copy()
    dropped[suspect] = np.logical_or.reduce([empty, *kinds.values()])
    grid = grid.without(dropped)
    if (end := _end_of_data(grid)) < len(grid):
        text = quote(" ".join(filled(grid.rows(end, end + 1)[0])))
        notes.append(
            f"Skipped {count(len(grid) - end, grid.line_word)} of totals or remarks below the "
            f"table, starting at {grid.place(end)}: {text}."
        )
        grid = grid.without(np.arange(len(grid)) >= end)
    return grid, notes


def _gaps(lines: Ints, empty: Ints) -> Ints:
    """The lines that are `empty` or absent from `lines`, down to the last that is neither."""
    if not len(empty) and lines[-1] - lines[0] < len(lines):
        return empty
    present = np.zeros(lines[-1] + 1, bool)
    present[lines], present[empty] = True, False
    last = np.flatnonzero(present).max(initial=0)
    return np.flatnonzero(~present[lines[0] : last]) + lines[0]


def _matching(grid: Grid, first: pa.ChunkedArray, cells: list[str]) -> Bools:
    found = mask(pc.equal(first, cells[0].strip(PADDING)))
    for column, cell in zip(grid.columns[1:], cells[1:], strict=True):
        if not found.any():
            break
        found[found] = mask(
            pc.equal(pc.utf8_trim(column.filter(found), PADDING), cell.strip(PADDING))
        )
    return found


def _comments(grid: Grid, first: pa.ChunkedArray, n: int) -> Bools:
    found = mask(pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "```")))
    # A column of "#1" or "#ff0000" is data, and so is any such row that goes on with numbers.
    if 2 * found.sum() > n or not found.any():
        return np.zeros_like(found)
    rows = grid.without(~found).rows(0, len(grid))
    found[found] = [bool(COMMENT.match(row[0])) and not has_number(row[1:]) for row in rows]
    return found


def _end_of_data(grid: Grid) -> int:
    start = max(len(grid) - 2 * FOOTER_ROWS, 0)
    end = len(grid)
    for i in range(len(grid) - 1, max(len(grid) - FOOTER_ROWS - 1, 0), -1):
        j, label = next(
            (j, text)
            for j, cells in enumerate(grid.columns)
            if (text := cells[i].as_py().strip(PADDING))
        )
        column = [cell.strip(PADDING) for cell in grid.columns[j][start:i].to_pylist()]
        if kind(label) is not Kind.TEXT or label in column:
            break
        row = grid.rows(i, i + 1)[0]
        if has_number(row):
            if _TOTAL.fullmatch(label):
                end = i
            elif not _STATISTIC.fullmatch(label):
                break
        elif _REMARK.match(label):
            end = i
        else:
            alone, misplaced = len(filled(row)) == 1, kind(column[0]) is Kind.NUMBER
            if not (alone or misplaced):
                break
            apart = grid.lines[i] > grid.lines[i - 1] + 1
            if apart or (alone and misplaced and len(row) > 1 and " " in label):
                end = i
    return end
