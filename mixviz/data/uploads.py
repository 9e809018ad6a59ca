"""A visitor's own file, read and given first choices."""

from dataclasses import dataclass
from typing import Any

from mixviz.data.columns import suggest_columns, suggest_label
from mixviz.data.source import Source, digest_of
from mixviz.data.tables import Table, read_table
from mixviz.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class Upload(Source):
    """`content` read with `overrides` gives `table`."""

    content: bytes
    overrides: dict[str, Any]
    table: Table
    passed_over: dict[str, str]


def read_upload(name: str, content: bytes, **overrides: Any) -> Upload:
    """Read a file, with any of `read_table`'s keywords."""
    overrides = {key: value for key, value in sorted(overrides.items()) if value is not None}
    table = read_table(content, **overrides)
    label = suggest_label(table.frame)
    columns, passed_over = suggest_columns(table.frame, label)
    if not columns:
        raise InputError("No column holds numbers that vary, so there is nothing to cluster.")
    return Upload(
        name,
        table.frame,
        digest_of(content, overrides),
        columns,
        label,
        standardise=True,
        notes=table.notes,
        content=content,
        overrides=overrides,
        table=table,
        passed_over=passed_over,
    )
