"""How each listed encoding reads a text that is not UTF-8, so that a person can choose by sight."""

import csv
from itertools import filterfalse, islice

from mixviz.data.tables.encodings import ENCODINGS, as_utf8
from mixviz.data.tables.header import find_header
from mixviz.data.tables.limits import check_text_shape
from mixviz.data.tables.separators import find_separator, split
from mixviz.data.tables.spelling import filled
from mixviz.data.tables.text import check_is_table, head_lines
from mixviz.errors import InputError

_WORDS = 6


def encoding_previews(data: bytes, header_row: int | None = None) -> dict[str, tuple[str, ...]]:
    """For each encoding that gives a table: the first names, then cells, that are not ASCII."""
    previews = {}
    for encoding in ENCODINGS:
        try:
            previews[encoding] = _words(as_utf8(data, encoding)[0], header_row)
        except (InputError, csv.Error):
            continue
        if encoding == "utf_8":
            return {}
    return {encoding: words for encoding, words in previews.items() if words}


def _words(text: bytes, header_row: int | None) -> tuple[str, ...]:
    head = head_lines(text, header_row or 0)
    check_is_table("".join(head))
    separator = find_separator(head[max((header_row or 0) - 1, 0) :])
    rows = split(head, separator)
    check_text_shape(len(rows), max(map(len, rows), default=0), len(text))
    header = find_header(rows, header_row, "line")
    if header.start >= len(rows):
        return ()
    special = islice(filterfalse(bytes.isascii, text.splitlines()[header.start :]), _WORDS)
    cells = [cell for line in special for cell in split([line.decode()], separator)[0]]
    words = filterfalse(str.isascii, filled([*header.names, *cells]))
    return tuple(dict.fromkeys(words))[:_WORDS] or tuple(filled(header.names))[:_WORDS]
