"""From a grid of text to a table: which columns hold numbers, and what could not be read."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.data.tables.decimals import MARKS, choose_marks
from mixviz.data.tables.grid import Grid, mask
from mixviz.data.tables.header import unique_names
from mixviz.data.tables.numbers import parse, present, sample, whole_if_possible
from mixviz.data.tables.plain import plain_columns
from mixviz.data.tables.spelling import (
    MAX_COMPOSED,
    MISSING_TEXT,
    PADDING,
    Kind,
    count,
    kind,
    quote,
)
from mixviz.data.tables.table import Format, Settings, Table
from mixviz.data.threads import each
from mixviz.errors import InputError

_MAX_COLUMN_NOTES = 8
_TOP_ROWS = 8
_MISSING = pa.array(sorted(MISSING_TEXT))

Values: TypeAlias = np.ndarray | pd.Series


def build_table(
    grid: Grid,
    written_names: list[str],
    notes: list[str],
    settings: Settings,
    format: Format,
) -> Table:
    """Type the columns. `settings.decimal` is the user's choice, or None to work it out."""
    if not len(grid):
        raise InputError("The table has column names but no rows of data.")
    # Separators at the ends of lines leave columns with neither a name nor a cell.
    kept = [
        j for j, name in enumerate(written_names) if name.strip() or _has_cells(grid.columns[j])
    ]
    names, renamed = unique_names([written_names[j] for j in kept])
    texts = {j: _unstored(grid, j) for j in kept}
    # Most columns hold nothing but plain numbers, and need no closer look.
    tops = grid.part(0, _TOP_ROWS)
    plain = plain_columns({j: texts[j] for j in kept if j not in grid.stored}, tops, len(grid))
    examples = {j: tops[j] if j in plain else sample(texts[j]) for j in kept}
    likely = {
        j: texts[j] for j in kept if j in plain or j in grid.stored or _looks_numeric(examples[j])
    }
    if settings.decimal:
        marks = dict.fromkeys(likely, settings.decimal)
    else:
        spelt = {j: column.mark for j, column in plain.items()}
        marks = choose_marks(likely, examples, spelt, grid, settings.separator)
    columns: dict[int, Values] = {
        j: values for j, (values, mark) in plain.items() if marks.get(j, mark) == mark
    }
    others = {j: name for j, name in zip(kept, names, strict=True) if j not in columns}

    def convert(j: int) -> tuple[Values, list[str]]:
        if j not in likely:
            return as_text(grid.columns[j]), []
        return _convert(grid, j, others[j], texts[j], marks.get(j, "."), examples[j])

    remarks = []
    for j, converted in zip(others, each(convert, others, len(grid)), strict=True):
        columns[j] = converted[0]
        remarks += converted[1]
    used = sorted(set(marks.values()))
    if "," in used:
        mixed = " in some columns and the point in others" if "." in used else ""
        notes = [*notes, f"Read the comma as the decimal mark{mixed}."]
    return Table(
        pd.DataFrame({name: columns[j] for j, name in zip(kept, names, strict=True)}, copy=False),
        pa.table([grid.columns[j] for j in kept], names),
        (*notes, *renamed, *_abridged(remarks)),
        replace(settings, decimal=None if len(used) > 1 else next(iter(used or MARKS))),
        format,
    )


def as_text(cells: pa.ChunkedArray) -> pd.Series:
    cells = pc.utf8_trim(cells, PADDING)
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        short = pc.less_equal(pc.utf8_length(cells), MAX_COMPOSED)
        cells = pc.coalesce(pc.utf8_normalize(pc.if_else(short, cells, None), "NFC"), cells)
    return pd.Series(pc.if_else(pc.is_in(cells, _MISSING), None, cells), dtype="str")


def _unstored(grid: Grid, j: int) -> pa.ChunkedArray:
    cells = grid.columns[j]
    return pc.if_else(np.isnan(grid.stored[j]), cells, "") if j in grid.stored else cells


def _has_cells(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim(cells, PADDING), "")).as_py())


def _looks_numeric(examples: list[str]) -> bool:
    # Generous, because this is a sample: the whole column has the last word.
    return 4 * sum(kind(cell) is Kind.NUMBER for cell in examples) >= len(examples)


def _convert(
    grid: Grid, j: int, name: str, cells: pa.ChunkedArray, decimal: str, examples: list[str]
) -> tuple[Values, list[str]]:
    stored = grid.stored.get(j)
    # Among stored numbers, a few cells such as "300 g" do not set the column's unit.
    rule = stored is None or 2 * np.isnan(stored).sum() > len(stored)
    numbers = parse(cells, decimal, examples if rule else [])
    values = numbers.values
    if stored is not None:
        values = np.where(np.isnan(stored), values, stored)
    notes = [f"Read {quote(name)} without its {quote(numbers.unit)}."] if numbers.unit else []
    unread = ~np.isfinite(values)
    if unread.any():
        values[unread] = np.nan
        bad = np.flatnonzero(unread)[mask(present(cells.filter(unread)).is_valid())]
        if len(bad):
            first = f"the first is {quote(cells[bad[0]].as_py())} in {grid.place(bad[0])}"
            if len(bad) > len(values) - unread.sum():
                note = f"Kept {quote(name)} as text, since most of its cells are not numbers"
                return as_text(grid.columns[j]), [f"{note}; {first}."]
            note = f"Left {count(len(bad), 'cell')} of {quote(name)} empty, as not a number"
            notes.append(f"{note}; {first}.")
    return whole_if_possible(values[None])[0], notes


def _abridged(notes: list[str]) -> list[str]:
    if len(notes) <= _MAX_COLUMN_NOTES + 1:
        return notes
    more = len(notes) - _MAX_COLUMN_NOTES
    return [*notes[:_MAX_COLUMN_NOTES], f"There are {more:,} more such notes on other columns."]
