"""EM with equal weights and every covariance fixed at εI. As ε falls to 0 it becomes K-means."""

import math
from dataclasses import dataclass

import numpy as np

from mixviz.arrays import Bools, Floats, Ints
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.family import Family, Rngs, Step
from mixviz.engine.kernels import quadratic
from mixviz.engine.params import Params, batch_of, take

_LLOYD = Lloyd()
# A step this small beside its component's spread is rounding error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class SoftKMeans(Family):
    """ℓ = Σ log Σⱼ N(x | μⱼ, εI) / k. Only the means are read from a set of parameters."""

    epsilon: float

    def start_at(self, X: Floats, centres: Floats) -> Params:
        r, k, d = centres.shape
        covariances = np.tile(self.epsilon * np.eye(d), (r, k, 1, 1))
        return {"weights": np.full((r, k), 1 / k), "means": centres, "covariances": covariances}

    def summarise(self, X: Floats, params: Params) -> Params:
        log_likelihood, sums = quadratic.moments(X, self._components(params))
        return {"fit": log_likelihood, "sums": sums}

    def update(self, X: Floats, stats: Params, params: Params, rngs: Rngs) -> Step:
        old = params["means"]
        shares, counts, means, scatter = quadratic.centred(stats["sums"], old)
        spreads = scatter.trace(axis1=2, axis2=3) / counts
        still = np.square(means - old).sum(axis=2) <= _ROUNDING**2 * spreads
        means[still] = old[still]

        # At a tiny ε a centre's responsibilities can all underflow: an empty cluster of K-means.
        events = []
        for run in np.flatnonzero((shares <= quadratic.EMPTY_WEIGHT).any(axis=1)).tolist():
            one = take(params, [run])
            hard = _LLOYD.update(X, _LLOYD.summarise(X, one), one, rngs)
            means[run] = hard.params["means"][0]
            events += [(run, kind, component) for _, kind, component in hard.events]
        return Step(self.start_at(X, means), events)

    def halfway(self, X: Floats, stats: Params, before: Params, after: Params) -> Floats:
        # The bound is a constant less the responsibility-weighted J over 2ε.
        _, counts, averages, _ = quadratic.centred(stats["sums"], before["means"])
        old, new = (np.square(side["means"] - averages).sum(axis=2) for side in (before, after))
        return stats["fit"] + (counts * (old - new)).sum(axis=1) / (2 * self.epsilon)

    # It stops as K-means does, when the centres do: ℓ and its rounding error grow as 1 / ε.

    def threshold(self, X: Floats, tol: float) -> float:
        return tol * self.epsilon

    def converged(self, before: Params, after: Params, gain: Floats, threshold: float) -> Bools:
        return _LLOYD.converged(before, after, gain, threshold)

    def scores(self, X: Floats, params: Params, wanted: int) -> Floats:
        return quadratic.per_point(X, self._components(batch_of(params)), wanted)

    def labels(self, X: Floats, params: Params) -> Ints:
        return _LLOYD.labels(X, params)

    def n_parameters(self, k: int, d: int) -> int:
        return k * d

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        mean = params["means"][component]
        return rng.normal(mean, math.sqrt(self.epsilon), (n, len(mean)))

    def _components(self, params: Params) -> quadratic.Components:
        r, k, d = params["means"].shape
        peak = -math.log(k) - d / 2 * math.log(2 * math.pi * self.epsilon)
        whiteners = np.tile(np.eye(d) / math.sqrt(2 * self.epsilon), (r, k, 1, 1))
        return quadratic.Components(np.full((r, k), peak), params["means"], whiteners, True)
