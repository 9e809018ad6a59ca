"""EM for the means alone, so that the likelihood of two components is a surface one can draw."""

from dataclasses import dataclass

from mixviz.arrays import Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Rngs, Step
from mixviz.engine.kernels import quadratic
from mixviz.engine.params import Params


@dataclass(frozen=True, eq=False)
class MeansOnly(Gaussian):
    """Weights and covariances stay as they start."""

    def update(self, X: Floats, stats: Params, params: Params, rngs: Rngs) -> Step:
        return Step(params | {"means": quadratic.centred(stats["sums"], params["means"])[2]})

    def n_parameters(self, k: int, d: int) -> int:
        return k * d
