"""The conjugate priors of a Gaussian mixture: Normal–Wishart components and Dirichlet weights.

There is one posterior. MAP takes its mode, variational Bayes its expectations, and Gibbs a draw.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.kernels import posteriors
from mixviz.engine.kernels.cholesky import whiten
from mixviz.engine.kernels.quadratic import centred

_LOG_2PI = float(np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class NormalWishart:
    """Σ⁻¹ ~ Wishart(Ψ₀⁻¹, ν₀) and μ | Σ ~ N(m₀, Σ / β₀), over the `used` columns."""

    mean: Floats  # m₀, (d,)
    mean_precision: float  # β₀. At 0 the prior on μ is flat, and only the mode is defined.
    scatter: Floats  # Ψ₀, (d, d)
    freedom: float  # ν₀
    used: Bools

    @cached_property
    def d(self) -> int:
        return int(self.used.sum())

    @cached_property
    def mode_offset(self) -> float:
        """The posterior's mode is Σ = Ψ / (counts + this). A proper prior on μ adds the last 1."""
        return self.freedom + self.d + 1 + (self.mean_precision > 0)

    def posterior(self, sums: Floats, about: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The conjugate update. As `centred`, but with m for the means and Ψ for the scatter.

        The other two parameters are β = β₀ + counts and ν = ν₀ + counts.
        """
        weights, counts, averages, scatter = centred(sums, about)
        prior = self.mean, self.mean_precision, self.scatter
        return weights, counts, *posteriors.updated(counts, averages, scatter, *prior)

    def log_density(self, means: Floats, covariances: Floats) -> Floats:
        """log p(μ, Σ), (r, k)."""
        log_determinants, distances = self._compare(means, covariances)
        of_mean = self.d * (np.log(self.mean_precision) - _LOG_2PI)
        exponent = (self.freedom + self.d + 2) * log_determinants + distances
        return self._log_constant + 0.5 * (of_mean - exponent)

    def log_density_correction(self, counts: Floats, freedom: Floats) -> Floats:
        """E log N(x | μ, Σ) − log N(x | m, Ψ / ν) under a posterior, which is the same at any x."""
        return posteriors.log_density_corrections(counts, freedom, self.d, self.mean_precision)

    def divergence(
        self, counts: Floats, freedom: Floats, means: Floats, covariances: Floats
    ) -> Floats:
        """KL(posterior ‖ prior), (r, k), where `covariances` are Ψ / ν."""
        log_determinants, distances = self._compare(means, covariances)
        sizes = posteriors.size_divergences(
            counts, freedom, self.d, self.mean_precision, self.freedom
        )
        return sizes + 0.5 * (self.freedom * log_determinants + distances) - self._log_constant

    def draw(
        self, counts: Floats, means: Floats, scatter: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Means (k, d) and covariances from the posterior of one run, by Bartlett's factors."""
        k, d = len(counts), self.d
        bartlett = rng.standard_normal((k, d, d)) * self._below_diagonal
        chi_squared = rng.chisquare((self.freedom + counts)[:, None] - np.arange(d))
        bartlett[:, np.arange(d), np.arange(d)] = np.sqrt(chi_squared)
        # Ψ L⁻ᵀ is L in the used rows, and makes the other columns follow those that predict them.
        whiteners = whiten(np.zeros((1, k)), scatter[None], self.used, False)[1][0]
        roots = np.sqrt(2) * scatter @ whiteners[:, self.used].mT @ np.linalg.inv(bartlett).mT
        offsets = (roots @ rng.standard_normal((k, d, 1)))[..., 0]
        return means + offsets / np.sqrt(self.mean_precision + counts)[:, None], roots @ roots.mT

    def log_predictive(self, X: Floats, counts: Floats, means: Floats, scatter: Floats) -> Floats:
        """The Student-t log density (n, k) of new points under the posterior of one run."""
        precision, freedom = self.mean_precision + counts, self.freedom + counts
        stretched = scatter * (1 + 1 / precision)[:, None, None]
        peaks, whiteners = whiten(np.zeros((1, len(counts))), stretched[None], self.used, False)
        distances = 2 * np.square((X - means[:, None]) @ whiteners[0].mT).sum(axis=2).T
        gammas = [math.lgamma(nu / 2) - math.lgamma((nu - self.d) / 2) for nu in freedom + 1]
        return peaks + self.d / 2 * np.log(2) + gammas - (freedom + 1) / 2 * np.log1p(distances)

    def _compare(self, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
        """log |Σ|, and tr(Ψ₀ Σ⁻¹) + β₀ (μ − m₀)ᵀ Σ⁻¹ (μ − m₀)."""
        peaks, whiteners = whiten(np.zeros(means.shape[:2]), covariances, self.used, False)
        distances = posteriors.prior_distances(
            whiteners, means, self.mean, self.mean_precision, self._root
        )
        return -2 * peaks - self.d * _LOG_2PI, distances

    @cached_property
    def _root(self) -> Floats:
        """The Cholesky factor of Ψ₀, with zeros for the columns left out."""
        root, block = np.zeros(self.scatter.shape), np.ix_(self.used, self.used)
        root[block] = np.linalg.cholesky(self.scatter[block])
        return root

    @cached_property
    def _below_diagonal(self) -> Floats:
        return np.tri(self.d, k=-1)

    @cached_property
    def _log_constant(self) -> float:
        """Of the Wishart density: (ν₀ / 2) log |Ψ₀ / 2| − log Γ_d(ν₀ / 2)."""
        half_log_determinant = np.log(self._root.diagonal()[self.used] / np.sqrt(2)).sum()
        log_gamma = sum(math.lgamma((self.freedom - a) / 2) for a in range(self.d))
        log_gamma += self.d * (self.d - 1) / 4 * math.log(math.pi)
        return float(self.freedom * half_log_determinant - log_gamma)


@dataclass(frozen=True)
class Dirichlet:
    """π ~ Dirichlet(α, …, α). Each method takes the components' counts (r, k)."""

    _terms: ClassVar[Any] = staticmethod(posteriors.dirichlet_terms)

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

    _terms: ClassVar[Any] = staticmethod(posteriors.stick_terms)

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
