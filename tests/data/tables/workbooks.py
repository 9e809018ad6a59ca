"""Small workbooks for tests."""

import io
import struct
import zipfile

import xlsxwriter

TABLE = [["x", "y"], [1.234, 5], [2.345, 6], [3.456, 7]]
_FREE, _END, _FAT = -1, -2, -3


def xlsx(sheets, at=(0, 0), finish=lambda book, sheet: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(at[0] + i, at[1], row)
        finish(book, sheet)
    return file.getvalue()


def rezipped(data, change):
    """An archive with `change` applied to each of its parts."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def xls(cells):
    """One BIFF8 sheet, from numbers and ASCII texts by (row, column)."""

    def record(code, form="", *values, tail=b""):
        body = struct.pack(f"<{form}", *values) + tail
        return struct.pack("<HH", code, len(body)) + body

    texts = list(dict.fromkeys(cell for cell in cells.values() if isinstance(cell, str)))
    spelt = b"".join(struct.pack("<HB", len(text), 0) + text.encode() for text in texts)
    start = record(0x809, "HH12x", 0x600, 5)
    rest = record(0xFC, "II", len(texts), len(texts), tail=spelt) + record(0x0A)
    entry = record(0x85, "IHH", len(start) + 16 + len(rest), 0, 4, tail=b"Data")
    sheet = b"".join(
        record(0xFD, "HHHI", *place, 0, texts.index(cell))
        if isinstance(cell, str)
        else record(0x203, "HHHd", *place, 0, cell)
        for place, cell in cells.items()
    )
    return _compound(
        start + entry + rest + record(0x809, "HH12x", 0x600, 16) + sheet + record(0x0A)
    )


def _compound(stream):
    """A compound file: header, the stream, one sector of directory, then the allocation table."""

    def entry(name, kind, child, first, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", name, len(name), kind, 1, -1, -1, child, first, size)

    n = max(-(-len(stream) // 512), 8)
    tables = n // 127 + 1
    chain = [*range(1, n), _END, _END, *[_FAT] * tables]
    places = [*range(n + 1, n + 1 + tables), *[_FREE] * (109 - tables)]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x2i4x5i109i", 62, 3, 0xFFFE, 9, 6, tables, n, 4096, _END, 0, _END, 0, *places
    )
    directory = entry("Root Entry", 5, 1, _END, 0) + entry("Workbook", 2, -1, 0, 512 * n)
    table = struct.pack(f"<{len(chain)}i", *chain).ljust(512 * tables, b"\xff")
    return header + stream.ljust(512 * n, b"\0") + directory.ljust(512, b"\0") + table
