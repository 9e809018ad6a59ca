"""One bounded pool of threads for all kernels, which release the interpreter lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from mixviz.arrays import Floats

_MOST_PIECES = 8
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_THREADS = min(_CORES, _MOST_PIECES)
# In multiply-adds: about what it costs to wake a thread and wait for it.
_WORTH_A_THREAD = 1_000_000

_pool = ThreadPoolExecutor(max(1, _THREADS - 1), thread_name_prefix="mixviz")


def pieces_for(work: int) -> int:
    """How many pieces to cut the rows into. The machine has no say, so results repeat on any."""
    return 1 if work < 2 * _WORTH_A_THREAD else 2 if work < 16 * _WORTH_A_THREAD else _MOST_PIECES


def summed(
    kernel: Callable[..., None], r: int, work: int, shapes: list[tuple[int, ...]], *arguments: Any
) -> list[Floats]:
    """Sums over all rows, (r, *shape) each, from `kernel(begin, end, *arguments, pieces, *sums)`.

    A task is one piece of one run, and has its own zeros to add to. `work` is that of one run.
    """
    pieces = pieces_for(work)
    sums = [np.zeros((r * pieces, *shape)) for shape in shapes]
    share_out(kernel, r * pieces, r * work, *arguments, pieces, *sums)
    if pieces == 1:
        return sums
    return [part.reshape(r, pieces, *part.shape[1:]).sum(1) for part in sums]


def share_out(kernel: Callable[..., None], tasks: int, work: int, *arguments: Any) -> None:
    """Call `kernel(first_task, last_task, *arguments)` on ranges that cover all tasks."""
    threads = min(_THREADS, tasks, work // _WORTH_A_THREAD)
    if threads < 2:
        kernel(0, tasks, *arguments)
        return
    ranges = [(tasks * t // threads, tasks * (t + 1) // threads) for t in range(threads)]
    futures = [_pool.submit(kernel, *span, *arguments) for span in ranges[1:]]
    kernel(*ranges[0], *arguments)
    for future, span in zip(futures, ranges[1:], strict=True):
        # Work that the pool has not begun is taken back, so nobody queues behind a heavy job.
        if future.cancel():
            kernel(*span, *arguments)
        else:
            future.result()
