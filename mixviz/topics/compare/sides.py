"""The two sides of a comparison, and the fit of one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixviz.arrays import Ints
from mixviz.data.space import Space
from mixviz.engine.families.soft_kmeans import SoftKMeans
from mixviz.engine.loop import FitOptions
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import canonical_order
from mixviz.scenes.base import Frozen
from mixviz.scenes.model_spec import COVARIANCES, ONE_RUN, ModelSpec
from mixviz.scenes.runs import run_model, start_of
from mixviz.scenes.scene import Scene

SOFT = "soft"
KINDS = {
    "kmeans": "K-means",
    **{kind: f"GMM, {title.lower()}" for kind, title in COVARIANCES.items()},
    SOFT: "EM with Σ = εI",
}
_DEFAULT = ModelSpec()
_SHARES_AT_ONCE = 1_000_000


class Side(Frozen):
    """With a `softness`, K-means becomes EM with Σ = εI, in K-means' own space."""

    model: ModelSpec
    softness: float | None = None

    @property
    def kind(self) -> str:
        """A key of KINDS."""
        if self.model.method == "gmm":
            return self.model.covariance
        return "kmeans" if self.softness is None else SOFT

    @property
    def hurried(self) -> bool:
        """Whether its stopping rule is looser than the default. K-means has no tolerance."""
        loose = self.kind != "kmeans" and self.model.tol > _DEFAULT.tol
        return loose or self.model.max_iter < _DEFAULT.max_iter

    def unhurried(self) -> Self:
        tol, max_iter = self.model.tol, self.model.max_iter
        return self.changed(tol=min(tol, _DEFAULT.tol), max_iter=max(max_iter, _DEFAULT.max_iter))

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update={"model": self.model.model_copy(update=fields)})


class Pair(Frozen):
    left: Side
    right: Side
    shared_start: bool = False

    @classmethod
    def of(cls, scene: Scene) -> Self:
        options = scene.options
        left = Side(model=scene.model, softness=options.left_softness)
        right = Side(model=options.right, softness=options.right_softness)
        if options.shared_start:
            right = right.changed(k=left.model.k, start="placed", **ONE_RUN)
        return cls(left=left, right=right, shared_start=options.shared_start)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.left, self.right

    @property
    def names(self) -> tuple[str, str]:
        """As short as tells the two apart."""
        left, right = (_name(side, other) for side, other in (self.sides, self.sides[::-1]))
        return (left, right) if left != right else (f"{left} (left)", f"{right} (right)")


@dataclass(frozen=True, eq=False)
class Fit:
    """A side's run, and the cluster that each row ends in."""

    space: Space
    trace: Trace
    labels: Ints

    @property
    def k(self) -> int:
        return self.trace.weights.shape[1]

    def certainty(self) -> float:
        """Each point's largest responsibility at the end, on average."""
        X, family, params = self.space.X, self.trace.family, self.trace.final
        blocks = np.array_split(X, len(X) * self.k // _SHARES_AT_ONCE + 1)
        return sum(family.responsibilities(b, params).max(axis=1).sum() for b in blocks) / len(X)

    def renumbered(self, ids: Ints) -> Self:
        """With cluster j called `ids[j]`."""
        return replace(self, trace=self.trace.renumbered(ids.argsort()), labels=ids[self.labels])


def variance_of(space: Space) -> float:
    return float(space.X.var(axis=0).mean()) or 1.0


def epsilon_of(softness: float, variance: float) -> float:
    """ε in the data's units, rounded so that the number shown is the number used."""
    return float(f"{softness * variance:.0e}")


def fit_side(space: Space, side: Side, progress: Progress | None = None) -> Fit:
    if side.kind == SOFT:
        trace = _soft_run(space, side, progress)
    else:
        trace = run_model(space, side.model, progress).trace
    return Fit(space, trace, trace.family.labels(space.X, trace.final))


def _soft_run(space: Space, side: Side, progress: Progress | None) -> Trace:
    assert side.softness is not None
    X, model = space.X, side.model
    family = SoftKMeans(epsilon_of(side.softness, variance_of(space)))
    fit_options = FitOptions(model.tol, model.max_iter, half_steps=True)
    starts = [start_of(model, X)]
    if model.start == "best":
        # Near the limit this is K-means, which has the better search.
        starts.insert(0, run_model(space, model, progress).trace.means[0])
    traces = [
        Specification(family, model.k, start, model.seed, fit_options).fit(X, progress)
        for start in starts
    ]
    best = max(traces, key=lambda trace: trace.objective[-1])
    return best if model.start == "placed" else best.renumbered(canonical_order(best.means[-1]))


def _name(side: Side, other: Side) -> str:
    name = KINDS[side.kind]
    if side.model.method == "gmm":
        plain = side.kind == "full" and (other.model.method != "gmm" or other.kind == "full")
        name = "GMM" if plain else f"{COVARIANCES[side.kind]} GMM"
    return name if side.model.k == other.model.k else f"{name} at K = {side.model.k}"
