"""A fit at each K, with the effort spent on those that could be chosen."""

import numpy as np

from mixviz.analysis.model_selection.recipe import FIRST_LOOK, Recipe
from mixviz.analysis.model_selection.scores import mixture_scores, partition_scores
from mixviz.arrays import Floats
from mixviz.engine.events import Stop
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer

_BIC = "adjusted_bic"
# A fit is left unfinished if it trails the best BIC by this much, after so many steps at its pace.
_OUT_OF_REACH, _HORIZON = 15.0, 30
# A BIC this far behind the best marks a K that is well past the clusters that there are. From a
# K of `_MANY`, and half as many again as the best, a smaller gap does.
_HOPELESS, _UNLIKELY, _MANY = 500.0, 50.0, 10
# Such a K grows from the one before, and gets fresh starts too whenever K has grown by this factor.
_AFRESH, _FRESH_STARTS = 1.15, 6


class Fits:
    """The `traces` and `scores` at each K, and the K that were `glanced` at, not searched."""

    def __init__(self, recipe: Recipe, X: Floats, ks: list[int], progress: Progress | None) -> None:
        self._recipe, self._X = recipe, X
        self.scorer = Scorer(recipe.family, X)
        self.traces: dict[int, Trace] = {}
        self.scores: dict[int, dict[str, float]] = {}
        self.glanced: list[int] = []
        self._last_fresh = 0
        self._progress = part_of(progress, len(ks), len(ks) + 0.5, len(ks) + 0.5)
        add = self._add_partition if recipe.family.hard else self._add_mixture
        for done, k in enumerate(ks):
            report = part_of(progress, done, done + 1, len(ks) + 0.5)
            if report:
                report(0)
            add(k, report)
        if not recipe.family.hard:
            self._finish_mixtures()

    def finish(self, k: int) -> None:
        self._carry_on(k, self._recipe.fit_options.max_iter)

    def _add_partition(self, k: int, progress: Progress | None) -> None:
        trace = self._recipe.first_look(self._X, k, progress)
        if self.traces and trace.fit[-1] > (smaller := self.traces[max(self.traces)]).fit[-1]:
            trace = self._recipe.grow(self._X, smaller, k)
        self._keep(k, trace)

    def _add_mixture(self, k: int, progress: Progress | None) -> None:
        if self._recipe.searches and self._going_nowhere():
            smaller = self.traces.get(k - 1)
            fresh = not smaller or k < _MANY or k >= _AFRESH * self._last_fresh
            self._last_fresh = k if fresh else self._last_fresh
            self._keep(k, self._recipe.glance(self._X, k, smaller, _FRESH_STARTS * fresh))
            if self._going_nowhere():
                self.glanced.append(k)
                return
        self._last_fresh = k
        self._keep(k, self._recipe.first_look(self._X, k, progress))

    def _finish_mixtures(self) -> None:
        for k, trace in self.traces.items():
            pace = np.ptp(trace.fit[-3:])  # Of BIC, which is twice that of the likelihood.
            if self._contends(k, _HORIZON * pace) and not self._contends(k):
                self._carry_on(k, FIRST_LOOK)
        finished: set[int] = set()
        while contenders := set(filter(self._contends, self.traces)) - finished:
            finished.add(k := min(contenders))
            sound = self.scores[k]["sound"]
            self.finish(k)
            if sound and not self.scores[k]["sound"]:
                self._keep(k, self._recipe.fit(self._X, k, self._progress))

    def _carry_on(self, k: int, steps: int) -> None:
        if self._recipe.searches and self.traces[k].stop is Stop.MAX_ITER and k not in self.glanced:
            self._keep(k, self._recipe.carry_on(self._X, self.traces[k], steps, self._progress))

    def _keep(self, k: int, trace: Trace) -> None:
        self.traces[k] = trace
        if trace.family.hard:
            self.scores[k] = partition_scores(trace, self._X)
        else:
            self.scores[k] = mixture_scores(trace, self._X, self.scorer)

    def _best(self) -> tuple[float, int]:
        """The lowest BIC of a sound fit, and its K."""
        sound = ((row[_BIC], k) for k, row in self.scores.items() if row["sound"])
        return min(sound, default=(np.inf, 0))

    def _contends(self, k: int, allowance: float = 0.0) -> bool:
        row, best = self.scores[k], self._best()[0]
        eligible = bool(row["sound"] or np.isinf(best))
        return eligible and row[_BIC] < best + _OUT_OF_REACH + allowance

    def _going_nowhere(self) -> bool:
        """Whether the last two fits are unsound, or the last is far behind and falling back."""
        best, best_k = self._best()
        if len(self.scores) < 2 or np.isinf(best):
            return False
        *earlier, (_, before), (k, last) = self.scores.items()
        far = best + (_UNLIKELY if k >= max(_MANY, 1.5 * best_k) else _HOPELESS)
        if not last["sound"]:
            return not before["sound"] or before[_BIC] > far
        # Among many components one lucky fit is no trend.
        trend = earlier[-3][1] if k > _MANY and len(earlier) > 2 else before
        return last[_BIC] > max(min(before[_BIC], trend[_BIC]), far)
