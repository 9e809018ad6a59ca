"""The scene's comparison: its verdict and its film."""

import streamlit as st

from mixviz.figures.compare.film import comparison_film
from mixviz.figures.compare.verdict import verdict_of
from mixviz.figures.film.parts import Working
from mixviz.figures.film.payload import PackedFilm, pack_film
from mixviz.figures.film.tables import working_of
from mixviz.scenes.compare.comparison import Comparison, compare
from mixviz.scenes.compare.sides import Pair, fit_side
from mixviz.scenes.data_spec import DataSpec
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.player.component import Gesture, player
from mixviz.ui.player.scene_run import ORIGINS, lifted, named_row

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

    def explain(side: int, point: int) -> Working:
        fit, (row, name) = comparison().fits[side], named_row(state.dataset(), state.view(), point)
        return working_of(fit.trace, fit.space, film.frames[side], row, name)

    player(film, key="player", explain=explain, on_place=_share_places, places=scene.model.k)


def _share_places(gesture: Gesture) -> None:
    """Centres placed on either plot start both sides."""
    centres = [lifted(state.view(), place) for place in gesture.places]
    placed = {"model.start": "placed", "model.centres": centres, "model.k": len(centres)}
    state.edit(
        {**placed, "options.right.k": len(centres), "options.shared_start": True, "frame": 0}
    )


@cached
def _comparison(data: DataSpec, pair: Pair) -> Comparison:
    return compare(state.dataset(data), pair, _fit)


@cached
def _verdict(data: DataSpec, pair: Pair) -> tuple[str, str]:
    return verdict_of(_comparison(data, pair))


@cached
def _film(data: DataSpec, pair: Pair, overlay: bool) -> PackedFilm:
    views = [state.view(side.model.distance_based) for side in pair.sides]
    origins = [ORIGINS[side.model.start] for side in pair.sides]
    if pair.shared_start:
        origins[1] = "at the same places as on the other side"
    return pack_film(comparison_film(_comparison(data, pair), views, origins, overlay))
