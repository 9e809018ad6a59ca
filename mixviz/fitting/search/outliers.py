"""When K is given, outliers get a component only if the clusters can spare one."""

import numpy as np

from mixviz.engine.loop import FitOptions
from mixviz.engine.params import Params, batch_of, take
from mixviz.engine.points import count_distinct
from mixviz.engine.trace import Trace
from mixviz.fitting.criteria import bic
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.mixtures import best_mixtures
from mixviz.fitting.search.sampling import search_sample


def all_on_clusters(whole: SuccessiveHalving, best: Trace, options: FitOptions) -> Trace | None:
    """A non-degenerate fit with no component for outliers, if the rest need all K by BIC."""
    family = whole.family
    outliers = whole.scorer.assess(best.final).outliers
    if best.degenerate:
        outliers = outliers | whole.scorer.outlier_components(best.final) & family.collapsed(
            best.final
        )
    if not outliers.any():
        return None
    k, ordinary = len(outliers), whole.X[~outliers[family.labels(whole.X, best.final)]]
    if count_distinct(ordinary, k + 1) <= k:
        return None
    part = whole.on(search_sample(family, ordinary, k, whole.rng))
    (n, d), finalists = part.X.shape, best_mixtures(part, k)
    fewer = part.run(batch_of(take(best.final, ~outliers)), 30)[0]
    before, after = (
        bic(-part.scorer.rank(trace)[1], family.n_parameters(trace.weights.shape[1], d), n)
        for trace in (fewer, finalists[0])
    )
    if after >= before:
        return None
    starts = _stretched(finalists[0].final, take(best.final, outliers))
    for trace in whole.best(whole.run(whole.stepped(starts), 12), 3):
        fit = whole.finish(trace, options)
        if not (whole.scorer.rank(fit)[0] or whole.scorer.outlier_components(fit.final).any()):
            return fit
    return None


def _stretched(params: Params, outliers: Params) -> Params:
    """A batch of k starts, in each of which one component widens to cover the outliers."""
    starts = take(batch_of(params), [0] * len(params["weights"]))
    if "covariances" in params:
        gaps = outliers["means"] - params["means"][:, None]
        shares = outliers["weights"][:, None] / params["weights"][:, None, None]
        starts["covariances"][np.diag_indices(len(gaps))] += (gaps * shares).mT @ gaps
    return starts
