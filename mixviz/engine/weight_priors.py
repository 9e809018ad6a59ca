"""Priors on a mixture's weights. Each takes the components' counts (r, k) to a posterior."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import digamma, gammaln

from mixviz.arrays import Floats


@dataclass(frozen=True)
class Dirichlet:
    """π ~ Dirichlet(α, …, α)."""

    concentration: float

    def posterior(self, counts: Floats) -> Floats:
        """The parameters of independent Dirichlet distributions, each along the last axis."""
        return counts + self.concentration

    def expected(self, counts: Floats) -> Floats:
        """E π, (r, k)."""
        return _shares(self.posterior(counts))

    def expected_log(self, counts: Floats) -> Floats:
        """E log π, (r, k)."""
        return _log_shares(self.posterior(counts))

    def divergence(self, counts: Floats) -> Floats:
        """KL(posterior ‖ prior), (r,)."""
        after, (before, log_beta) = self.posterior(counts), _unmoved(self, counts.shape[1])
        terms = ((after - before) * _log_shares(after)).sum(axis=-1) - _log_beta(after)
        return terms.reshape(len(counts), -1).sum(axis=1) + log_beta


class DirichletProcess(Dirichlet):
    """Each component in turn takes vⱼ ~ Beta(1, α) of what is left, so their order matters."""

    def posterior(self, counts: Floats) -> Floats:
        sticks = np.full((*counts.shape, 2), self.concentration, float)
        sticks[..., 0] = 1 + counts
        sticks[..., :-1, 1] += counts[..., :0:-1].cumsum(axis=-1)[..., ::-1]
        return sticks

    def expected(self, counts: Floats) -> Floats:
        return _shares(np.exp(_broken(np.log(_shares(self.posterior(counts))))))

    def expected_log(self, counts: Floats) -> Floats:
        return _broken(_log_shares(self.posterior(counts)))


WEIGHT_PRIORS = {"dirichlet_process": DirichletProcess, "dirichlet_distribution": Dirichlet}


@lru_cache(64)
def _unmoved(prior: Dirichlet, k: int) -> tuple[Floats, float]:
    """The prior's own parameters, and the log of its normalising constant."""
    parts = prior.posterior(np.zeros(k))
    return parts, float(_log_beta(parts).sum())


def _broken(logs: Floats) -> Floats:
    """log πⱼ = log vⱼ + Σ_{l < j} log(1 − vₗ), from those two logs (r, k, 2)."""
    log_weights = logs[..., 0].copy()
    log_weights[..., 1:] += logs[..., :-1, 1].cumsum(axis=-1)
    return log_weights


def _shares(parts: Floats) -> Floats:
    return parts / parts.sum(axis=-1, keepdims=True)


def _log_shares(parts: Floats) -> Floats:
    return digamma(parts) - digamma(parts.sum(axis=-1, keepdims=True))


def _log_beta(parts: Floats) -> Floats:
    return gammaln(parts).sum(axis=-1) - gammaln(parts.sum(axis=-1))
