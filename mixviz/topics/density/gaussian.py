"""One Gaussian in the plane, whose covariance may be singular."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from mixviz.arrays import Floats

# A variance below this share of the largest is rounding error.
_FLAT = 1e-12


@dataclass(frozen=True, eq=False)
class PlaneGaussian:
    mean: Floats
    covariance: Floats

    @classmethod
    def estimated(cls, points: Floats) -> "PlaneGaussian":
        """By maximum likelihood, which divides by n."""
        centred = points - points.mean(axis=0)
        return cls(points.mean(axis=0), centred.T @ centred / len(points))

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """Standard deviations (2,), the larger first, and their directions as rows."""
        variances, directions = np.linalg.eigh(self.covariance)
        variances = np.where(variances > _FLAT * variances.max(), variances, 0.0)
        directions = directions * np.where(directions[0] + 1e-9 * directions[1] < 0, -1, 1)
        return np.sqrt(variances[::-1]), directions.T[::-1]

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.axes[0]))

    def radius(self, mass: float) -> float:
        """The Mahalanobis distance within which this share of the points fall."""
        if self.rank == 2:
            return math.sqrt(-2 * math.log1p(-mass))
        return NormalDist().inv_cdf((1 + mass) / 2)

    def mahalanobis(self, point: Floats) -> float:
        """Infinite off the line or point that a singular Gaussian lies on."""
        deviations, directions = self.axes
        along, spread = directions @ (point - self.mean), deviations > 0
        if np.abs(along[~spread]).max(initial=0) > 1e-9:
            return math.inf
        return float(np.linalg.norm(along[spread] / deviations[spread]))

    def sample(self, n: int, seed: int) -> Floats:
        """The same seed gives the same noise, so points follow the covariance as it is edited."""
        return self._shaped(np.random.default_rng(seed).standard_normal((n, 2)))

    def outline(self, radius: float) -> Floats:
        angles = np.linspace(0, 2 * np.pi, 121)
        return self._shaped(radius * np.c_[np.cos(angles), np.sin(angles)])

    def _shaped(self, standard: Floats) -> Floats:
        deviations, directions = self.axes
        return self.mean + standard @ (directions.T * deviations) @ directions
