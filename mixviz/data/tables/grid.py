"""Cells on their way from a file to a table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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

    def part(self, start: int, stop: int) -> list[list[str]]:
        """Each column's cells in some rows."""
        cells = end_to_end([column.slice(start, stop - start) for column in self.columns])
        return np.reshape(cells.to_numpy(), (len(self.columns), -1)).tolist()

    def rows(self, start: int, stop: int) -> list[list[str]]:
        return [list(row) for row in zip(*self.part(start, stop), strict=True)]

    def without(self, dropped: Bools) -> "Grid":
        if not dropped.any():
            return self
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


def end_to_end(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Several columns as one, since each call to Arrow costs as much as a thousand cells."""
    if len(columns) == 1:
        return columns[0]
    return pa.chunked_array([pa.concat_arrays([part for c in columns for part in c.chunks])])


def joined(cells: pa.Array, between: str) -> pa.Scalar:
    """All cells as one text."""
    whole = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    return pc.binary_join(whole, pa.scalar(between, cells.type))[0]


def first_bytes(cells: pa.ChunkedArray) -> np.ndarray:
    """The first byte of each cell, and 0 for an empty one."""
    parts = []
    for part in cells.chunks:
        _, offsets, text = part.buffers()
        starts = np.frombuffer(offsets, np.int32, len(part) + 1, 4 * part.offset)
        codes = np.frombuffer(text or b"\0", np.uint8)
        parts.append(codes.take(starts[:-1], mode="clip") * (starts[:-1] < starts[1:]))
    return np.concatenate(parts)


def mask(flags: pa.ChunkedArray) -> Bools:
    return np.array(flags.to_numpy(zero_copy_only=False), dtype=bool)
