"""The best fit of a model that the pages can show, by a search or from a seed."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from mixviz.analysis.optima.grouping import best_first
from mixviz.analysis.optima.run_results import RunResult, results_from_seeds, shortfall
from mixviz.arrays import Floats
from mixviz.data.space import Space
from mixviz.engine.family import Family
from mixviz.engine.progress import Progress, part_of
from mixviz.fitting.degeneracy import Scorer
from mixviz.scenes.model_spec import ONE_RUN, ModelSpec
from mixviz.scenes.options import choose_k, minima
from mixviz.scenes.options.minima import seeded_starts
from mixviz.scenes.runs import family_of, fit_options_of, run_model

# On more rows than this, one search must do.
_SEARCHES, _MANY_ROWS = 4, 5_000
_SEEDS_AT_ONCE = 10
_LARGEST = choose_k.Options().largest
# Multiply-adds for the runs from seeds: some seconds' work.
_MOST_WORK = 2e10
# Ends within this `shortfall` of each other are one fit.
_SAME = 1e-6

Candidate = tuple[ModelSpec, RunResult]


def best_known(
    space: Space,
    model: ModelSpec,
    reached: float,
    known: Sequence[ModelSpec] = (),
    progress: Progress | None = None,
) -> ModelSpec:
    """A start and seed for `model`, whose run `reached` an objective that was found wanting.

    No search is sure to win, so a few compete with the `known` fits and with those that `/choose-k`
    and `/minima` open on. They are ranked as the cards of `/minima` are, and a search wins a tie.
    """
    X, plain = space.X, model.model_copy(update=ONE_RUN)
    family, small = family_of(model, X), len(X) <= _MANY_ROWS
    scorer, seeds = Scorer(family, X), range(_SEARCHES if small else 1)
    models = [plain.model_copy(update={"start": "best", "seed": seed}) for seed in seeds]
    if small and model.k <= _LARGEST:
        models.append(models[0].model_copy(update={"sweep": _LARGEST}))
    models += known
    candidates: list[Candidate] = []
    for done, one in enumerate(models):
        run = run_model(space, one, part_of(progress, done, done + 1, 2 * len(models)))
        candidates.append((one, RunResult.of(one.seed, run.trace, scorer)))
    candidates += _from_seeds(family, X, plain, part_of(progress, 1, 2, 2))

    def same(objective: float, other: float) -> bool:
        return bool(np.abs(shortfall(family, objective, other, len(X))) < _SAME)

    ranked = best_first(family, X, [end for _, end in candidates])
    ranked = [end for end in ranked if end.status in ("converged", "unconverged")]
    # If the run at fault is itself the leader, only the search's own ranking can offer another.
    if not ranked or same(ranked[0].objective, reached):
        return models[0]
    return next(one for one, end in candidates if same(end.objective, ranked[0].objective))


def _from_seeds(
    family: Family, X: Floats, model: ModelSpec, progress: Progress | None
) -> Iterator[Candidate]:
    """From each named start, the model's own first, as far as the work allows."""
    starts = sorted(seeded_starts(model.method), key=lambda start: start != model.start)
    batches = list(product(starts, range(0, minima.default_seeds(len(X)), _SEEDS_AT_ONCE)))
    step, work = model.work(*X.shape) / model.max_iter, 0.0
    for done, (start, first) in enumerate(batches):
        seeds = range(first, first + _SEEDS_AT_ONCE)
        stage = part_of(progress, done, done + 1, len(batches))
        for end in results_from_seeds(
            family, X, model.k, start, seeds, fit_options_of(model), stage
        ):
            work += step * len(end.curve)
            yield model.model_copy(update={"start": start, "seed": end.seed}), end
        if work > _MOST_WORK:
            return
