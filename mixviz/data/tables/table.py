"""What reading a file gives back."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.data.tables.grid import joined
from mixviz.data.threads import each

Format = Literal["text", "excel", "parquet"]

# Spellings that say more than their value: 007, +44, a 20-digit ID, 12%, $5.
_MORE_THAN_A_NUMBER = r"(?m)^\s*(-?0\d|\+|-?\d{16,}\s*$)|[^-+−\d.,eE\s\x{a0}\x{202f}'’]"


@dataclass(frozen=True)
class Settings:
    """How a file was read: the keywords of `read_table`, None where one does not apply."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None

    def keywords(self) -> dict[str, Any]:
        """Arguments that make `read_table` repeat this reading."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds the values, and `cells` the same rows and columns as they were written."""

    frame: pd.DataFrame
    cells: pa.Table
    notes: tuple[str, ...]
    settings: Settings
    format: Format
    sheets: tuple[str, ...] = ()

    @cached_property
    def verbatim(self) -> frozenset[str]:
        """Numeric columns to export from `cells`, since their numbers would lose something."""
        numeric = [name for name, dtype in self.frame.dtypes.items() if dtype.kind in "if"]
        return frozenset(compress(numeric, each(self._says_more, numeric, len(self.frame))))

    def _says_more(self, name: str) -> bool:
        cells, values = self.cells[name], self.frame[name]
        if pa.types.is_floating(cells.type):
            return False
        cells = cells.filter(values.notna().to_numpy()) if values.hasnans else cells
        # One search through a long text is several times quicker than one in each cell.
        texts = (joined(part, "\n") for part in cells.cast(pa.string()).chunks)
        return any(pc.match_substring_regex(text, _MORE_THAN_A_NUMBER).as_py() for text in texts)
