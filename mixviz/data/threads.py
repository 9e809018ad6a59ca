"""Sharing work on columns among the cores. Arrow and NumPy release the interpreter lock."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_A_THREAD = 10_000


def each(work: Callable[[Task], Result], tasks: Collection[Task], cells: int) -> list[Result]:
    """The result of each task, in order. `cells` is about how many a task has."""
    if cells < _WORTH_A_THREAD or len(tasks) < 2:
        return list(map(work, tasks))
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(work, tasks))
