"""One run, from a named start, given centres or given parameters."""

from typing import Any

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine import starts
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import Params, batch_of, join
from mixviz.engine.points import checked, require_distinct
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.search import search

Seed = int | np.random.Generator | None


def fit(
    family: Family,
    X: Floats,
    k: int,
    start: Any,
    seed: Seed,
    fit_options: FitOptions,
    progress: Progress | None = None,
    restarts: int = 1,
) -> Trace:
    """A textbook run from centres (k, d), parameters or a named start; "best" searches instead.

    A start may also be a function of (X, k, rng) that gives a batch of one. From that or a named
    start, it is the best of `restarts` runs.
    """
    require_distinct(X, k)
    rng = np.random.default_rng(seed)
    if isinstance(start, str):
        if start == "best":
            return search(family, X, k, rng, fit_options, progress)
        params = join([starts.start(family, X, k, start, [rng]) for _ in range(restarts)])
    elif callable(start):
        params = join([start(X, k, rng) for _ in range(restarts)])
    elif isinstance(start, dict):
        params = batch_of(start)
    else:
        params = family.start_at(X, checked("The starting centres", start, (k, X.shape[1]))[None])
    traces = run(family, X, params, fit_options, [rng] * len(params["weights"]), progress)
    return min(traces, key=Scorer(family, X).rank) if len(traces) > 1 else traces[0]


def resume(
    family: Family,
    X: Floats,
    params: Params,
    fit_options: FitOptions,
    seed: Seed = 0,
    progress: Progress | None = None,
) -> Trace:
    """A run that starts from one whole set of parameters."""
    return run(family, X, batch_of(params), fit_options, [np.random.default_rng(seed)], progress)[0]
