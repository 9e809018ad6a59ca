"""Round clusters assumed where they are not, proved by a mixture that may stretch."""

from dataclasses import replace

import numpy as np

from mixviz.analysis.diagnosis.bimodality import halves_of
from mixviz.analysis.diagnosis.finding import Fault, Finding, Pointer
from mixviz.analysis.metrics.matching import match_labels
from mixviz.arrays import Bools, Floats, Ints
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import join
from mixviz.engine.starts import start
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer

# Length over width: more than a few round clusters in a row make.
_LONG = 3.0
# Stretching must move this share of the points, and gain this much log-likelihood for each.
_MOVED, _GAIN = 0.08, 0.15
# One cut explains 64% of a Gaussian's length and 75% of an even bar's. More suggests two clusters.
_TWO = 0.78
_BRIEFLY, _FRESH_STARTS = FitOptions(3e-4, 30, squarem_from=3), 3


def not_round(trace: Trace, X: Floats) -> Finding | None:
    family, means = trace.family, trace.means[-1]
    k, d = means.shape
    if min(k, d) == 1 or not (family.hard or getattr(family, "covariance", "") == "spherical"):
        return None
    # The fit's own clusters are no guide: a cut across several long ones can be round.
    labels, free = family.labels(X, trace.final), Gaussian.for_data(X)
    stretched = _best_stretched(free, X, means)
    theirs = free.labels(X, stretched.final)
    moved = match_labels(theirs, labels, k, k)[theirs] != labels
    if stretched.degenerate or moved.mean() < _MOVED:
        return None
    lengths = np.array([_elongation(X[theirs == j]) for j in range(k)])
    # A component that lies along two round clusters is long too, but then K is what is wrong.
    long = np.array([lengths[j] >= _LONG and _is_one(X[theirs == j]) for j in range(k)])
    misled = moved & long[theirs]
    if misled.mean() < _MOVED or _gain(free, stretched, X, means) < _GAIN * len(X):
        return None
    return Finding(
        Fault.NOT_ROUND,
        "The clusters are not round",
        f"{'K-means' if family.hard else 'A spherical mixture'} assumes round clusters, but these "
        f"are up to {lengths[long].max():.0f} times as long as wide. A mixture that may stretch "
        f"fits far better, and puts {moved.mean():.0%} of the points elsewhere.",
        (Pointer(_worst(labels, misled), "cuts across a long cluster"),),
    )


def _best_stretched(free: Gaussian, X: Floats, means: Floats) -> Trace:
    """From the fit's own cells, from cuts across the data's thinnest way, and from random rows."""
    k, centred = len(means), X - X.mean(axis=0)
    thinnest = np.linalg.svd(centred, full_matrices=False)[2][-1]
    slabs = np.array_split(np.argsort(centred @ thinnest), k)
    across = np.array([[X[rows].mean(axis=0) for rows in slabs]])
    rngs = [np.random.default_rng(0)] * _FRESH_STARTS
    batch = [free.start_from_cells(X, centres) for centres in (means[None], across)]
    traces = run(free, X, join([*batch, start(free, X, k, "random", rngs)]), _BRIEFLY)
    return min(traces, key=Scorer(free, X).rank)


def _gain(free: Gaussian, stretched: Trace, X: Floats, means: Floats) -> float:
    """Its lead over a round mixture, less what BIC charges for the freedom."""
    round_one = replace(free, covariance="spherical")
    baseline = run(round_one, X, round_one.start_from_cells(X, means[None]), _BRIEFLY)[0]
    extra = free.n_parameters(*means.shape) - round_one.n_parameters(*means.shape)
    return stretched.objective[-1] - baseline.objective[-1] - extra * np.log(len(X)) / 2


def _elongation(points: Floats) -> float:
    """The longest axis over the median of the others; 1 for too few points to tell."""
    n, d = points.shape
    if n < 5 * d:
        return 1.0
    lengths = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    others = lengths[1:][lengths[1:] > 1e-6 * lengths[0]]
    return float(lengths[0] / np.median(others)) if len(others) else 1.0


def _is_one(points: Floats) -> bool:
    return not any(cut.apart or cut.explained > _TWO for cut in halves_of(points)[:1])


def _worst(labels: Ints, moved: Bools) -> tuple[int]:
    return (int(np.bincount(labels[moved]).argmax()),)
