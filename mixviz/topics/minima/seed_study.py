"""From the scene of `/minima` to its survey of seeds, its starts and its basins."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mixviz.analysis.optima.grouping import Survey, survey
from mixviz.analysis.optima.run_results import RunResult, results_from_seeds
from mixviz.arrays import Floats, Ints
from mixviz.data.source import digest_of
from mixviz.data.view import View
from mixviz.engine import starts
from mixviz.engine.params import Params, take
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import canonical_order
from mixviz.sampling import subsample
from mixviz.scenes.model_spec import ONE_RUN, ModelSpec
from mixviz.scenes.options.minima import MAX_PLACES, default_seeds, seeded_starts
from mixviz.scenes.runs import family_of, fit_options_of
from mixviz.scenes.scene import Scene
from mixviz.topics.minima.basins import ASIDE, UNSEEN, Classifier, sweep
from mixviz.topics.minima.restarts import Record, compare_starts

# Multiply-adds for one basin map, about a second's work, unless that leaves too few places.
_BASIN_WORK = 4e9
# The fewest places, which fall from the first to the second as the rows grow past the third.
_FEW_PLACES, _FEWEST_PLACES, _MANY_ROWS = 400, 100, 20_000
_PLACES_ON_A_LINE = 300
# Choosing what to sweep tries at most this many places for each choice, or one in so many.
_PROBES, _PLACES_PER_PROBE = 16, 25


def surveyed_model(scene: Scene) -> ModelSpec:
    """The scene's model without whatever belongs to one run."""
    wishes = (scene.model.start, scene.options.start, "random")
    start = next(start for start in wishes if start in seeded_starts(scene.model.method))
    return scene.model.model_copy(update={**ONE_RUN, "start": start, "seed": 0})


@dataclass(frozen=True, eq=False)
class Study:
    """A survey of `model` on every row of a view. Clusters are coloured as in `reference`."""

    view: View
    model: ModelSpec
    survey: Survey
    reference: Params
    digest: str

    def trace(self, seed: int) -> Trace:
        found, model = self.survey, self.model
        return Specification(found.family, model.k, model.start, seed, fit_options_of(model)).fit(
            found.X
        )

    def starting_centres(self, seed: int) -> Floats:
        """In the order in which the seed draws them."""
        found, rngs = self.survey, [np.random.default_rng(seed)]
        return starts.start(found.family, found.X, found.k, self.model.start, rngs)["means"][0]

    def replay(self, seed: int, centres: Floats | None = None) -> ModelSpec:
        """The model of one run: a seed's, or the one from `centres`."""
        changes: dict[str, Any] = {"seed": seed}
        if centres is not None:
            changes |= {"start": "placed", "centres": tuple(map(tuple, centres.tolist()))}
        return self.model.model_copy(update=changes)

    def outcome(self, model: ModelSpec, trace: Trace) -> int:
        """Where the run of a model on the same points ends: see `analysis.basins`."""
        found, seed = self.survey, model.seed
        if seed < len(found.ends) and model == self.replay(seed):
            return found.ranks[seed] if seed in found.ranks else ASIDE[found.ends[seed].status]
        return Classifier(found).outcome(RunResult.of(seed, trace, Scorer(found.family, found.X)))


def study_seeds(
    view: View, model: ModelSpec, seeds: int | None, progress: Progress | None = None
) -> Study:
    X = view.space.X
    seeds = seeds or default_seeds(len(X))
    family, running = family_of(model, X), part_of(progress, 0, 0.9)
    ends = results_from_seeds(
        family, X, model.k, model.start, range(seeds), fit_options_of(model), running
    )
    found = survey(family, X, ends, part_of(progress, 0.9, 1))
    best = (found.optima[0].example if found.optima else ends[0]).params
    reference = take(best, canonical_order(best["means"]))
    digest = digest_of(
        view.space.digest, view.axes, view.transformed, model.model_dump_json(), seeds
    )
    return Study(view, model, found, reference, digest)


def study_starts(
    study: Study, progress: Progress | None = None
) -> tuple[RunResult | None, dict[str, Record]]:
    """The same seeds from every kind of start."""
    found, model = study.survey, study.model
    names, seeds, fit_options = (
        seeded_starts(model.method),
        range(len(found.ends)),
        fit_options_of(model),
    )
    ends: dict[str, Any] = {}
    for done, start in enumerate(names):
        stage = part_of(progress, done, done + 1, len(names))
        if start == model.start:
            ends[start] = found.ends
        else:
            ends[start] = results_from_seeds(
                found.family, found.X, model.k, start, seeds, fit_options, stage
            )
    return compare_starts(found.family, found.X, ends)


class Basins(NamedTuple):
    """Where runs end with centre `swept` of `centres` at each place of a grid, as drawn."""

    centres: Floats
    swept: int
    axes: tuple[Floats, ...]  # The grid's x, and in a plane its y.
    places: Floats  # (cells, d) in the space of the fit, x fastest; NaN where there is none.
    outcomes: Ints  # (cells,): see `analysis.basins`.

    @property
    def valid(self) -> Any:
        return np.isfinite(self.places).all(axis=1)

    def nearest(self, xy: tuple[float, ...]) -> int:
        column, *row = (int(np.abs(axis - at).argmin()) for axis, at in zip(self.axes, xy))  # noqa: B905
        return column + sum(row) * len(self.axes[0])

    def typical(self, outcome: int) -> int:
        """The cell of an outcome that lies nearest the middle of all its cells."""
        cells = np.flatnonzero(self.valid & (self.outcomes == outcome))
        grid = np.column_stack(np.divmod(cells, len(self.axes[0])))
        return int(cells[np.square(grid - np.median(grid, axis=0)).sum(axis=1).argmin()])

    def start(self, cell: int) -> Floats:
        centres = self.centres.copy()
        centres[self.swept] = self.places[cell]
        return centres


def centre_order(study: Study, seed: int) -> Ints:
    """The seed's replay calls the centre that was drawn `order[j]`th number j."""
    ends = study.survey.ends
    final = ends[seed].params if seed < len(ends) else study.trace(seed).final
    return canonical_order(final["means"])


def study_basins(study: Study, seed: int, drawn: int, progress: Progress | None = None) -> Basins:
    """The map of the seed's `drawn`th centre, with centres numbered as in the seed's replay.

    Columns out of sight keep the values that the swept centre has for that seed.
    """
    found, view, order = study.survey, study.view, centre_order(study, seed)
    centres, swept = study.starting_centres(seed)[order], order.tolist().index(drawn)
    axes = _grid(study)
    with np.errstate(all="ignore"):
        xy = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, view.dims)
        places = view.lift(xy, centres[swept])
    basins = Basins(centres, swept, axes, places, np.full(len(places), UNSEEN))
    valid, fit_options = basins.valid, fit_options_of(study.model)
    basins.outcomes[valid] = sweep(
        found, centres, swept, places[valid], seed, fit_options, progress
    )
    return basins


def telling_sweep(study: Study, progress: Progress | None = None) -> tuple[int, int]:
    """Of a few seeds and centres, the pair whose outcome depends most on where the centre is."""
    found, fit_options = study.survey, fit_options_of(study.model)
    seeds = [group.seeds[0] for group in (*found.optima[1:3], *found.optima[:1])] or [0]
    pairs = list(product(seeds, range(min(found.k, 3))))
    places, variety = subsample(found.X, min(_PROBES, 1 + _places(study) // _PLACES_PER_PROBE)), []
    for done, (seed, swept) in enumerate(pairs):
        stage = part_of(progress, done, done + 1, len(pairs))
        outcomes = sweep(
            found, study.starting_centres(seed), swept, places, seed, fit_options, stage
        )
        success = (outcomes == 0).mean()
        variety.append((min(success, 1 - success, 0.2), len(np.unique(outcomes))))
    return pairs[variety.index(max(variety))]


def _places(study: Study) -> int:
    """As many places for a map as the work allows."""
    found = study.survey
    n, d = found.X.shape
    iterations = np.mean([len(end.curve) for end in found.ends])
    each_point = found.k * (d + 2) * (1 if found.family.hard else d + 2)
    fewest = np.clip(_FEW_PLACES * _MANY_ROWS / n, _FEWEST_PLACES, _FEW_PLACES)
    return int(np.clip(_BASIN_WORK / (iterations * n * each_point), fewest, MAX_PLACES))


def _grid(study: Study) -> tuple[Floats, ...]:
    """The middles of cells that are about square."""
    view, cells = study.view, _places(study)
    spans = np.ptp(view.bounds, axis=1)
    if view.dims == 1:
        counts = [min(_PLACES_ON_A_LINE, cells)]
    else:
        shape = np.clip(spans[0] / (spans[1] * view.aspect), 0.1, 10) if view.aspect else 1.5
        counts = [int(np.sqrt(cells * shape)), int(np.sqrt(cells / shape))]
    return tuple(
        low + (np.arange(count) + 0.5) * span / count
        for low, span, count in zip(view.bounds[:, 0], spans, counts, strict=True)
    )
