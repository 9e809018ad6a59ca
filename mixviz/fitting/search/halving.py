"""Successive halving: all runs take a few steps, and only the best go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.events import Stop
from mixviz.engine.families.variational import Variational
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import Params, batch_of, join, take
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.search.budget import Budget

# For each point. Loose enough to be quick, and tight enough to rank optima.
_TOL = 1e-6
# Rounds this short are plain EM: SQUAREM pays only once the first large steps are over.
_PLAIN_ITERATIONS = 12
_HORIZON = 30
# A run is given up if it cannot come within this log-likelihood, for each point, of the best.
_MARGIN = 0.1


def can_gain(trace: Trace, needed: float) -> bool:
    """The rule for giving up on a run: whether `_HORIZON` steps like its last would be enough."""
    step = np.ptp(trace.objective[-2:])
    return trace.stop is Stop.MAX_ITER and bool(_HORIZON * step >= needed)


class _ElboScorer(Scorer):
    """The ELBO already charges for a thin component, and an empty one is no fault."""

    def rank(self, trace: Trace) -> tuple[int, float]:
        return 0, super().rank(trace)[1]


@dataclass(frozen=True, eq=False)
class SuccessiveHalving:
    """What all the runs of one search share."""

    family: Family
    X: Floats
    rng: np.random.Generator
    budget: Budget
    progress: Progress | None = None

    @property
    def variational(self) -> bool:
        return isinstance(self.family, Variational)

    @cached_property
    def scorer(self) -> Scorer:
        return (_ElboScorer if self.variational else Scorer)(self.family, self.X)

    def on(self, X: Floats) -> "SuccessiveHalving":
        """The same search on other rows."""
        if isinstance(self.family, Variational):
            return replace(self, family=replace(self.family, n=len(X)), X=X)
        return self if X is self.X else replace(self, X=X)

    def n_starts(self, k: int) -> int:
        return self.budget.n_starts(self.family, self.X, k)

    def select(self, starts: Params, incumbents: Sequence[Trace] = ()) -> list[Trace]:
        """The best few of the runs from `starts` and the finished `incumbents`, best first."""
        (iterations, places), *later = self.budget.schedule(len(starts["weights"]))
        kept = self.best(self.run(self._ordered(starts), iterations), places)
        # Only the few runs that are returned are worth joining up.
        rounds = {trace: [trace] for trace in kept}
        for iterations, places in later:
            best = min(map(self.scorer.rank, [kept[0], *incumbents]))
            if going := [trace for trace in kept if self._may_reach(trace, best)]:
                sequels = self.run(self._ordered(final_params(going)), iterations)
                rounds |= {s: [*rounds[t], s] for t, s in zip(going, sequels, strict=True)}
                kept = [trace for trace in kept if trace not in going] + sequels
            kept = self.best(kept, places)
        kept = self.best([*incumbents, *kept], self.budget.finalists)
        return [reduce(_joined, rounds.get(trace, [trace])) for trace in kept]

    def best(self, traces: Sequence[Trace], places: int) -> list[Trace]:
        """The best few. Copies of one fit count once, so that they cannot crowd out the rest."""
        kept: list[Trace] = []
        last = (-1, np.inf)
        for trace in self.scorer.best_first(traces):
            n_degenerate, loss = self.scorer.rank(trace)
            if n_degenerate != last[0] or loss - last[1] > 10 * _TOL * len(self.X):
                kept.append(trace)
                last = (n_degenerate, loss)
            if len(kept) == places:
                break
        return kept

    def run(self, starts: Params, iterations: int) -> list[Trace]:
        tol = _TOL * (len(self.X) if self.variational else 1)  # There it is for the whole ELBO.
        squarem_from = 0 if iterations > _PLAIN_ITERATIONS else None
        return self._run(starts, FitOptions(tol, iterations, squarem_from=squarem_from))

    def stepped(self, starts: Params) -> Params:
        """After one step, which turns any Gaussians into a mixture of the family's own type."""
        return final_params(self.run(starts, 1))

    def finish(self, trace: Trace, options: FitOptions) -> Trace:
        """Take a run on to the caller's own tolerance."""
        options = replace(options, half_steps=False, squarem_from=0)
        return _joined(trace, self._run(self._ordered(batch_of(trace.final)), options)[0])

    def _may_reach(self, trace: Trace, best: tuple[int, float]) -> bool:
        n_degenerate, loss = self.scorer.rank(trace)
        behind = loss - best[1] - _MARGIN * len(self.X)
        return can_gain(trace, behind if n_degenerate >= best[0] else 0)

    def _ordered(self, starts: Params) -> Params:
        """For variational Bayes, the largest components first, which stick-breaking favours."""
        if not self.variational:
            return starts
        order = np.argsort(-np.rint(len(self.X) * starts["weights"]), kind="stable")
        return take(starts, (np.arange(len(order))[:, None], order))

    def _run(self, starts: Params, options: FitOptions) -> list[Trace]:
        rngs = [self.rng] * len(starts["weights"])
        return run(self.family, self.X, starts, options, rngs, self.progress)


def final_params(traces: Sequence[Trace]) -> Params:
    return join([take(trace.params, [-1]) for trace in traces])


def _joined(trace: Trace, sequel: Trace) -> Trace:
    """Where the order of components is part of the model, reordering began a new run."""
    return trace.continued(len(trace) - 1, sequel) if trace.family.exchangeable else sequel
