"""Which fits deserve their likelihood.

A Gaussian's likelihood can be bought: by shrinking onto repeated rows, by threading a few points
that happen to line up, or by sitting on the values that a column was rounded to.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.events import Stop
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Family
from mixviz.engine.kernels.cholesky import exceeds
from mixviz.engine.params import Params, batch_of
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace

# A component is small below this many points for each dimension, and thin if in some direction
# its variance is below this share of the components' average.
_SMALL, _THIN = 10, 0.1


class Verdict(NamedTuple):
    collapsed: Bools  # (k,)
    spurious: Bools  # (k,)
    rounding_gain: float  # The part of the log-likelihood that comes from rounding alone.

    @property
    def flaws(self) -> int:
        return int(np.count_nonzero(self.collapsed | self.spurious))


class Judge:
    """Gives verdicts on the runs of one family on one set of points."""

    def __init__(self, family: Family, X: Floats) -> None:
        self._family = family
        self._ranks: dict[Trace, tuple[int, float]] = {}
        underlying = family.underlying(X)
        self._inspector = underlying and _Inspector(*underlying)

    def rank(self, trace: Trace) -> tuple[int, float]:
        """Lower is better: first the number of flawed components, then the earned objective."""
        if trace not in self._ranks:
            verdict = self.verdict(trace.final)
            earned = float(trace.objective[-1]) - verdict.rounding_gain
            flaws = max(verdict.flaws, trace.stop is Stop.COLLAPSED)
            self._ranks[trace] = (flaws, earned if self._family.minimise else -earned)
        return self._ranks[trace]

    def verdict(self, params: Params) -> Verdict:
        if self._inspector:
            return self._inspector.verdict(params)
        collapsed = self._family.collapsed(params)
        return Verdict(collapsed, np.zeros_like(collapsed), 0.0)


class _Inspector:
    """The tests that apply to Gaussian components."""

    def __init__(self, family: Gaussian, X: Floats, translate: Callable[[Params], Params]) -> None:
        self._family, self._X, self._translate = family, X, translate
        self._scales = scales_of(X) if family.remedy == "none" else family.scales
        self._floor = Gaussian(self._scales, family.covariance).floor + family.added
        self._coarse = self._scales.coarse

    def verdict(self, params: Params) -> Verdict:
        family, params = self._family, self._translate(params)
        nothing = np.zeros(len(params["weights"]), bool)
        counts = params["weights"] * len(self._X)
        dimensions = 1 if family.diagonal else int(self._scales.used.sum())
        small = counts < _SMALL * (dimensions + 1)
        collapsed = self._below(family, params, self._floor)
        gain = 0.0
        if self._coarse.any():
            # A sizeable group may truly share one value of a coarsely rounded column.
            sizeable = ~small | (params["weights"] > 0.5 / len(counts))
            lenient = np.where(self._coarse, 0.5 * self._floor, self._floor)
            collapsed &= ~sizeable | self._below(family, params, lenient)
            gain = self._rounding_gain(family, params, counts)
        if len(counts) == 1:
            return Verdict(nothing, nothing, gain)
        suspect = small & ~collapsed
        spurious = self._spurious(family, params, suspect, dimensions) if suspect.any() else nothing
        return Verdict(collapsed, spurious, gain)

    def _below(self, family: Gaussian, params: Params, floor: Floats) -> Bools:
        covariances = params["covariances"][None]
        return ~exceeds(covariances, 1.001 * floor, self._scales.used, family.diagonal)[0][0]

    def _spurious(self, family: Gaussian, params: Params, suspect: Bools, dimensions: int) -> Bools:
        """Small, thin components that gain no more than picking the best few points would."""
        n, d = self._X.shape
        weights, covariances = params["weights"], params["covariances"]
        margins = covariances - _THIN * (covariances.T @ weights)
        suspect = suspect & ~exceeds(margins[None], np.zeros(d), self._scales.used, False)[0][0]
        if not suspect.any():
            return suspect
        resp = family.responsibilities(self._X, params)[:, suspect]
        gains = -np.log(np.maximum(1 - resp, 1e-300)).sum(axis=0) + n * np.log1p(-weights[suspect])
        # Any `dimensions` points lie on a plane, so their part of the gain is no evidence.
        gains *= 1 - dimensions / np.maximum(n * weights[suspect], dimensions)
        # BIC's price for a component, twice: once more for the freedom to pick its points.
        cost = (family.n_parameters(2, d) - family.n_parameters(1, d)) * np.log(max(n, 100))
        suspect[suspect] = gains < cost
        return suspect

    def _rounding_gain(self, family: Gaussian, params: Params, counts: Floats) -> float:
        """Σ count · log(step × the component's density summed over a column's possible values).

        That sum is 1 for a wide component. Dividing by it makes any component a true distribution
        over the rounded values. Poisson's summation formula gives it as a short cosine series.
        """
        coarse, steps = self._coarse, self._scales.steps[self._coarse]
        precisions = 2 * np.square(family.components(batch_of(params)).whiteners[0]).sum(axis=1)
        widths = 1 / (precisions[:, coarse] * steps**2)
        if widths.min() > 1:
            return 0.0
        phases = (params["means"] - self._scales.middle)[:, coarse] / steps
        waves = np.arange(1, 9).reshape(-1, 1, 1)
        terms = np.exp(-2 * (np.pi * waves) ** 2 * widths) * np.cos(2 * np.pi * waves * phases)
        series = np.log(np.maximum(1 + 2 * terms.sum(axis=0), 1))
        # For the narrowest the series is long, but only the value under the peak counts.
        peak_only = -0.5 * np.log(2 * np.pi * widths)
        return float(counts @ np.where(widths < 0.01, peak_only, series).sum(axis=1))
