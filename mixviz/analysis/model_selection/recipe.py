"""How to fit at any K, with more or less effort."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import continued, glance, numbered, search
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.sampling import search_rows

# With too many clusters a run can crawl for thousands of steps and gain nothing that matters. So a
# search's last leg is first cut to this many steps, or to fewer on more rows than it searched.
FIRST_LOOK, _ON_MANY_ROWS = 20, 4


@dataclass(frozen=True)
class Recipe:
    """A named start always runs to its end. Only a search can be hurried."""

    family: Family
    fit_options: FitOptions
    start: str | Callable[..., Floats] = "best"
    seed: int = 0
    restarts: int = 1

    @property
    def searches(self) -> bool:
        return self.start == "best"

    def fit(self, X: Floats, k: int, progress: Progress | None = None) -> Trace:
        if not self.searches:
            return Specification(
                self.family, k, self.start, self.seed, self.fit_options, self.restarts
            ).fit(X, progress)
        # Remote rows may always have a component, or BIC could not compare one K with another.
        return search(
            self.family, X, k, self._rng(), self.fit_options, progress, clusters_first=False
        )

    def first_look(self, X: Floats, k: int, progress: Progress | None = None) -> Trace:
        sampled = search_rows(self.family, X, k) < len(X)
        if not self.searches or (self.family.hard and not sampled):
            return self.fit(X, k, progress)
        return self._within(_ON_MANY_ROWS if sampled else FIRST_LOOK).fit(X, k, progress)

    def glance(self, X: Floats, k: int, smaller: Trace | None, starts: int) -> Trace:
        """From splits of a fit with one component fewer, and from `starts` fresh ones."""
        sampled = search_rows(self.family, X, k) < len(X)
        fit_options = self._within(
            _ON_MANY_ROWS if sampled or not starts else FIRST_LOOK
        ).fit_options
        params = smaller.final if smaller else None
        return glance(self.family, X, k, self._rng(), fit_options, params, starts)

    def carry_on(self, X: Floats, trace: Trace, steps: int, progress: Progress | None) -> Trace:
        return continued(X, trace, self._rng(), self._within(steps).fit_options, progress)

    def with_half_steps(self, X: Floats, trace: Trace, progress: Progress | None) -> Trace:
        return SuccessiveHalving(self.family, X, self._rng(), progress).with_half_steps(trace)

    def grow(self, X: Floats, smaller: Trace, k: int) -> Trace:
        """K-means from a smaller fit's centres and its worst-fitted points: J cannot rise."""
        means = smaller.means[-1]
        while len(means) < k:
            means = np.vstack([means, X[self.family.log_density(X, {"means": means}).argmin()]])
        return numbered(Specification(self.family, k, means, self.seed, self.fit_options).fit(X))

    def _within(self, steps: int) -> "Recipe":
        return replace(
            self,
            fit_options=replace(self.fit_options, max_iter=min(self.fit_options.max_iter, steps)),
        )

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)
