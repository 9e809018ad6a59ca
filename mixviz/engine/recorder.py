"""Collects what a batch of runs did, iteration by iteration, and deals it out as traces."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.events import RESTARTS, Event, Stop
from mixviz.engine.family import Family
from mixviz.engine.params import Params, join, take
from mixviz.engine.state import State
from mixviz.engine.trace import Trace


class TraceRecorder:
    def __init__(self, family: Family, r: int, max_iter: int) -> None:
        self._family = family
        self._params: list[Params] = []
        self._rows: list[Params] = []
        self._events: dict[int, list[Event]] = defaultdict(list)
        self._ends = [(Stop.MAX_ITER, max_iter)] * r

    def record(self, runs: Ints, state: State, halfway: Floats | None) -> None:
        row = {"run": runs, "objective": state.objective, "fit": state.stats["fit"]}
        self._rows.append(row if halfway is None else row | {"halfway": halfway})
        self._params.append(state.params)

    def note(self, run: int, event: Event) -> None:
        self._events[run].append(event)

    def restarts(self, run: int) -> int:
        return sum(event.kind in RESTARTS for event in self._events[run])

    def stop(self, runs: Iterable[int], why: Stop, n_iter: int) -> None:
        for run in runs:
            self._ends[run] = (why, n_iter)

    def traces(self, labels: Ints | None) -> list[Trace]:
        rows, params = join(self._rows), join(self._params)
        if len(self._ends) > 1:
            by_run = np.argsort(rows["run"], kind="stable")
            rows, params = take(rows, by_run), take(params, by_run)
        halfway = rows.get("halfway", np.empty(0))
        edges = [0, *np.bincount(rows["run"]).cumsum().tolist()]
        return [
            Trace(
                self._family,
                take(params, slice(low, high)),
                rows["objective"][low:high],
                rows["fit"][low:high],
                halfway[low + 1 : high],
                tuple(self._events.get(run, ())),
                *self._ends[run],
                labels,
            )
            for run, (low, high) in enumerate(pairwise(edges))
        ]
