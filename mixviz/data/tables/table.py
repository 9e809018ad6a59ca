"""What reading a file gives back."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Spellings that say more than their value: 007, +44, a 20-digit ID, 12%, $5.
_MORE_THAN_A_NUMBER = r"^\s*(-?0\d|\+|-?\d{16,}\s*$)|[^-+−\d.,eE\s\x{a0}\x{202f}'’]"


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
    format: Literal["text", "excel", "parquet"]
    sheets: tuple[str, ...] = ()

    @cached_property
    def verbatim(self) -> frozenset[str]:
        """Numeric columns to export from `cells`, since their numbers would lose something."""
        return frozenset(
            name for name in self.frame if _says_more(self.cells[name], self.frame[name])
        )


def _says_more(cells: pa.ChunkedArray, values: pd.Series) -> bool:
    if values.dtype.kind not in "if" or pa.types.is_floating(cells.type):
        return False
    found = pc.match_substring_regex(cells.cast(pa.string()), _MORE_THAN_A_NUMBER)
    return bool(pc.any(found.filter(values.notna().to_numpy())).as_py())
