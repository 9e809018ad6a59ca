"""Maximum likelihood, MAP and variational Bayes on a few rows, scored on held-out rows."""

from dataclasses import dataclass

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine import starts
from mixviz.engine.conjugate import Dirichlet
from mixviz.engine.events import Stop
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.map import MAP
from mixviz.engine.families.variational import Variational
from mixviz.engine.loop import FitOptions
from mixviz.engine.params import take
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace
from mixviz.errors import InputError
from mixviz.fitting.fit import Specification
from mixviz.fitting.priors import cluster_prior, pilot_fit
from mixviz.fitting.search import canonical_order

METHODS = ("Maximum likelihood", "MAP", "Variational Bayes")
_MOST_HELD_OUT = 2_000
_OPTIONS = FitOptions(1e-7, 500)


@dataclass(frozen=True, eq=False)
class Fits:
    """A fit for each of `METHODS`. Scores are mean log densities, and −∞ after a collapse."""

    rows: Ints
    held_out: Ints
    traces: tuple[Trace, ...]
    training_scores: Floats
    held_out_scores: Floats


def largest_sample(n: int) -> int:
    """A quarter of the rows, at least, are held out."""
    return n - max(n // 4, 1)


def three_fits(X: Floats, k: int, size: int, seed: int, progress: Progress | None = None) -> Fits:
    """All start from one K-means result. The two with a prior share it; it sees only the sample."""
    rng, size = np.random.default_rng(seed), min(size, largest_sample(len(X)))
    # A shuffled split, not `sample_rows`: its first rows are the sample that a link names.
    drawn = rng.choice(len(X), min(len(X), size + _MOST_HELD_OUT), replace=False)
    rows, held_out = drawn[:size], drawn[size:]
    sample = X[rows]
    if size < max(k, 2) or count_distinct(sample, max(k, 2)) < max(k, 2):
        raise InputError(
            f"The sample needs at least {max(k, 2)} distinct points, with others held out to score "
            "the fits. Take more points, or lower K."
        )
    scales = scales_of(sample)
    prior = cluster_prior(sample, scales, pilot_fit(sample, scales, k, progress))
    families = (
        Gaussian(scales, remedy="none"),
        MAP(scales, prior=prior),
        Variational(scales, prior=prior, weight_prior=Dirichlet(1.0), n=size),
    )
    start = take(starts.start(Gaussian(scales), sample, k, "kmeans", [rng]), 0)
    start = take(start, canonical_order(start["means"]))
    traces = tuple(
        Specification(family, k, start, 0, _OPTIONS).fit(sample, progress) for family in families
    )
    training, test = (
        np.array([_score(trace, X[part]) for trace in traces]) for part in (rows, held_out)
    )
    return Fits(rows, held_out, traces, training, test)


def learning_curves(
    X: Floats, k: int, sizes: tuple[int, ...], repeats: int, progress: Progress | None = None
) -> Floats:
    """Held-out scores (sizes, repeats, methods); NaN where a sample had too few distinct points."""
    scores = np.full((len(sizes), repeats, len(METHODS)), np.nan)
    for done, (place, seed) in enumerate(np.ndindex(scores.shape[:2])):
        report = part_of(progress, done, done + 1, len(sizes) * repeats)
        try:
            scores[place, seed] = three_fits(X, k, sizes[place], seed, report).held_out_scores
        except InputError:
            continue
    return scores


def _score(trace: Trace, X: Floats) -> float:
    if trace.stop is Stop.COLLAPSED:
        return -np.inf
    family = trace.family
    density = family.log_predictive if isinstance(family, Variational) else family.log_density
    return float(density(X, trace.final).mean())
