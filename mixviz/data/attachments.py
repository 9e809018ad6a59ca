"""A visitor's files that only one page can use: an image, or a table with no numbers."""

from dataclasses import dataclass
from typing import Literal

from mixviz.data.images import png_bytes, read_image
from mixviz.data.source import Source, digest_of
from mixviz.data.tables import Table, read_table

Kind = Literal["image", "table"]


@dataclass(frozen=True, eq=False)
class Attachment:
    """`content` is a file that gives this attachment again. An image has no `source`."""

    kind: Kind
    name: str
    content: bytes
    source: Source | None = None
    encoding: str | None = None


def read_attachment(
    kind: Kind, name: str, content: bytes, encoding: str | None = None
) -> Attachment:
    """Only an image's shrunken pixels are kept, and so not where or when it was taken."""
    if kind == "image":
        return Attachment(kind, name, png_bytes(read_image(content)))
    return table_attachment(name, content, read_table(content, encoding=encoding))


def table_attachment(name: str, content: bytes, table: Table) -> Attachment:
    encoding = table.settings.encoding
    source = Source(name, table.frame, digest_of(content, encoding), ())
    return Attachment("table", name, content, source, encoding)
