"""From a scene of `/bayesian` to its variational run or Gibbs chain, for page and lessons."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from mixviz.analysis.metrics.matching import match
from mixviz.arrays import Bools, Floats, Ints
from mixviz.data.space import Space
from mixviz.engine.conjugate import WEIGHT_PRIORS
from mixviz.engine.families.gibbs import Gibbs
from mixviz.engine.families.variational import Variational
from mixviz.engine.loop import FitOptions
from mixviz.engine.points import count_distinct, require_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification, Start
from mixviz.fitting.priors import cluster_prior, pilot_fit, variational_family
from mixviz.fitting.search import canonical_order
from mixviz.sampling import subsample
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.runs import start_of

# Rare enough that each numbering lasts long enough to be seen.
SWAPS = 0.05
_BURN_IN = 0.25
_MATCHED_ROWS = 400
_MOST_PASSES = 5
# A chain keeps every covariance that it draws.
_MOST_NUMBERS = 16_000_000
_FEWEST_SWEEPS = 20


@dataclass(frozen=True, eq=False)
class Chain:
    """In draw t, the sampler's component j is number `ids[t, j]` once it is relabelled."""

    trace: Trace
    ids: Ints

    @property
    def burn_in(self) -> int:
        """The first draw that counts."""
        return _burn_in(self.trace)

    @cached_property
    def switches(self) -> Ints:
        """The draws after the burn-in that are numbered otherwise than the one before."""
        changes = 1 + np.flatnonzero((self.ids[1:] != self.ids[:-1]).any(axis=1))
        return changes[changes > self.burn_in]

    @cached_property
    def relabelled(self) -> Trace:
        draws, order = np.arange(len(self.ids))[:, None], self.ids.argsort(axis=1)
        params = {name: values[draws, order] for name, values in self.trace.params.items()}
        return replace(self.trace, params=params)

    def labels(
        self, X: Floats, rows: Ints, sweeps: Ints, relabelled: bool, progress: Progress | None
    ) -> Ints:
        """(sweeps, rows): the labels that were drawn."""
        family, drawn = cast(Gibbs, self.trace.family), []
        for t in sweeps.tolist():
            labels = family.drawn_labels(X, self.trace.at(t), rows)
            drawn.append(self.ids[t].astype(np.int16)[labels] if relabelled else labels)
            if progress:
                progress(t / len(self.ids))
        return np.array(drawn)


def variational_run(
    space: Space,
    model: ModelSpec,
    components: int,
    weight_prior: str,
    concentration: float,
    progress: Progress | None = None,
) -> Trace:
    """What `BayesianGaussianMixture` fits. Small data get only the spares they have points for."""
    X = space.X
    require_distinct(X, min(model.k, components))
    k, weights = count_distinct(X, components), WEIGHT_PRIORS[weight_prior](concentration)
    scaled, pilot = model.start == "best", part_of(progress, 0, 0.2)
    family = variational_family(X, scales_of(X), k, model.covariance, weights, scaled, pilot)
    start = start_of(model.model_copy(update={"k": k, "centres": model.centres[:k]}), X)
    options = FitOptions(model.tol * len(X), model.max_iter)
    specification = Specification(family, k, start, model.seed, options)
    return specification.fit(X, part_of(progress, 0.2 * scaled, 1))


def variational_colours(trace: Trace, order: tuple[int, ...] = ()) -> list[int]:
    """Each component's place in the palette. Stick-breaking forbids renumbering the run itself."""
    if len(order) == trace.weights.shape[1]:
        return np.argsort(order).tolist()
    return palette_places(trace.means[-1], cast(Variational, trace.family).alive(trace.final))


def gibbs_run(
    space: Space, model: ModelSpec, sweeps: int, swaps: bool, progress: Progress | None = None
) -> Chain:
    start = start_of(model, space.X)
    return sample_chain(space.X, model.k, start, model.seed, sweeps, SWAPS * swaps, progress)


def sample_chain(
    X: Floats,
    k: int,
    start: Start,
    seed: int,
    sweeps: int,
    swaps: float = 0.0,
    progress: Progress | None = None,
) -> Chain:
    """A chain under the prior that is scaled to the clusters. "best" starts at its pilot fit."""
    require_distinct(X, k)
    sweeps = min(sweeps, max(_MOST_NUMBERS // (k * X.shape[1] ** 2), _FEWEST_SWEEPS))
    scales = scales_of(X)
    pilot = pilot_fit(X, scales, k, part_of(progress, 0, 0.2))
    family = Gibbs(scales, prior=cluster_prior(X, scales, pilot), swaps=swaps)
    if isinstance(start, str) and start == "best":
        start = pilot | {"key": np.zeros(k)} if len(pilot["weights"]) == k else "kmeans"
    trace = Specification(family, k, start, seed, FitOptions(max_iter=sweeps)).fit(
        X, part_of(progress, 0.2, 0.9)
    )
    return Chain(trace, relabel(trace, X, part_of(progress, 0.9, 1)))


def relabel(trace: Trace, X: Floats, progress: Progress | None = None) -> Ints:
    """Stephens's method: number each draw so that its responsibilities are nearest their average.

    Nearness is Kullback–Leibler divergence. The first draw after the burn-in keeps its numbers.
    """
    X, first = subsample(X, _MATCHED_ROWS), _burn_in(trace)
    average = trace.family.responsibilities(X, trace.at(first))
    ids = np.full(trace.weights.shape, -1)
    for done in range(_MOST_PASSES):
        before, log_average, average = ids.copy(), np.log(average + 1e-12), np.zeros_like(average)
        for t in range(len(trace)):
            resp = trace.family.responsibilities(X, trace.at(t))
            ids[t] = match(-resp.T @ log_average)
            if t >= first:
                average[:, ids[t]] += resp / (len(trace) - first)
            if progress:
                progress((done + t / len(trace)) / _MOST_PASSES)
        if (ids == before).all():
            break
    return ids[first].argsort()[ids]


def running_moments(means: Floats, first: int) -> tuple[Floats, Floats]:
    """The average (T, k, d) and covariance of the draws from `first` to each t; NaN before that."""
    offsets = means[first:] - means[first]
    counts = np.arange(1, len(offsets) + 1).reshape(-1, 1, 1)
    averages = offsets.cumsum(axis=0) / counts
    squares = (offsets[..., None] * offsets[..., None, :]).cumsum(axis=0) / counts[..., None]
    moments = averages + means[first], squares - averages[..., None] * averages[..., None, :]
    average, covariance = (np.r_[np.full((first, *m.shape[1:]), np.nan), m] for m in moments)
    return average, covariance


def palette_places(means: Floats, alive: Bools | bool = True) -> list[int]:
    """Colours in the order that other pages number clusters, with any faded components last."""
    order, kept = canonical_order(means), np.broadcast_to(alive, len(means))
    # Faded components all lie at the prior's mean, where rounding would decide their order.
    return np.r_[order[kept[order]], np.flatnonzero(~kept)].argsort().tolist()


def _burn_in(trace: Trace) -> int:
    return max(round(_BURN_IN * (len(trace) - 1)), 1)
