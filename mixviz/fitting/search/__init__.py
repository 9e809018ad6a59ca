"""The search for the best fit. It repeats by seed, and returns the trace of the winning run."""

from dataclasses import replace
from itertools import count

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions
from mixviz.engine.params import Params, join, take
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.search.breathing import best_centres
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.initialisation import initialisations
from mixviz.fitting.search.mixtures import best_mixtures, survivors
from mixviz.fitting.search.outliers import all_on_clusters
from mixviz.fitting.search.sampling import search_sample, unexplained_rows
from mixviz.fitting.search.split_merge import growths

# An unsound winner is challenged by fresh starts. They seldom cure more than a few flawed
# components, so they are tried on more only below this many points × parameters.
_FRESH_TRIES, _CURABLE, _CHEAP = 2, 3, 500_000


def search(
    family: Family,
    X: Floats,
    k: int,
    rng: np.random.Generator,
    fit_options: FitOptions,
    progress: Progress | None = None,
    clusters_first: bool = True,
) -> Trace:
    """The best fit found. On large data the search uses a sample, and the run every row.

    With `clusters_first`, remote rows get a component only if the clusters can spare one.
    """
    # How long a search takes is not known, so its progress creeps towards 1, step by step.
    steps = count()
    report = progress and (lambda _: progress(1 - 0.99 ** next(steps)))
    whole = SuccessiveHalving(family, X, rng, report)
    if isinstance(family, Gaussian) and count_distinct(X, k + 1) == k:
        # With a component for each distinct point, the only alternative to collapse is a twin.
        start = family.start_at(X, np.unique(X, axis=0)[None])
        start["covariances"][:] = np.diag(2 * family.floor + family.added)
        winner = whole.finish(whole.run(start, 0)[0], fit_options)
    else:
        winner = _searched(whole, k, fit_options)
        if clusters_first:
            winner = all_on_clusters(whole, winner, fit_options) or winner
    if fit_options.half_steps:
        winner = whole.with_half_steps(winner)
    return numbered(winner)


def glance(
    family: Family,
    X: Floats,
    k: int,
    rng: np.random.Generator,
    fit_options: FitOptions,
    smaller: Params | None = None,
    count: int = 6,
) -> Trace:
    """A mixture from one short race of `count` starts, and of splits of a fit with k − 1."""
    whole = SuccessiveHalving(family, X, rng, None)
    sample = search_sample(family, X, k, rng)
    part = whole if sample is X else replace(whole, X=sample)
    starts = [initialisations(part, k, count)] if count else []
    if smaller:
        starts.append(part.stepped(growths(part, smaller, 2 + count // 4)))
    legs = [(8, count // 6), (14, 1)] if count > 6 else [(8 if count else 3, 1)]
    return numbered(_finish(whole, part, part.race(join(starts), legs), fit_options))


def continued(
    X: Floats,
    trace: Trace,
    rng: np.random.Generator,
    fit_options: FitOptions,
    progress: Progress | None,
) -> Trace:
    """A search's winner, taken further."""
    return numbered(SuccessiveHalving(trace.family, X, rng, progress).finish(trace, fit_options))


def numbered(trace: Trace) -> Trace:
    order = canonical_order(trace.means[-1])
    return trace.renumbered(order) if trace.family.exchangeable else trace


def _searched(whole: SuccessiveHalving, k: int, fit_options: FitOptions) -> Trace:
    family, X = whole.family, whole.X
    find = best_centres if family.hard else best_mixtures
    sample = search_sample(family, X, k, whole.rng)
    part = whole if sample is X else replace(whole, X=sample)
    finalists = find(part, k, None)
    if part is not whole and len(strays := unexplained_rows(family, X, part.X, finalists[0])):
        enriched = replace(whole, X=np.concatenate([part.X, strays]))
        finalists += find(enriched, k, finalists[0].final)
    winner = _finish(whole, part, finalists, fit_options)
    cheap = len(sample) * family.n_parameters(k, X.shape[1]) < _CHEAP
    for _ in range(_FRESH_TRIES):
        if 0 < whole.scorer.rank(winner)[0] <= (k if cheap else _CURABLE):
            rival = _finish(whole, part, survivors(part, k), fit_options)
            winner = min(winner, rival, key=whole.scorer.rank)
    return winner


def _finish(
    whole: SuccessiveHalving,
    part: SuccessiveHalving,
    finalists: list[Trace],
    fit_options: FitOptions,
) -> Trace:
    """Run the best finalist to the end on every row, or the next if it turns out unsound."""
    if part is not whole:
        ends = join([take(trace.params, [-1]) for trace in finalists])
        finalists = whole.race(ends, [(1, len(finalists))])
    finished = [whole.finish(finalists[0], fit_options)]
    for finalist in finalists[1:]:
        if whole.scorer.rank(finalist)[0] < whole.scorer.rank(finished[-1])[0]:
            finished.append(whole.finish(finalist, fit_options))
    return min(finished, key=whole.scorer.rank)


def canonical_order(means: Floats) -> Ints:
    """Components by their first column, then the next. Differences of mere rounding are ties."""
    means = means.reshape(len(means), -1)
    reach = np.maximum(np.ptp(means, axis=0), 1e-9 * np.abs(means).max(axis=0))
    places = np.rint(997 * (means - means.min(axis=0)) / np.where(reach > 0, reach, 1))
    return np.lexsort(places.T[::-1])
