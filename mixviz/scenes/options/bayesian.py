"""The scene of `/bayesian`."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import MAX_K, ModelSpec
from mixviz.scenes.options import WeightedRunLayers

DATA = DataSpec(source="overlapping", n=120, knobs={"separation": 5.0})
MODEL = ModelSpec(method="gmm", k=3, start="random", tol=1e-6)

Share = Annotated[float, Field(ge=0, le=1)]

# The pilot fit that scales a prior, and the search, in iterations of one run.
_PILOT, _SEARCH = 2_000, 5_000
# The learning curves fit this many rows in all.
_CURVE_ROWS = 5_000


class Options(WeightedRunLayers):
    # One run from a named start shows components fade, but can merge true clusters.
    for_own_data: ClassVar[dict[str, Any]] = {
        "model.start": "best",
        "options.spare": 9,
        "frame": -1,
    }

    topic: Literal["variational", "small-sample", "gibbs", "surface"] = "variational"

    # The components to start with. Until the visitor sets them, they are K and some spare ones.
    limit: int | None = Field(None, ge=1, le=MAX_K)
    spare: int = Field(3, ge=0, lt=MAX_K)
    weight_prior: Literal["dirichlet_process", "dirichlet_distribution"] = "dirichlet_distribution"
    concentration: float = Field(0.1, ge=0.001, le=1_000)

    sample: int = Field(18, ge=2, le=500)

    sweeps: int = Field(200, ge=20, le=2_000)
    swaps: bool = True
    relabel: bool = False

    chosen_data: bool = False
    first_weight: float = Field(0.5, ge=0.1, le=0.9)
    spread: float = Field(5.0, ge=2, le=12)
    start: tuple[Share, Share] = (0.8, 0.9)  # Of the way along each axis of the surface.

    # The player's layers.
    draws: bool = True
    credible: bool = True

    @property
    def shows_data(self) -> bool:
        return self.topic != "surface" or self.chosen_data

    def components(self, model: ModelSpec) -> int:
        return self.limit or min(model.k + self.spare, MAX_K)

    def work(self, model: ModelSpec, n: int, d: int) -> float:
        passes = {
            "variational": n * (model.max_iter + (_PILOT + _SEARCH) * (model.start == "best")),
            "small-sample": (self.sample + _CURVE_ROWS) * _PILOT,
            "gibbs": n * (_PILOT + 10 * self.sweeps),
            "surface": n,
        }
        k = self.components(model) if self.topic == "variational" else model.k
        return float(passes[self.topic]) * k * d * d
