"""Counts that vary more than their mean: Poisson counts whose rate is itself gamma distributed."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.families.natural import TINY
from mixviz.engine.families.poisson import Poisson
from mixviz.engine.kernels import dispersion, linear
from mixviz.engine.params import Params
from mixviz.engine.precomputed import Levels, coded

_STARTING_DISPERSION = 0.1


@dataclass(frozen=True, eq=False)
class NegativeBinomial(Poisson):
    """Each column has mean μ and variance μ + α μ². The α are "dispersions".

    No short statistic suffices for α, so the E step gathers each component's whole histogram.
    """

    title: ClassVar[str] = "negative binomial"

    def encode(self, X: Floats) -> tuple[Floats, Levels]:
        return coded(X)

    def terms(self, params: Params, levels: Levels) -> linear.Terms:
        means = np.ascontiguousarray(np.maximum(params["means"], TINY))
        tables = dispersion.log_tables(*levels, means, np.ascontiguousarray(params["dispersions"]))
        return linear.Terms(np.ascontiguousarray(np.log(params["weights"])), tables, True)

    def variances(self, params: Params) -> Floats:
        return super().variances(params) + params["dispersions"] * np.square(params["means"])

    def refit(self, X: Floats, totals: Floats, counts: Floats, params: Params) -> Params:
        levels, old = self.cache.of(X, self._precompute).levels, params["dispersions"]
        means, dispersions = dispersion.refit(*levels, totals / counts, np.ascontiguousarray(old))
        return {"means": means, "dispersions": dispersions}

    def metric(self, params: Params) -> Params:
        excess = np.square(params["means"]) / self.variances(params)
        return super().metric(params) | {
            "dispersions": np.sqrt(params["weights"])[..., None] * excess
        }

    def admissible(self, params: Params) -> Bools:
        valid = (params["dispersions"] >= 0) & (params["dispersions"] <= dispersion.MOST)
        return super().admissible(params) & valid.all(axis=(1, 2))

    def n_parameters(self, k: int, d: int) -> int:
        return k - 1 + 2 * k * int(np.count_nonzero(self.average))

    def attributes(self, params: Params) -> dict[str, Any]:
        return {"dispersions": params["dispersions"]}

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        spread = np.maximum(params["dispersions"][component], dispersion.LEAST)
        rates = rng.gamma(1 / spread, spread * params["means"][component], (n, len(spread)))
        return rng.poisson(rates).astype(float)

    def _start(self, means: Floats, sizes: Floats) -> Params:
        return super()._start(means, sizes) | {
            "dispersions": np.full(means.shape, _STARTING_DISPERSION)
        }
