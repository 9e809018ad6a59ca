"""When K is given, remote rows get a component only if the clusters can spare one."""

from dataclasses import replace

import numpy as np

from mixviz.engine.loop import FitOptions
from mixviz.engine.params import Params, batch_of, take
from mixviz.engine.points import count_distinct
from mixviz.engine.trace import Trace
from mixviz.fitting.criteria import bic
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.mixtures import best_mixtures
from mixviz.fitting.search.sampling import search_sample


def all_on_clusters(
    whole: SuccessiveHalving, winner: Trace, fit_options: FitOptions
) -> Trace | None:
    """A sound fit with no component collapsed on remote rows, if the rest need all K by BIC."""
    family = whole.family
    remote = whole.scorer.assess(winner.final).outliers
    if winner.degenerate:
        remote = remote | whole.scorer.outlier_components(winner.final) & family.collapsed(
            winner.final
        )
    if not remote.any():
        return None
    k, ordinary = len(remote), whole.X[~remote[family.labels(whole.X, winner.final)]]
    if count_distinct(ordinary, k + 1) <= k:
        return None
    part = replace(whole, X=search_sample(family, ordinary, k, whole.rng))
    (n, d), finalists = part.X.shape, best_mixtures(part, k, None)
    fewer = part.run(batch_of(take(winner.final, ~remote)), 30)[0]
    before, after = (
        bic(-part.scorer.rank(trace)[1], family.n_parameters(trace.weights.shape[1], d), n)
        for trace in (fewer, finalists[0])
    )
    if after >= before:
        return None
    hosts = _stretched(finalists[0].final, take(winner.final, remote))
    for host in whole.race(whole.stepped(hosts), [(12, 3)]):
        rival = whole.finish(host, fit_options)
        if not (whole.scorer.rank(rival)[0] or whole.scorer.outlier_components(rival.final).any()):
            return rival
    return None


def _stretched(params: Params, remote: Params) -> Params:
    """A batch of k starts, in each of which one component reaches out to the remote ones."""
    starts = take(batch_of(params), [0] * len(params["weights"]))
    if "covariances" in params:
        gaps = remote["means"] - params["means"][:, None]
        shares = remote["weights"][:, None] / params["weights"][:, None, None]
        starts["covariances"][np.diag_indices(len(gaps))] += (gaps * shares).mT @ gaps
    return starts
