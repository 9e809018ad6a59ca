"""The search for the best fit. It repeats by seed, and returns the trace of the winning run."""

from dataclasses import replace
from itertools import count

import numpy as np

from mixviz.analysis.search.breathing import best_centres
from mixviz.analysis.search.contest import Contest
from mixviz.analysis.search.mixtures import best_mixtures, survivors
from mixviz.analysis.search.openings import openings
from mixviz.arrays import Floats, Ints
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Family
from mixviz.engine.loop import Rules
from mixviz.engine.params import join, take
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress
from mixviz.engine.state import evaluate, halfway
from mixviz.engine.trace import Trace

_SAMPLE_ROWS = 5000
_KMEANS_SAMPLE_ROWS = 20_000
_ROWS_PER_PARAMETER = 20
_STRAYS = 100
_FRESH_TRIES = 2


def search(
    family: Family,
    X: Floats,
    k: int,
    rng: np.random.Generator,
    rules: Rules,
    progress: Progress | None = None,
) -> Trace:
    """The best fit found. On large data the search uses a sample, and the run every row."""
    # How long a search takes is not known, so its progress creeps towards 1, step by step.
    steps = count()
    report = progress and (lambda _: progress(1 - 0.99 ** next(steps)))
    whole = Contest(family, X, rng, report)
    if isinstance(family, Gaussian) and count_distinct(X, k + 1) == k:
        # With a component for each distinct point, the only alternative to collapse is a twin.
        start = family.start_at(X, np.unique(X, axis=0)[None])
        start["covariances"][:] = np.diag(2 * family.floor + family.added)
        winner = whole.finish(whole.run(start, 0)[0], rules)
    else:
        winner = _searched(whole, k, rules)
    if rules.half_steps:
        before, after = (
            evaluate(family, X, take(winner.params, steps))
            for steps in (slice(None, -1), slice(1, None))
        )
        winner = replace(winner, halfway=halfway(family, X, before, after))
    return _numbered(winner)


def glance(family: Family, X: Floats, k: int, rng: np.random.Generator, rules: Rules) -> Trace:
    """A mixture from one short race of a few starts, to see whether a search could be worth it."""
    whole = Contest(family, X, rng, None)
    part = replace(whole, X=search_sample(family, X, k, rng))
    return _numbered(_finish(whole, part, part.race(openings(part, k, 6), [(8, 1)]), rules))


def _numbered(trace: Trace) -> Trace:
    order = canonical_order(trace.means[-1])
    return trace.renumbered(order) if trace.family.exchangeable else trace


def _searched(whole: Contest, k: int, rules: Rules) -> Trace:
    family, X = whole.family, whole.X
    find = best_centres if family.hard else best_mixtures
    sample = search_sample(family, X, k, whole.rng)
    part = whole if sample is X else replace(whole, X=sample)
    finalists = find(part, k, None)
    if part is not whole and len(strays := stray_rows(family, X, part.X, finalists[0])):
        enriched = replace(whole, X=np.concatenate([part.X, strays]))
        finalists += find(enriched, k, finalists[0].final)
    winner = _finish(whole, part, finalists, rules)
    for _ in range(_FRESH_TRIES):
        if whole.judge.rank(winner)[0]:
            rival = _finish(whole, part, survivors(part, k), rules)
            winner = min(winner, rival, key=whole.judge.rank)
    return winner


def _finish(whole: Contest, part: Contest, finalists: list[Trace], rules: Rules) -> Trace:
    """Run the best finalist to the end on every row, or the next if it turns out unsound."""
    if part is not whole:
        ends = join([take(trace.params, [-1]) for trace in finalists])
        finalists = whole.race(ends, [(3, len(finalists))])
    finished = [whole.finish(finalists[0], rules)]
    for finalist in finalists[1:]:
        if whole.judge.rank(finalist)[0] < whole.judge.rank(finished[-1])[0]:
            finished.append(whole.finish(finalist, rules))
    return min(finished, key=whole.judge.rank)


def search_rows(family: Family, X: Floats, k: int) -> int:
    """How many rows the search looks at. A sample must halve the work to be worth taking."""
    least = _KMEANS_SAMPLE_ROWS if family.hard else _SAMPLE_ROWS
    wanted = max(least, _ROWS_PER_PARAMETER * k * (X.shape[1] + 1))
    return wanted if 2 * wanted < len(X) else len(X)


def canonical_order(means: Floats) -> Ints:
    """Components by their first column, then the next. Differences of mere rounding are ties."""
    means = means.reshape(len(means), -1)
    reach = np.maximum(np.ptp(means, axis=0), 1e-9 * np.abs(means).max(axis=0))
    places = np.rint(997 * (means - means.min(axis=0)) / np.where(reach > 0, reach, 1))
    return np.lexsort(places.T[::-1])


def search_sample(family: Family, X: Floats, k: int, rng: np.random.Generator) -> Floats:
    """The rows that the search looks at, with k distinct ones among them: X itself, if small."""
    size = search_rows(family, X, k)
    if size == len(X):
        return X
    sample = X[rng.choice(len(X), size, replace=False)]
    if count_distinct(sample, k) < k:
        return np.concatenate([sample, np.unique(X, axis=0)[: 2 * k]])
    return sample


def stray_rows(family: Family, X: Floats, sample: Floats, fit: Trace) -> Floats:
    """Rows fitted far worse than any in the sample: perhaps a small cluster that it missed."""
    seen, scores = family.log_density(sample, fit.final), family.log_density(X, fit.final)
    worst, typical = np.quantile(seen, [0.005, 0.5])
    rows = np.flatnonzero(scores < worst - 3 * (typical - worst))
    return X[rows[np.argsort(scores[rows])[:_STRAYS]]]
