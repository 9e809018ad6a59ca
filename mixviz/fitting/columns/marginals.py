"""Scores the columns that no Gaussian suits, so that their shape alone adds no components.

A Gaussian overstates its density on rounded values. On a rating or a clipped column it wastes mass,
which splitting every cluster would win back. So there each component is scored by a distribution
on the values that the column can take.
"""

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.kernels.cholesky import whiten
from mixviz.engine.kernels.compiling import kernel
from mixviz.engine.kernels.quadratic import Components, moments
from mixviz.engine.params import Params, batch_of
from mixviz.engine.scales import Scales
from mixviz.fitting.columns.clipping import point_mass_ends, truncated_entropies
from mixviz.fitting.columns.rounding import MOST_STEPS, lattice_bias, rating_codes

_ROWS_AT_ONCE = 50_000


class Marginals:
    """`rescored` marks the ratings and clipped columns; `needed`, whether any column counts."""

    def __init__(self, family: Gaussian, scales: Scales, X: Floats) -> None:
        self._family, self._scales, self._X = family, scales, X
        codes, ends = {}, []
        for a in np.flatnonzero(scales.discretised):
            if (rating := rating_codes(X[:, a], scales.steps[a])) is not None:
                codes[a] = rating
        self._ratings = len(codes)
        for a in np.flatnonzero(scales.point_mass & ~scales.discretised):
            if np.isfinite(limits := point_mass_ends(X[:, a])).any():
                codes[a] = (X[:, a, None] == limits) @ np.array([1, 2], np.int8)
                ends.append(limits)
        self._columns, self._ends = np.array(list(codes), np.intp), np.array(ends)
        self._codes = np.array(list(codes.values())).T.copy()
        self.rescored = np.bincount(self._columns, minlength=X.shape[1]) > 0
        self.needed = bool(codes or scales.discretised.any())

    def bias(self, params: Params) -> float:
        """How far the Gaussians' log-likelihood exceeds that of these distributions."""
        scales, model = self._scales, self._family.components(batch_of(params))
        discretised, biases = scales.discretised, np.zeros(params["means"].shape)
        steps = scales.steps[discretised]
        phases = (params["means"] - scales.middle)[:, discretised] / steps
        # Given the other columns, since two ratings that agree make a thin ridge.
        variances = 0.5 / np.square(model.whiteners[0][..., discretised] * steps).sum(axis=1)
        biases[:, discretised] = lattice_bias(phases, variances)
        if len(columns := self._columns):
            # A rating keeps the rounded Gaussian where that is better, as on ratings that agree.
            excess = self._excess(params, model)
            biases[:, columns] = np.where(discretised[columns], biases[:, columns], np.inf)
            biases[:, columns] = np.minimum(biases[:, columns], excess)
        return float(len(self._X) * params["weights"] @ biases.sum(axis=1))

    def _excess(self, params: Params, model: Components) -> Floats:
        """The mean log density (k, m) of each Gaussian, less that of what stands in for it."""
        columns, ratings = self._columns, self._ratings
        sums = moments(self._X, model)[1][0]
        counts = np.maximum(sums[:, -1, -1:], 1e-200)
        first, second = sums[:, -1, columns] / counts, sums[:, columns, columns] / counts
        shares = self._tallies(params) / counts[..., None]
        entropies = -(shares * np.log(shares + 1e-300)).sum(axis=2)
        adjusted = -entropies
        # Counting has more freedom than a mean and a variance, and would favour small components.
        extra = np.maximum((shares * counts[..., None] > 0.5).sum(axis=2) - 3, 0) / (2 * counts)
        adjusted[:, :ratings] -= extra[:, :ratings] + np.log(self._scales.steps[columns[:ratings]])

        block = params["covariances"][:, columns[:, None], columns].copy()
        variances = np.maximum(block.diagonal(axis1=1, axis2=2), 1e-200)
        roots = whiten(np.zeros((1, len(block))), block[None], columns >= 0, False)[1][0]
        left = 0.5 / np.square(roots.diagonal(axis1=1, axis2=2))  # Given the columns before it.
        # The Gaussian's own credit for a correlation could exceed all there is to know of a rating.
        adjusted[:, :ratings] += (np.minimum(entropies, 0.5) * (1 - left / variances))[:, :ratings]
        if ratings < len(columns):
            parts = (values[:, ratings:] for values in (shares, first, second, variances, left))
            adjusted[:, ratings:] += self._clipped_density(params["means"], *parts)
        return -0.5 * (np.log(2 * np.pi * left) + second / variances) - adjusted

    def _clipped_density(
        self,
        means: Floats,
        shares: Floats,
        first: Floats,
        second: Floats,
        whole: Floats,
        left: Floats,
    ) -> Floats:
        """The mean log density (k, m) of a clipped column, given which rows lie on a point mass.

        `first` and `second` are the mean distance and squared distance from each component's mean.
        The earlier columns explain the Gaussian's `whole` variance, but for what is `left`.
        """
        columns, masses = self._columns[self._ratings :], shares[..., 1:3]
        rest, least = np.maximum(shares[..., 0], 1e-9), self._scales.floor[columns]
        offsets = self._ends - means[:, columns, None]
        shifts = (first - np.nansum(masses * offsets, axis=2)) / rest
        variances = (second - np.nansum(masses * offsets**2, axis=2)) / rest - shifts**2
        room = np.fmin(np.abs(offsets - shifts[..., None]), np.inf)
        entropies = truncated_entropies(
            np.maximum(variances, least), np.maximum(room, least[:, None] ** 0.5)
        )
        # Point masses get no credit for a correlation, nor does the width that one outlier adds.
        width = np.clip(np.square(room.min(axis=2)), left, whole)
        entropies -= 0.5 * np.log(width / left)
        # A point mass is spread over an ordinary width, to stay a density.
        return -rest * entropies - (1 - rest) * np.log(self._scales.deviations[columns])

    def _tallies(self, params: Params) -> Floats:
        """Each component's rows with each code in each column, (k, m, codes)."""
        tallies = np.zeros((len(self._columns), MOST_STEPS + 1, len(params["weights"])))
        for start in range(0, len(self._X), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            resp = self._family.responsibilities(self._X[rows], params)
            _add_up(self._codes[rows], resp, tallies)
        return tallies.transpose(2, 0, 1)


@kernel
def _add_up(codes: np.ndarray, resp: Floats, tallies: Floats) -> None:
    for i in range(len(codes)):
        for column in range(codes.shape[1]):
            for j in range(resp.shape[1]):
                tallies[column, codes[i, column], j] += resp[i, j]
