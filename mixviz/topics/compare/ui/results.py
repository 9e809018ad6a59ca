"""The scene's comparison: its verdict and its film."""

import numpy as np
import streamlit as st

from mixviz.data.view import View
from mixviz.plotting.film.parts import Calculation
from mixviz.plotting.film.payload import PackedFilm, pack_film
from mixviz.plotting.film.tables import calculation_of
from mixviz.scenes.data_spec import DataSpec
from mixviz.topics.compare.comparison import Comparison, compare
from mixviz.topics.compare.figures.film import comparison_film
from mixviz.topics.compare.figures.verdict import verdict_of
from mixviz.topics.compare.sides import Pair, fit_side
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.player.component import Gesture, player
from mixviz.ui.player.scene_run import Changes, History, lifted, named_row, origin_of, starting_at

_fit = cached(fit_side, "Fitting")


def comparison() -> Comparison:
    scene = state.scene()
    return _comparison(scene.data, Pair.of(scene))


def verdict() -> None:
    scene = state.scene()
    first, second = _verdict(scene.data, Pair.of(scene))
    st.container(key="verdict").markdown(f"{first}\n\n{second}")


def play_comparison() -> None:
    scene = state.scene()
    film = _film(scene.data, Pair.of(scene), scene.options.overlay)

    def explain(side: int, point: int) -> Calculation:
        fit, (row, name) = comparison().fits[side], named_row(state.dataset(), state.view(), point)
        return calculation_of(fit.trace, fit.space, film.frames[side], row, name)

    history = History(paths=("model", "options.right", "options.shared_start"))
    player(
        film,
        key="player",
        explain=explain,
        on_place=history.recording(_share_places),
        places=scene.model.k,
        on_undo=history.undo,
    )


def _share_places(gesture: Gesture) -> Changes:
    """Centres placed on either plot start both sides."""
    left, right = _views(Pair.of(state.scene()))
    view = right if gesture.panel else left
    places = np.array([lifted(view, place) for place in gesture.places])
    centres = left.space.from_space(view.space, places).tolist()
    return starting_at(centres) | {"options.right.k": len(centres), "options.shared_start": True}


def _views(pair: Pair) -> list[View]:
    return [state.view(side.model.distance_based) for side in pair.sides]


@cached
def _comparison(data: DataSpec, pair: Pair) -> Comparison:
    return compare(state.dataset(data), pair, _fit)


@cached
def _verdict(data: DataSpec, pair: Pair) -> tuple[str, str]:
    return verdict_of(_comparison(data, pair))


@cached
def _film(data: DataSpec, pair: Pair, overlay: bool) -> PackedFilm:
    found = _comparison(data, pair)
    origins = [origin_of(side.model) for side in pair.sides]
    if pair.shared_start:
        origins[1] = "at the same places as on the other side"
        origins[1] += ", but take the numbers of the clusters that they end on" * found.renumbered
    return pack_film(comparison_film(found, _views(pair), origins, overlay))
