"""One run, from a named start, given centres or given parameters."""

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine import starts
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.family import Family
from mixviz.engine.loop import Progress, Rules, run
from mixviz.engine.params import Params
from mixviz.engine.points import require_distinct
from mixviz.engine.trace import Trace
from mixviz.errors import InputError

Seed = int | np.random.Generator | None


def fit(
    family: Family,
    X: Floats,
    k: int,
    start: str | Floats,
    seed: Seed,
    rules: Rules,
    progress: Progress | None = None,
) -> Trace:
    """A textbook run from a named start or centres (k, d); "best" searches instead."""
    require_distinct(X, k)
    rng = np.random.default_rng(seed)
    if isinstance(start, str):
        params = starts.start(family, X, k, "kmeans" if start == "best" else start, [rng])
    else:
        centres = np.array(start, float, order="C")
        if centres.shape != (k, X.shape[1]) or not np.isfinite(centres).all():
            raise InputError(
                f"The starting centres must be finite and of shape {(k, X.shape[1])}: "
                f"a row for each cluster. These have shape {centres.shape}."
            )
        params = family.start_at(X, centres[None])
    return run(family, X, params, rules, [rng], progress)[0]


def resume(
    family: Family,
    X: Floats,
    params: Params,
    rules: Rules,
    seed: Seed = 0,
    progress: Progress | None = None,
) -> Trace:
    """A run that starts from one whole set of parameters."""
    batch = {name: np.array(values, order="C")[None] for name, values in params.items()}
    return run(family, X, batch, rules, [np.random.default_rng(seed)], progress)[0]


def warm_up() -> None:
    """Compile or load every kernel, those of the opening page first."""
    X = np.random.default_rng(0).normal(size=(8, 2))
    for family in (lambda: Lloyd(), lambda: Gaussian.for_data(X)):
        trace = fit(family(), X, 2, "random", 0, Rules(max_iter=1))
        trace.family.labels(X, trace.final)
    fit(Lloyd(), X, 2, "k-means++", 0, Rules(max_iter=1))
