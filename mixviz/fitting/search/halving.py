"""Runs race each other: all go a few steps, and only the leaders go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.events import Stop
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import Params, join, take
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer

# Loose enough to be quick, and tight enough to rank optima. K-means' is a squared shift.
_RACING_TOL = 1e-6
# Legs this short are plain EM: leaps pay only once the first large moves are over.
_PLAIN_LEG = 12
# A run is hopeless if this many steps at its pace would leave it this far behind, for each point.
_HORIZON, _FAR_BEHIND = 30, 0.1
_SCORES_AT_ONCE = 10_000_000


@dataclass(frozen=True, eq=False)
class SuccessiveHalving:
    """The family, points and generator that all the races of one search share."""

    family: Family
    X: Floats
    rng: np.random.Generator
    progress: Progress | None

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.family, self.X)

    def run(self, starts: Params, iterations: int, tol: float = _RACING_TOL) -> list[Trace]:
        fit_options = FitOptions(
            tol, iterations, squarem_from=0 if iterations > _PLAIN_LEG else None
        )
        return self._run(starts, fit_options)

    def stepped(self, starts: Params) -> Params:
        """After one step, which turns any Gaussians into a mixture of the family's own type."""
        return join([take(trace.params, [-1]) for trace in self.run(starts, 1)])

    def race(
        self, starts: Params, legs: Sequence[tuple[int, int]], rival: Trace | None = None
    ) -> list[Trace]:
        """The leaders, best first, after legs of (iterations, how many go on).

        A run is left where it is once it has no hope of catching the leader, or the `rival`.
        """
        iterations, places = legs[0]
        before: dict[Trace, Trace] = {}
        field = self.leaders(self.run(starts, iterations), places)
        for iterations, places in legs[1:]:
            lead = min(self.scorer.rank(trace) for trace in (field[0], rival or field[0]))
            going = [t for t in field if t.stop is Stop.MAX_ITER and not self._hopeless(t, lead)]
            if going:
                ends = self.run(join([take(trace.params, [-1]) for trace in going]), iterations)
                field = [trace for trace in field if trace not in going]
                field += ends
                before |= zip(ends, going, strict=True)
            field = self.leaders(field, places)
        return [_whole(trace, before) for trace in field]

    def leaders(self, field: Sequence[Trace], places: int) -> list[Trace]:
        """The best few. Copies of one fit count once, so that they cannot crowd out the rest."""
        kept: list[Trace] = []
        last = (-1, np.inf)
        for trace in self.scorer.best_first(field):
            flaws, loss = self.scorer.rank(trace)
            if flaws != last[0] or loss - last[1] > 10 * _RACING_TOL * len(self.X):
                kept.append(trace)
                last = (flaws, loss)
            if len(kept) >= places:
                break
        return kept[:places]

    def finish(self, trace: Trace, fit_options: FitOptions) -> Trace:
        """Take the winner on to the caller's own tolerance."""
        fit_options = replace(fit_options, half_steps=False, squarem_from=0)
        return _continued(trace, self._run(take(trace.params, [-1]), fit_options)[0])

    def with_half_steps(self, trace: Trace) -> Trace:
        """Races record none. They are worked out a few steps at a time, to report progress."""
        family, X, halves = self.family, self.X, [np.empty(0)]
        steps = 8 + _SCORES_AT_ONCE // (len(X) * trace.weights.shape[1])
        for first in range(0, len(trace) - 1, steps):
            states = family.evaluate(X, take(trace.params, slice(first, first + steps + 1)))
            halves.append(
                family.halfway_objective(X, states.take(np.s_[:-1]), states.take(np.s_[1:]))
            )
            if self.progress:
                self.progress(first / len(trace))
        return replace(trace, halfway=np.concatenate(halves))

    def _hopeless(self, trace: Trace, lead: tuple[int, float]) -> bool:
        flaws, loss = self.scorer.rank(trace)
        pace = abs(trace.objective[-1] - trace.objective[-2])
        return flaws >= lead[0] and loss - lead[1] > _FAR_BEHIND * len(self.X) + _HORIZON * pace

    def _run(self, starts: Params, fit_options: FitOptions) -> list[Trace]:
        rngs = [self.rng] * len(starts["weights"])
        return run(self.family, self.X, starts, fit_options, rngs, self.progress)


def _whole(leg: Trace, before: dict[Trace, Trace]) -> Trace:
    """A run from its start. Only the few that finish a race are worth joining up."""
    return _continued(_whole(before[leg], before), leg) if leg in before else leg


def _continued(trace: Trace, sequel: Trace) -> Trace:
    return trace.continued(len(trace) - 1, sequel)
