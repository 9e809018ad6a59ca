"""What went wrong in a finished run, if anything. Each verdict is tested before it is given."""

from collections.abc import Callable

import numpy as np

from mixviz.analysis.diagnosis import components
from mixviz.analysis.diagnosis.better_fit import outdone
from mixviz.analysis.diagnosis.finding import Finding
from mixviz.analysis.diagnosis.local_optimum import stuck
from mixviz.analysis.diagnosis.roundness import not_round
from mixviz.analysis.diagnosis.unfinished import unfinished
from mixviz.analysis.optima.run_results import RunResult
from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification, resume
from mixviz.sampling import subsample

_ROWS, _ROWS_PER_CLUSTER = 1_500, 40
# Multiply-adds in one pass over the sample, above which no trial run, or no search, is made.
_MOST_WORK, _MOST_SEARCHED = 20_000_000, 1_000_000
# The squared distance to the nearest centre over that to the next, and a share of the points.
_NEAR_BORDER, _HARDLY_ANY = 0.5, 0.01
_RIVAL_SEED = 0


def diagnose(
    trace: Trace, X: Floats, rival: Callable[[], RunResult | None] | None = None
) -> Finding | None:
    """The first thing to put right in a K-means or Gaussian run, or None if it looks healthy.

    `rival` gives a good fit to the same points. It is called only if nothing else is wrong.
    """
    family, (k, d) = trace.family, trace.means.shape[1:]
    scorer = Scorer(family, X)
    verdict, sample = scorer.assess(trace.final), _sample(X, k)
    trials = _work(family, sample, k) <= _MOST_WORK
    finding = (
        components.collapsed(trace, len(X))
        or components.floored(trace, verdict, len(X))
        or unfinished(trace, sample, len(X), trials)
        or (stuck(trace, sample) if trials else None)
        or components.duplicate(trace, sample)
        or components.starved(trace, verdict, len(X))
        or components.remote(trace, verdict, len(X))
    )
    if finding or k == 1 or _far_apart(trace, sample, len(X)):
        return finding
    if 10 * len(sample) * k * d * d <= _MOST_WORK and (finding := not_round(trace, sample)):
        return finding
    other = rival() if rival else None
    finding = outdone(trace, sample, scorer, len(X), other) if other else None
    return finding or components.spurious(trace, verdict, len(X))


def searched_rival(
    family: Family, X: Floats, k: int, progress: Progress | None = None
) -> RunResult | None:
    """The best fit that a search finds on a sample, or None where that would take long."""
    sample = _sample(X, k)
    if _work(family, sample, k) > _MOST_SEARCHED or count_distinct(sample, k) < k:
        return None
    fit_options = FitOptions(0.0 if family.hard else 1e-7, 200)
    found = Specification(family, k, "best", _RIVAL_SEED, fit_options).fit(sample, progress)
    if len(sample) < len(X):
        found = resume(family, X, found.final, FitOptions(fit_options.tol, 3))
    return RunResult.of(_RIVAL_SEED, found, Scorer(family, X))


def _sample(X: Floats, k: int) -> Floats:
    return subsample(X, max(_ROWS, _ROWS_PER_CLUSTER * k))


def _work(family: Family, sample: Floats, k: int) -> int:
    return sample.size * k * (1 if family.hard else sample.shape[1])


def _far_apart(trace: Trace, sample: Floats, n: int) -> bool:
    """Whether K-means' borders are empty, and joining any two clusters would double J."""
    if not trace.family.hard:
        return False
    means, sizes = trace.means[-1], n * trace.weights[-1]
    a, b = np.triu_indices(len(means), 1)
    costs = np.square(means[a] - means[b]).sum(axis=1) * np.minimum(sizes[a], sizes[b]) / 2
    if costs.min() <= trace.objective[-1]:
        return False
    squared = np.sort([np.square(sample - mean).sum(axis=1) for mean in means], axis=0)
    return bool(np.mean(squared[0] > _NEAR_BORDER * squared[1]) < _HARDLY_ANY)
