"""From a scene of `/bayesian` to its runs."""

import numpy as np

from mixviz.data.space import Space
from mixviz.engine.families.variational import Variational
from mixviz.engine.loop import FitOptions
from mixviz.engine.points import count_distinct, require_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace
from mixviz.engine.weight_priors import WEIGHT_PRIORS
from mixviz.fitting.fit import Specification
from mixviz.fitting.priors import cluster_prior, data_prior, rough_pilot
from mixviz.fitting.search.variational import best_start, with_leaps
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.runs import start_of
from mixviz.topics.bayesian.chains import Chain, sample_chain

# Rare enough that each numbering lasts long enough to be seen.
SWAPS = 0.05


def variational_run(
    space: Space,
    model: ModelSpec,
    components: int,
    weight_prior: str,
    concentration: float,
    progress: Progress | None = None,
) -> Trace:
    """What `BayesianGaussianMixture` fits. Small data get only the spares they have points for."""
    X, kind = space.X, model.covariance
    require_distinct(X, min(model.k, components))
    k, scales = count_distinct(X, components), scales_of(X)
    fit_options = FitOptions(model.tol * len(X), model.max_iter)
    pilot = rough_pilot(X, scales, k, part_of(progress, 0, 0.2)) if model.start == "best" else None
    prior = cluster_prior(X, scales, pilot, kind) if pilot else data_prior(X, scales, kind)
    weights = WEIGHT_PRIORS[weight_prior](concentration)
    family = Variational(scales, kind, prior=prior, weight_prior=weights, n=len(X))
    if pilot:
        rng = np.random.default_rng(model.seed)
        found = best_start(family, X, k, pilot, rng, part_of(progress, 0.2, 0.9))
        return Specification(family, k, found, model.seed, with_leaps(fit_options)).fit(
            X, part_of(progress, 0.9, 1)
        )
    start = start_of(model.model_copy(update={"k": k, "centres": model.centres[:k]}), X)
    return Specification(family, k, start, model.seed, fit_options).fit(X, progress)


def gibbs_run(
    space: Space, model: ModelSpec, sweeps: int, swaps: bool, progress: Progress | None = None
) -> Chain:
    start = start_of(model, space.X)
    return sample_chain(space.X, model.k, start, model.seed, sweeps, SWAPS * swaps, progress)
