"""Figures that a slide quotes and its page does not show. They follow any change to the scene."""

from collections.abc import Callable

import numpy as np

from mixviz.analysis.metrics.agreement import adjusted_rand
from mixviz.arrays import Floats
from mixviz.errors import InputError
from mixviz.plotting.formatting import signed
from mixviz.scenes.lessons.course import scene_at
from mixviz.scenes.lessons.script import Bookmark, Score
from mixviz.topics.compare.comparison import inertia_of
from mixviz.topics.compare.ui.results import comparison
from mixviz.ui import state
from mixviz.ui.widgets.results import final_labels

_CERTAIN = 0.9


def slide_scores(bookmark: Bookmark) -> list[tuple[str, str]]:
    """Titles and values, at the end of the run. Another page or table may not have them."""
    slide, scene, written = bookmark.slide, state.scene(), scene_at(bookmark)
    table = {"source", "columns", "label", "transform"}
    same_table = scene.data.model_dump(include=table) == written.data.model_dump(include=table)
    if scene.page != written.page or not same_table:
        return []
    try:
        scores = [_SCORES[name]() for name in slide.scores]
        if slide.probe:
            scores.append(_probed(slide.probe))
    except InputError:
        return []  # The page says why it has no fit.
    return [(title, signed(value)) for title, value in scores]


def _ari() -> tuple[str, str]:
    truth = state.dataset().truth
    assert truth is not None
    return "Final ARI", f"{adjusted_rand(final_labels(), truth):z.2f}"


def _parameters() -> tuple[str, str]:
    trace = state.run().trace
    return "Parameters", str(trace.family.n_parameters(*trace.final["means"].shape))


def _true_inertia() -> tuple[str, str]:
    truth, X = state.dataset().truth, state.view(distance_based=True).space.X
    assert truth is not None
    return "J of the true clusters", f"{inertia_of(X, truth):,.0f}"


def _uncertain() -> tuple[str, str]:
    largest = _responsibilities(state.view().space.X).max(axis=1)
    return f"Under {_CERTAIN:.0%} sure", f"{(largest < _CERTAIN).sum():,} of {len(largest):,}"


def _certainty() -> tuple[str, str]:
    return "Mean largest share", f"{comparison().fits[1].certainty():.0%}"


def _probed(place: tuple[float, ...]) -> tuple[str, str]:
    where = ", ".join(signed(f"{axis} = {v:g}") for axis, v in zip("xy", place, strict=False))
    shares = _responsibilities(np.array([place]))[0]
    return f"Shares at {where}", " · ".join(f"{share:.0%}" for share in shares)


def _responsibilities(X: Floats) -> Floats:
    trace = state.run().trace
    return trace.family.responsibilities(X, trace.final)


_SCORES: dict[Score, Callable[[], tuple[str, str]]] = {
    "ari": _ari,
    "parameters": _parameters,
    "true_inertia": _true_inertia,
    "uncertain": _uncertain,
    "certainty": _certainty,
}
