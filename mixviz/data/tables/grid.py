"""Cells on their way from a file to a table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from mixviz.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Grid:
    """The cells below the header as text, with where each row stands in its file."""

    columns: list[pa.ChunkedArray]
    lines: Ints
    line_word: str
    # By column, the cells that a workbook holds as numbers (NaN elsewhere): they need no parsing.
    stored: dict[int, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]:,}"

    def rows(self, start: int, stop: int) -> list[list[str]]:
        columns = (column[start:stop].to_pylist() for column in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def without(self, dropped: Bools) -> "Grid":
        n = len(self) - int(dropped.sum())
        # Rows at the end go without copying the rest.
        at_end = not dropped[:n].any()
        kept = slice(n) if at_end else ~dropped
        return replace(
            self,
            columns=[cells[:n] if at_end else cells.filter(kept) for cells in self.columns],
            lines=self.lines[kept],
            stored={j: values[kept] for j, values in self.stored.items()},
        )


def mask(flags: pa.ChunkedArray) -> Bools:
    return np.array(flags.to_numpy(zero_copy_only=False), dtype=bool)
