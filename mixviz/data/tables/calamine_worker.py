"""The script that runs Calamine for `workbook.py`. It imports little, so that it starts at once.

It reads pickles from standard input: a workbook's bytes, then names of sheets. It answers in
pickles too, and a failure is sent as its message.
"""

import copyreg
import io
import os
import pickle
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

_BATCH_ROWS = 1_000


def _answers() -> Iterator[object]:
    # On Windows the process that was started may be only a launcher of this one.
    yield os.getpid()
    book = CalamineWorkbook.from_filelike(io.BytesIO(pickle.load(sys.stdin.buffer)))
    yield {
        sheet.name: sheet.visible == SheetVisibleEnum.Visible
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }
    while True:
        yield from _sheet(book, pickle.load(sys.stdin.buffer))


def _sheet(book: CalamineWorkbook, name: str) -> Iterator[object]:
    """The last row and column, counting from 1; the filled rows in batches; an empty batch."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    yield (0, 0) if sheet.end is None else (sheet.end[0] + 1, sheet.end[1] + 1)
    if sheet.start is not None:
        margin, empty = [""] * sheet.start[1], [""] * sheet.width
        rows: Iterator[tuple[int, list]] = enumerate(sheet.iter_rows(preserve_errors=True))
        filled = ((i, margin + row) for i, row in rows if row != empty)
        while batch := dict(islice(filled, _BATCH_ROWS)):
            yield batch
    yield {}


def _as_text(error: CellError) -> Any:
    """Tells pickle to send a cell's error as its text, such as #DIV/0!."""
    return str, (error.value,)


def _send(answer: object) -> None:
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    copyreg.pickle(CellError, _as_text)
    try:
        for answer in _answers():
            _send(answer)
    except BaseException as error:  # A panic in Calamine is no Exception.
        _send(str(error))
