"""The coordinates in which a model is fitted, and the way back to the user's units."""

from dataclasses import dataclass

import numpy as np

from mixviz.arrays import Floats
from mixviz.data.transforms import Log, Polar, Standardise, Step, TransformName


@dataclass(frozen=True, eq=False)
class Space:
    """`X` (n, d) is `values` after `steps`; `names` go with `X` and `columns` with `values`.

    `unit` (d,) is the length along each axis of `X` that a picture draws equally long. It lets
    a standardised K-means and an unstandardised GMM share one picture.
    """

    X: Floats
    names: tuple[str, ...]
    values: Floats
    columns: tuple[str, ...]
    steps: tuple[Step, ...]
    unit: Floats
    digest: str

    @property
    def linear(self) -> bool:
        return all(isinstance(step, Standardise) for step in self.steps)

    def from_original(self, V: Floats) -> Floats:
        """(..., d) in the user's units to (..., d) in this space."""
        V = np.asarray(V, dtype=float)
        for step in self.steps:
            V = step.forward(V)
        return V

    def to_original(self, Z: Floats) -> Floats:
        Z = np.asarray(Z, dtype=float)
        for step in reversed(self.steps):
            Z = step.inverse(Z)
        return Z

    def from_space(self, other: "Space", Z: Floats) -> Floats:
        """Places (..., d) in another space of the same columns, by way of the user's units."""
        return Z if other.digest == self.digest else self.from_original(other.to_original(Z))

    def log_jacobian(self, V: Floats) -> Floats:
        """What to add to a log density in this space to have it at `V`, in the user's units."""
        total = np.zeros(V.shape[:-1])
        for step in self.steps:
            total += step.log_jacobian(V)
            V = step.forward(V)
        return total


def build_space(
    values: Floats,
    columns: tuple[str, ...],
    transform: TransformName,
    standardise: bool,
    distance_based: bool,
    digest: str,
) -> Space:
    X, names, unit = values, columns, np.ones(len(columns))
    steps: list[Step] = []

    def apply(step: Step) -> Floats:
        steps.append(step)
        return step.forward(X)

    if transform == "log":
        X = apply(logs := Log.of(values))
        names = tuple(f"ln {c}" if log else c for c, log in zip(columns, logs.logged, strict=True))
    if standardise:
        scaling = Standardise.of(X)
        # A radius is a distance, whichever method follows.
        if distance_based or transform == "polar":
            X = apply(scaling)
        else:
            unit = scaling.scale
    if transform == "polar":
        X, names = apply(Polar.about_mean(X)), ("radius", "angle")
    return Space(np.ascontiguousarray(X), names, values, columns, tuple(steps), unit, digest)
