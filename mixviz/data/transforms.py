"""Invertible changes of coordinates between the user's units and those that a model sees."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mixviz.arrays import Bools, Floats

TransformName = Literal["none", "log", "polar"]

# exp() of anything larger overflows.
_LARGEST_LOG = 700.0
_BLOCK = 8_192


def row_blocks(V: Floats) -> list[Floats]:
    """A few rows at a time, so that what is computed from them stays in the processor's cache."""
    return np.array_split(V, len(V) // _BLOCK + 1)


@dataclass(frozen=True, eq=False)
class Standardise:
    """z = (v − mean) / scale"""

    mean: Floats
    scale: Floats

    @classmethod
    def of(cls, V: Floats) -> "Standardise":
        """`V.mean(0)` and `V.std(0)`, which are slow on many short rows and make a copy."""
        mean = np.einsum("nd->d", V) / len(V)
        centred = (block - mean for block in row_blocks(V))
        return cls(mean, np.sqrt(sum(np.einsum("nd,nd->d", C, C) for C in centred) / len(V)))

    def forward(self, V: Floats) -> Floats:
        Z = V - self.mean
        Z /= self.scale
        return Z

    def inverse(self, Z: Floats) -> Floats:
        return Z * self.scale + self.mean

    def log_jacobian(self, V: Floats) -> Floats:
        return np.full(V.shape[:-1], -np.log(self.scale).sum())


@dataclass(frozen=True, eq=False)
class Log:
    """z = ln v, in the marked columns."""

    logged: Bools

    @classmethod
    def of(cls, V: Floats) -> "Log":
        """Of the columns that are positive throughout."""
        positive = V > 0
        # Asking of the whole is far quicker than of each column.
        return cls(np.full(V.shape[1], positive.all() or positive.all(axis=0)))

    def forward(self, V: Floats) -> Floats:
        # A click or a grid may fall left of zero, where no data lies.
        Z = np.maximum(V, np.finfo(float).tiny)
        np.log(Z, out=Z)
        Z[..., ~self.logged] = V[..., ~self.logged]
        return Z

    def inverse(self, Z: Floats) -> Floats:
        return np.where(self.logged, np.exp(np.minimum(Z, _LARGEST_LOG)), Z)

    def log_jacobian(self, V: Floats) -> Floats:
        return -self.forward(V)[..., self.logged].sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Polar:
    """(radius, angle) about `centre`; a full turn is `turn` long.

    An angle has no unit in common with a radius. In radians, or standardised, it would outweigh
    the radius and K-means would cut rings into sectors, so a turn counts as one standard
    deviation of the radius.
    """

    centre: Floats
    turn: float

    @classmethod
    def about_mean(cls, V: Floats) -> "Polar":
        centre = V.mean(axis=0)
        return cls(centre, float(np.hypot(*(V - centre).T).std()) or 1.0)

    def forward(self, V: Floats) -> Floats:
        x, y = np.moveaxis(V - self.centre, -1, 0)
        return np.stack([np.hypot(x, y), np.arctan2(y, x) * self.turn / (2 * np.pi)], axis=-1)

    def inverse(self, Z: Floats) -> Floats:
        radius, angle = np.maximum(Z[..., :1], 0), Z[..., 1] * 2 * np.pi / self.turn
        return self.centre + radius * np.stack([np.cos(angle), np.sin(angle)], axis=-1)

    def log_jacobian(self, V: Floats) -> Floats:
        radius = np.maximum(self.forward(V)[..., 0], 1e-12 * self.turn)
        return np.log(self.turn / (2 * np.pi * radius))


Step = Standardise | Log | Polar
