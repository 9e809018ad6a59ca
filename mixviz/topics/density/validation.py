"""Held-out log-likelihood, on the same folds for every estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.source import digest_of
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.scales import Scales, scales_of
from mixviz.errors import InputError
from mixviz.sampling import subsample
from mixviz.scenes.options.density import Kernel
from mixviz.topics.density.estimators import (
    Estimate,
    Histogram,
    KernelDensity,
    MixtureDensity,
    spreads_of,
)

FOLDS = 5
# Folds are held out in turn until this many points have been scored; large data get more folds.
_ENOUGH_SCORED, _MOST_IN_FOLD = 1_000, 10_000
_TRAINING_SCORED = 1_000
# In nats a point. On large data spare components cost less than this, and would win by chance.
_TIE = 0.001
# In rounding steps: the width at which a kernel's peak is that of a flat density over one step.
_NARROWEST = {"gaussian": (2 * np.pi) ** -0.5, "box": 0.5}


@dataclass(frozen=True, eq=False)
class Scores:
    """Mean log density of a point, for each setting of an estimator."""

    settings: tuple[float, ...]
    training: Floats
    held_out: Floats

    @property
    def best(self) -> float:
        """The simplest on a tie: the smallest K, or the widest of widths that rounding levels."""
        if isinstance(self.settings[0], int):
            return self.settings[int(np.argmax(self.held_out >= self.held_out.max() - _TIE))]
        return self.settings[-1 - int(self.held_out[::-1].argmax())]

    def at(self, setting: float) -> float:
        return float(self.held_out[self.settings.index(setting)])

    def joined(self, later: "Scores") -> "Scores":
        training, held_out = np.hstack([(s.training, s.held_out) for s in (self, later)])
        return Scores((*self.settings, *later.settings), training, held_out)


@dataclass(frozen=True, eq=False)
class Split:
    """Shuffled points, ready to be fitted and scored. `folds` holds the rows of those in use.

    Two things would otherwise reward a spike on every value. Rounded values are spread evenly
    across their `steps`, which no bin or kernel is narrower than. Rows that are still identical
    share a fold.
    """

    points: Floats
    steps: Floats
    spreads: Floats
    extent: Floats
    folds: tuple[Ints, ...]

    @classmethod
    def of(cls, points: Floats) -> "Split":
        rng = np.random.default_rng(0)
        points = points.take(rng.permutation(len(points)), axis=0)
        steps = scales_of(points).steps
        if steps.any():
            points += steps * rng.uniform(-0.5, 0.5, points.shape)
        extent = np.array([(axis.min(), axis.max()) for axis in points.T])
        return cls(points, steps, spreads_of(points), extent, _folds(points))

    @cached_property
    def digest(self) -> str:
        return digest_of(self.points)

    @property
    def scored(self) -> int:
        return sum(map(len, self.folds))

    @cached_property
    def most_components(self) -> int:
        """The largest K, up to 100, that every training set has enough distinct points for."""
        return min(count_distinct(kept, 100) for kept in map(self.without, self.folds))

    def without(self, fold: Ints) -> Floats:
        return np.delete(self.points, fold, axis=0)

    def estimate(
        self,
        estimator: str,
        setting: float,
        training: Floats | None = None,
        progress: Progress | None = None,
    ) -> Estimate:
        """A "histogram" or a kernel at a width, or a covariance type at a K."""
        points = self.points if training is None else training
        if estimator == "histogram":
            widths = np.maximum(setting * self.spreads, self.steps)
            return Histogram.over(points, self.extent, widths)
        if estimator in _NARROWEST:
            widths = np.maximum(setting * self.spreads, _NARROWEST[estimator] * self.steps)
            return KernelDensity(points, widths, cast(Kernel, estimator))
        fit = MixtureDensity.best if training is None else MixtureDensity.quick
        return fit(Gaussian(self._scales, estimator), points, int(setting), progress)

    @cached_property
    def _scales(self) -> Scales:
        """Leaving out a collinear axis would give a density on a line, not on the plane."""
        scales = scales_of(self.points)
        return replace(scales, used=np.ones_like(scales.used))


def cross_validate(
    split: Split, estimator: str, settings: Sequence[float], progress: Progress | None = None
) -> Scores:
    """One empty bin would score −∞, so each model is mixed with one point's mass of a uniform."""
    flat = 1 / (np.ptp(split.extent, axis=1) + split.spreads).prod()
    training, held_out = np.zeros((2, len(settings)))
    for turn, fold in enumerate(split.folds):
        kept = split.without(fold)
        places = np.concatenate([split.points[fold], subsample(kept, _TRAINING_SCORED)])
        for i, setting in enumerate(settings):
            done = turn * len(settings) + i
            report = part_of(progress, done, done + 1, len(split.folds) * len(settings))
            density = split.estimate(estimator, setting, kept, report).density(places)
            scores = np.log((len(kept) * density + flat) / (len(kept) + 1))
            held_out[i] += scores[: len(fold)].sum() / split.scored
            training[i] += scores[len(fold) :].mean() / len(split.folds)
            if report:
                report(1)
    return Scores(tuple(settings), training, held_out)


def _folds(points: Floats) -> tuple[Ints, ...]:
    # A point in the plane as one complex number, which sorts far quicker than a row.
    keys = points.view(complex) if points.shape[1] == 2 else points
    groups = np.unique(keys.ravel(), return_inverse=True)[1]
    distinct = int(groups.max()) + 1
    if distinct < FOLDS:
        raise InputError(f"Holding points out needs {FOLDS} distinct ones, not {distinct}.")
    count = min(distinct, max(FOLDS, len(points) // _MOST_IN_FOLD))
    fold_of = (np.random.default_rng(0).permutation(distinct) % count)[groups]
    folds: list[Ints] = []
    while len(folds) < count and sum(map(len, folds)) < _ENOUGH_SCORED:
        folds.append(np.flatnonzero(fold_of == len(folds)))
    return tuple(folds)
