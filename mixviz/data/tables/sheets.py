"""A workbook's cells, read in a process of their own that is stopped at a limit.

Calamine fills the rectangle up to a sheet's farthest cell, with a copy of each shared text, so a
small file of any format can ask for any amount of memory.
"""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from mixviz.data.tables.limits import (
    MAX_SHEET_CELLS,
    MB,
    check_shape,
    workbook_memory,
    workbook_seconds,
)
from mixviz.data.tables.spelling import quote
from mixviz.errors import InputError

DAMAGED = (
    "The workbook cannot be opened: it is damaged, protected by a password or not from Excel. "
    "Save it again as xlsx or CSV."
)
_ADVICE = (
    "Delete any stray cells far from the table (in Excel, Ctrl+End goes to the last) and any long "
    "text that many cells repeat, or save the table as CSV."
)
_WORKER = Path(__file__).with_name("calamine_worker.py")
_POLL_SECONDS = 0.005

# The rows that hold something, by their place in the sheet from 0. All have one length.
Rows = dict[int, list[object]]


@contextmanager
def open_workbook(data: bytes) -> Iterator["Workbook"]:
    # -P keeps this folder's modules from hiding Python's own.
    command, pipe = [sys.executable, "-P", str(_WORKER)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as worker:
        try:
            yield Workbook(worker, data)
        finally:
            worker.kill()
            with suppress(OSError):
                worker.communicate()


class Workbook:
    """`sheets` says of each sheet of cells whether it is visible."""

    def __init__(self, worker: subprocess.Popen, data: bytes) -> None:
        assert worker.stdin and worker.stdout
        self._requests, self._answers = worker.stdin, worker.stdout
        self._memory, self._seconds = workbook_memory(len(data)), workbook_seconds(len(data))
        self._failure = DAMAGED
        process = psutil.Process(pickle.load(self._answers))
        threading.Thread(target=self._watch, args=(process,), daemon=True).start()
        self.sheets: dict[str, bool] = self._ask(data)

    def rows(self, sheet: str) -> Rows:
        height, width = self._ask(sheet)
        reach = f"The sheet {quote(sheet)} reaches row {height:,} and column {width:,}."
        check_shape(height, width, MAX_SHEET_CELLS, f"{reach} {_ADVICE}")
        rows: Rows = {}
        while batch := self._receive():
            rows |= batch
        return rows

    def _ask(self, request: bytes | str) -> Any:
        # If the worker has ended, receiving says why.
        with suppress(OSError):
            pickle.dump(request, self._requests)
            self._requests.flush()
        return self._receive()

    def _receive(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise InputError(self._failure) from None
        if isinstance(answer, str):
            # Calamine itself refuses the largest rectangles.
            raise InputError(self._too_large if "limit exceeded" in answer else DAMAGED)
        return answer

    def _watch(self, process: psutil.Process) -> None:
        """Stop the worker at a limit. Not every operating system would enforce one."""
        with suppress(psutil.Error):
            while (
                process.memory_info().rss <= self._memory
                and sum(process.cpu_times()[:2]) <= self._seconds
            ):
                time.sleep(_POLL_SECONDS)
            self._failure = self._too_large
            process.kill()

    @property
    def _too_large(self) -> str:
        return (
            f"The workbook needs more than a file of its size may take: {self._memory // MB:,} MB "
            f"of memory and {self._seconds:,.0f} seconds. {_ADVICE}"
        )
