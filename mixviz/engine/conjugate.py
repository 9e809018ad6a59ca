"""The Normal–Wishart prior of a Gaussian component, and its posterior, which has the same form."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, multigammaln

from mixviz.arrays import Bools, Floats
from mixviz.engine.kernels import posteriors
from mixviz.engine.kernels.cholesky import whiten

_LOG_2PI = float(np.log(2 * np.pi))


class Posterior(NamedTuple):
    """Of each component, after `counts` (r, k) points: β = β₀ + counts and ν = ν₀ + counts."""

    counts: Floats
    means: Floats  # m, (r, k, d)
    scatter: Floats  # Ψ, (r, k, d, d)


@dataclass(frozen=True, eq=False)
class NormalWishart:
    """Σ⁻¹ ~ Wishart(Ψ₀⁻¹, ν₀) and μ | Σ ~ N(m₀, Σ / β₀), over the `used` columns."""

    mean: Floats  # m₀, (d,)
    mean_precision: float  # β₀
    scatter: Floats  # Ψ₀, (d, d)
    freedom: float  # ν₀
    used: Bools

    @cached_property
    def d(self) -> int:
        return int(self.used.sum())

    def posterior(self, counts: Floats, averages: Floats, scatter: Floats) -> Posterior:
        """From the points' counts (r, k), their averages, and their scatter about those."""
        prior = self.mean, self.mean_precision, self.scatter
        return Posterior(counts, *posteriors.updated(counts, averages, scatter, *prior))

    def log_density(self, means: Floats, covariances: Floats) -> Floats:
        """log p(μ, Σ), (r, k)."""
        log_determinants, misfits = self._compare(means, covariances)
        of_mean = self.d * (np.log(self.mean_precision) - _LOG_2PI)
        exponent = (self.freedom + self.d + 2) * log_determinants + misfits
        return self._log_constant + 0.5 * (of_mean - exponent)

    def doubt(self, counts: Floats, freedom: Floats) -> Floats:
        """E log N(x | μ, Σ) − log N(x | m, Ψ / ν) under a posterior, which is the same at any x."""
        return posteriors.doubts(counts, freedom, self.d, self.mean_precision)

    def divergence(
        self, counts: Floats, freedom: Floats, means: Floats, covariances: Floats
    ) -> Floats:
        """KL(posterior ‖ prior), (r, k), where `covariances` are Ψ / ν."""
        log_determinants, misfits = self._compare(means, covariances)
        sizes = posteriors.size_divergences(
            counts, freedom, self.d, self.mean_precision, self.freedom
        )
        return sizes + 0.5 * (self.freedom * log_determinants + misfits) - self._log_constant

    def draw(self, posterior: Posterior, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Means (k, d) and covariances from the posterior of one run, by Bartlett's factors."""
        counts, means, scatter = posterior
        k, d = len(counts), self.d
        bartlett = rng.standard_normal((k, d, d)) * self._below_diagonal
        chi_squared = rng.chisquare((self.freedom + counts)[:, None] - np.arange(d))
        bartlett[:, np.arange(d), np.arange(d)] = np.sqrt(chi_squared)
        # Ψ L⁻ᵀ is L in the used rows, and makes the other columns follow those that predict them.
        whiteners = whiten(np.zeros((1, k)), scatter[None], self.used, False)[1][0]
        roots = np.sqrt(2) * scatter @ whiteners[:, self.used].mT @ np.linalg.inv(bartlett).mT
        offsets = (roots @ rng.standard_normal((k, d, 1)))[..., 0]
        return means + offsets / np.sqrt(self.mean_precision + counts)[:, None], roots @ roots.mT

    def log_predictive(self, X: Floats, posterior: Posterior) -> Floats:
        """The Student-t log density (n, k) of new points under the posterior of one run."""
        counts, means, scatter = posterior
        precision, freedom = self.mean_precision + counts, self.freedom + counts
        stretched = scatter * (1 + 1 / precision)[:, None, None]
        peaks, whiteners = whiten(np.zeros((1, len(counts))), stretched[None], self.used, False)
        distances = 2 * np.square((X - means[:, None]) @ whiteners[0].mT).sum(axis=2).T
        gammas = gammaln((freedom + 1) / 2) - gammaln((freedom + 1 - self.d) / 2)
        return peaks + self.d / 2 * np.log(2) + gammas - (freedom + 1) / 2 * np.log1p(distances)

    def _compare(self, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
        """log |Σ|, and tr(Ψ₀ Σ⁻¹) + β₀ (μ − m₀)ᵀ Σ⁻¹ (μ − m₀)."""
        peaks, whiteners = whiten(np.zeros(means.shape[:2]), covariances, self.used, False)
        misfits = posteriors.misfits(whiteners, means, self.mean, self.mean_precision, self._root)
        return -2 * peaks - self.d * _LOG_2PI, misfits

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
        log_gamma = multigammaln(self.freedom / 2, self.d) if self.d else 0.0
        return float(self.freedom * half_log_determinant - log_gamma)
