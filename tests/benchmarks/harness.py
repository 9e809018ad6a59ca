"""Timing side by side, and the rows that a benchmark reports."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    """One figure. `met` is None where there is no target."""

    case: str
    measured: str
    target: str = ""
    met: bool | None = None


def best_times(*functions, seconds=1.0, least=3):
    """The shortest time of each function. They take turns, so that noise strikes all alike."""
    for function in functions:
        function()
    best = [float("inf")] * len(functions)
    rounds, deadline = 0, time.perf_counter() + seconds
    while rounds < least or time.perf_counter() < deadline:
        rounds += 1
        for index, function in enumerate(functions):
            # The peers' idle threads spin for about 0.1 s, and would take a core from the next.
            time.sleep(0.13)
            turn_ends = time.perf_counter() + 0.03
            while (began := time.perf_counter()) < turn_ends:
                function()
                best[index] = min(best[index], time.perf_counter() - began)
    return best


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def ratio_row(case, ours, theirs, target):
    ratio = theirs / ours
    measured = f"{ratio:.1f}× ({duration(ours)} against {duration(theirs)})"
    return Row(case, measured, f"{target}×", ratio >= target)


def time_row(case, seconds, limit):
    return Row(case, duration(seconds), f"under {duration(limit)}", seconds < limit)
