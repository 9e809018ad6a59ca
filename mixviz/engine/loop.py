"""The one loop: summarise, update, record. It advances a batch of runs together."""

from dataclasses import dataclass

import numpy as np

from mixviz.arrays import Bools, Floats, Ints
from mixviz.engine.events import JUMPS, RESTARTS, Event, Kind, Stop
from mixviz.engine.family import Family, Rngs, Step
from mixviz.engine.params import Params, take
from mixviz.engine.progress import Progress
from mixviz.engine.recorder import TraceRecorder
from mixviz.engine.squarem import FIRST_MAX_STEP, leap
from mixviz.engine.state import State, halfway, state_of
from mixviz.engine.trace import Trace

_RESTARTS_PER_COMPONENT = 10
# With leaps, the gain is taken over three of them, so that a plateau gets three tries to end.
_LEAPING_WINDOW = 6


@dataclass(frozen=True)
class FitOptions:
    """When to stop, and what to record. `tol` means what it does in scikit-learn."""

    tol: float = 1e-8
    max_iter: int = 1000
    half_steps: bool = False
    # The iteration after which every second step of EM may leap ahead; None keeps it textbook.
    squarem_from: int | None = None
    # For a run that goes on from another: the objective one update before its start.
    previous: float = np.inf


@dataclass
class _Going:
    """The runs that have not ended, and what the loop remembers about each."""

    runs: Ints
    rngs: Rngs
    state: State
    earlier: Params
    recent: list[Floats]  # Past objectives, oldest first; infinite where unknown.
    reach: Floats

    def keep(self, kept: Bools) -> None:
        rows = np.flatnonzero(kept)
        self.runs, self.reach = self.runs[rows], self.reach[rows]
        self.rngs = [self.rngs[row] for row in rows.tolist()]
        self.state, self.earlier = self.state.take(rows), take(self.earlier, rows)
        self.recent = [past[rows] for past in self.recent]

    def forget(self, row: int) -> None:
        others = np.arange(len(self.runs)) != row
        self.recent = [np.where(others, past, np.inf) for past in self.recent]


def run(
    family: Family,
    X: Floats,
    starts: Params,
    fit_options: FitOptions,
    rngs: Rngs | None = None,
    progress: Progress | None = None,
) -> list[Trace]:
    """Run a batch of starts to their ends. `rngs`, one to a run, serve families that draw."""
    r, k = starts["weights"].shape
    threshold, e_step = (
        family.threshold(X, fit_options.tol),
        family.e_step(X, k, fit_options.max_iter),
    )
    leaps = fit_options.squarem_from is not None and family.metric(starts) is not None
    going = _Going(
        runs=np.arange(r),
        rngs=[np.random.default_rng(0)] * r if rngs is None else rngs,
        state=state_of(family, starts, e_step(starts, None)),
        earlier=starts,
        recent=[np.full(r, fit_options.previous)] * (_LEAPING_WINDOW if leaps else 1),
        reach=np.full(r, FIRST_MAX_STEP),
    )
    book = TraceRecorder(family, r, fit_options.max_iter)
    book.record(going.runs, going.state, going.state.objective if fit_options.half_steps else None)

    for iteration in range(1, fit_options.max_iter + 1):
        state = going.state
        params, events = family.update(X, state.stats, state.params, going.rngs)
        if events:
            events = _restart(family, X, book, going, Step(params, events))
        settled = family.settled(state.params, params, state.objective - going.recent[0], threshold)
        going.recent = [*going.recent[1:], state.objective]
        if events or np.count_nonzero(settled):
            moving = _take_note(book, going, Step(params, events), settled, iteration)
            if not moving.any():
                break
            if not moving.all():
                going.keep(moving)
                state, params, settled = going.state, take(params, moving), settled[moving]

        if (
            leaps
            and not events
            and iteration > (fit_options.squarem_from or 0)
            and iteration % 2 == 0
        ):
            after, leapt, going.reach = leap(
                family, X, going.earlier, state, params, going.reach, going.rngs
            )
            for leaper in going.runs[leapt].tolist():
                book.note(leaper, Event(iteration, Kind.LEAP, None))
        else:
            after = state_of(family, params, e_step(params, state))
        book.record(
            going.runs, after, halfway(family, X, state, after) if fit_options.half_steps else None
        )
        going.earlier, going.state = state.params, after

        if np.count_nonzero(settled):
            if settled.all():
                break
            going.keep(~settled)
        if progress:
            progress(max(1 - len(going.runs) / r, iteration / fit_options.max_iter))
    labels = going.state.stats.get("labels") if r == 1 else None
    return book.traces(None if labels is None else labels[0, : len(X)])


def _restart(
    family: Family, X: Floats, book: TraceRecorder, going: _Going, step: Step
) -> list[tuple[int, Kind, int]]:
    """Make the restarts that a step asks for, in place. Its events then say of what kind."""
    failed = np.zeros(step.params["weights"].shape, bool)
    for row, kind, component in step.events:
        failed[row, component] |= kind is Kind.RESTART
    made = {}
    for row in np.flatnonzero(failed.any(axis=1)).tolist():
        first = not book.restarts(going.runs[row])
        made[row] = family.restart(X, take(step.params, row), failed[row], going.rngs[row], first)
    return [(row, made[row] if kind is Kind.RESTART else kind, j) for row, kind, j in step.events]


def _take_note(
    book: TraceRecorder, going: _Going, step: Step, settled: Bools, iteration: int
) -> Bools:
    """Log events and stops, clear `settled` after a jump, and say which runs take the step."""
    moving = ~settled
    for name, values in step.params.items():
        moving |= (values != going.state.params[name]).reshape(len(values), -1).any(axis=1)
    most_restarts = _RESTARTS_PER_COMPONENT * step.params["weights"].shape[1]
    collapsed = {}
    for row, kind, component in step.events:
        run = going.runs[row]
        if kind is Kind.COLLAPSE or (kind in RESTARTS and book.restarts(run) >= most_restarts):
            collapsed[row] = component
    for row, kind, component in step.events:
        if row not in collapsed:
            book.note(going.runs[row], Event(iteration, kind, component))
            if kind in JUMPS:
                going.forget(row)
                settled[row] = False
    book.stop(going.runs[settled].tolist(), Stop.CONVERGED, iteration)
    for row, component in collapsed.items():
        book.note(going.runs[row], Event(iteration - 1, Kind.COLLAPSE, component))
        book.stop([going.runs[row]], Stop.COLLAPSED, iteration - 1)
        moving[row] = False
    return moving
