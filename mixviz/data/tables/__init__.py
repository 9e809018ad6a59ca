"""Reading tables as people save them: delimited text, Excel workbooks and Parquet."""

from mixviz.data.tables.decimals import AmbiguousMarkError
from mixviz.data.tables.encodings import ENCODINGS
from mixviz.data.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from mixviz.data.tables.previews import encoding_previews
from mixviz.data.tables.read import format_of, read_table
from mixviz.data.tables.separators import SEPARATORS
from mixviz.data.tables.table import Settings, Table

__all__ = [
    "ENCODINGS",
    "MAX_BYTES",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "SEPARATORS",
    "AmbiguousMarkError",
    "Settings",
    "Table",
    "encoding_previews",
    "format_of",
    "read_table",
]
