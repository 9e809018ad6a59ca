"""Priors on a mixture's weights. Each takes the components' counts (r, k) to a posterior."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.posteriors import dirichlet_terms, stick_terms


@dataclass(frozen=True)
class Dirichlet:
    """π ~ Dirichlet(α, …, α)."""

    _terms: ClassVar[Any] = staticmethod(dirichlet_terms)

    concentration: float

    def posterior(self, counts: Floats) -> Floats:
        """The parameters of independent Dirichlet distributions, each along the last axis."""
        return counts + self.concentration

    def expected(self, counts: Floats) -> Floats:
        """E π, (r, k)."""
        return _shares(self.posterior(counts))

    def expected_log(self, counts: Floats) -> Floats:
        """E log π, (r, k)."""
        rows = counts.reshape(-1, counts.shape[-1])
        return self._terms(rows, self.concentration)[0].reshape(counts.shape)

    def divergence(self, counts: Floats) -> Floats:
        """KL(posterior ‖ prior), (r,)."""
        return self._terms(counts, self.concentration)[1]


class DirichletProcess(Dirichlet):
    """Each component in turn takes vⱼ ~ Beta(1, α) of what is left, so their order matters."""

    _terms: ClassVar[Any] = staticmethod(stick_terms)

    def posterior(self, counts: Floats) -> Floats:
        sticks = np.full((*counts.shape, 2), self.concentration, float)
        sticks[..., 0] = 1 + counts
        sticks[..., :-1, 1] += counts[..., :0:-1].cumsum(axis=-1)[..., ::-1]
        return sticks

    def expected(self, counts: Floats) -> Floats:
        taken, left = np.moveaxis(_shares(self.posterior(counts)), -1, 0)
        taken[..., 1:] *= left[..., :-1].cumprod(axis=-1)
        return _shares(taken)


WEIGHT_PRIORS = {"dirichlet_process": DirichletProcess, "dirichlet_distribution": Dirichlet}


def _shares(parts: Floats) -> Floats:
    return parts / parts.sum(axis=-1, keepdims=True)
