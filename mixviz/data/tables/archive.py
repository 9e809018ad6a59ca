"""Measuring an xlsx file before it is read: a small archive can ask for any amount of memory."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from mixviz.arrays import Ints
from mixviz.data.tables.limits import (
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    MB,
    check_bytes,
    check_shape,
)
from mixviz.data.tables.spelling import quote
from mixviz.errors import InputError

_UNPACKED = "Unpacked, the workbook"
# The address of a cell that is more than formatting: its tag does not close itself.
_ADDRESS = rb""" r=["']%s["'][^>/]*>"""
_COLUMN, _ROW = (re.compile(_ADDRESS % part) for part in (rb"([A-Z]+)\d+", rb"[A-Z]+(\d+)"))
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]*>\s*<[\w:]*v>(\d+)""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")


class Archive:
    """The parts of a workbook whose unpacked size is within the limit."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        if "xl/workbook.xml" not in self._zip.namelist():
            raise InputError(
                "The file is a zip archive but not an xlsx workbook. Unpack it, or save the table "
                "as xlsx or CSV."
            )
        size = sum(part.file_size for part in self._zip.infolist())
        check_bytes(size, MAX_UNPACKED_BYTES, _UNPACKED)
        self._string_sizes: Ints = np.zeros(1, np.intp)
        # Reading a part to its end fails if it is larger than it claims. Sheets are read when used.
        for name in self._zip.namelist():
            if name.lower().endswith("sharedstrings.xml"):
                self._string_sizes = self._measure_strings(name)
            elif "worksheets/" not in name:
                for _ in self._blocks(name):
                    pass

    def check_sheet(self, sheet: str) -> None:
        """Calamine fills the rectangle up to the farthest cell, with a copy of each shared text."""
        rows = columns = text = 0
        for block in self._blocks(self._part_of(sheet)):
            rows = max([rows, *map(int, set(_ROW.findall(block)))])
            columns = max([columns, *map(_column_number, set(_COLUMN.findall(block)))])
            advice = (
                f"The sheet {quote(sheet)} reaches row {rows:,} and column {columns:,}: delete "
                "any stray cells far from the table, or save it as CSV."
            )
            check_shape(rows, columns, MAX_SHEET_CELLS, advice)
            used = np.array(_SHARED_CELL.findall(block), "S18").astype(np.intp)
            text += int(self._string_sizes.take(used, mode="clip").sum())
            check_bytes(text, MAX_UNPACKED_BYTES, _UNPACKED)

    def _part_of(self, sheet: str) -> str:
        book = ElementTree.fromstring(self._zip.read("xl/workbook.xml"))
        links = ElementTree.fromstring(self._zip.read("xl/_rels/workbook.xml.rels"))
        ids = {
            entry.get("name"): value
            for entry in book.iterfind("{*}sheets/*")
            for key, value in entry.items()
            if key.endswith("}id")
        }
        target = {link.get("Id"): link.get("Target", "") for link in links}[ids[sheet]]
        return target[1:] if target.startswith("/") else f"xl/{target}"

    def _measure_strings(self, name: str) -> Ints:
        """The bytes from the start of each shared text to the next."""
        starts, done = [], 0
        for block in self._blocks(name):
            found = (done + tag.start() for tag in _SHARED_STRING.finditer(block))
            starts.append(np.fromiter(found, np.intp))
            done += len(block)
        return np.diff(np.concatenate([*starts, [done, done]]))

    def _blocks(self, name: str) -> Iterator[bytes]:
        """A part in pieces, each cut before a tag."""
        with self._zip.open(name) as part:
            rest = b""
            while more := part.read(4 * MB):
                block = rest + more
                cut = block.rfind(b"<", -1000)
                block, rest = (block, b"") if cut < 0 else (block[:cut], block[cut:])
                yield block
            yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))
