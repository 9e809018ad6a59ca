"""Working out what separates the cells of a text file."""

import csv
import re
from collections import Counter

from mixviz.data.tables.spelling import COMMENT, Kind, filled, has_number, kind, kinds_of

# In order of trust: a tab is seldom anything else, a comma or a space often is.
SEPARATORS = {
    "\t": "Tab",
    ";": "Semicolon",
    "|": "Vertical bar",
    ",": "Comma",
    " ": "Spaces",
    "": "None (one column)",
}
# Stands in for runs of spaces, or for no separator at all, where a parser wants one character.
UNIT_SEPARATOR = "\x1f"
_PLAIN = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*)?")
WORD = re.compile(r'"[^"]*"(?!\S)|[^ \t\r\n]+')


def split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        return [[word.strip('"') for word in WORD.findall(line)] for line in lines]
    return list(csv.reader(lines, delimiter=separator or UNIT_SEPARATOR, skipinitialspace=True))


def usual_width(rows: list[list[str]]) -> int:
    """The number of cells in the rows that make up most of the table."""
    widths = Counter(len(row) for row in rows if filled(row) and not COMMENT.match(row[0]))
    return max(widths, key=lambda width: widths[width] * min(width, 3), default=1)


def find_separator(lines: list[str]) -> str:
    """The separator under which the first lines look most like a table."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not COMMENT.match(line) or _is_numbered(line)] or lines
    text = "".join(lines)
    merits = {
        separator: merit
        for separator in SEPARATORS
        if separator and separator in text and (merit := _merit(lines, separator))
    }
    return max(merits, key=merits.__getitem__, default="")


def _is_numbered(line: str) -> bool:
    """Whether a line that starts like a comment is a row, such as "#1,2.5" or "#,mass"."""
    return bool(re.match(r"#\S*[,;\t|]", line))


def _merit(lines: list[str], separator: str) -> tuple[bool, ...] | None:
    rows = split(lines, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return None
    width = max(reversed(widths), key=widths.__getitem__)
    first = next(i for i, row in enumerate(rows) if len(row) == width)
    if 2 * widths.total() <= len(rows) - first:
        return None
    body = [row for row in rows if len(row) == width][-8:]
    numbers = [row for row in body if has_number(row)]
    start = next((i for i, row in enumerate(rows) if len(row) == width and has_number(row)), 0)
    named = any(
        len(row) > 1 and (len(row) == width or len(filled(row)) == len(filled(body[-1])))
        for row in rows[:start]
    )
    if separator in ", " and _is_one_number_a_line(lines, rows):
        return None
    if separator == " " and not numbers:
        return None
    only_numbers = all(Kind.TEXT not in kinds_of(row) for row in numbers)
    return (widths[width] > 1, bool(numbers), named, bool(numbers) and only_numbers)


def _is_one_number_a_line(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether lines such as "1,5" are one column. Alone and alike, they are taken as several."""
    first = next((i for i, line in enumerate(lines) if kind(line) is Kind.NUMBER), None)
    if first is None or len(rows) < len(lines) or (first and len(rows[first - 1]) > 1):
        return False
    kinds = [kind(line) for line in lines[first:]]
    if kinds.count(Kind.NUMBER) < 0.8 * (len(kinds) - kinds.count(Kind.BLANK)):
        return False
    numbers = [row for row, seen in zip(rows[first:], kinds, strict=False) if seen is Kind.NUMBER]
    plain = all(_PLAIN.fullmatch(cell) for row in numbers for cell in row)
    return first > 0 or not plain or len(set(map(len, numbers))) > 1
