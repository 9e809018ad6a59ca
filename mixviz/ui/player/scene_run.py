"""The run of the scene's own model in the player, with every gesture wired to the scene."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from mixviz.arrays import Floats
from mixviz.data.dataset import Dataset
from mixviz.data.view import View
from mixviz.errors import InputError
from mixviz.figures.film.parts import Panel, Working
from mixviz.figures.film.payload import PackedFilm
from mixviz.figures.film.run import drawn_rows, panel_of
from mixviz.figures.film.tables import working_of
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import MAX_BRANCHES, Branch, ModelSpec
from mixviz.ui import state
from mixviz.ui.player.component import Gesture, player

ORIGINS = {
    "random": "at random points of the data",
    "k-means++": "at points that k-means++ spreads out",
    "farthest": "at points far from each other",
    "kmeans": "from the clusters that K-means found",
    "best": "where the best run found began",
    "placed": "where they were placed",
}


def model_panel(model: ModelSpec, costly: Collection[str] = (), **direction: object) -> Panel:
    """The panel of any model on the scene's data. Other keywords go to `panel_of`."""
    run = state.run(model)
    moved: dict[int, int] = {}
    for branch, trunk in zip(model.branches, run.earlier, strict=True):
        iteration = min(branch.iteration, len(trunk) - 1)
        moved = {t: j for t, j in moved.items() if t < iteration} | {iteration: branch.component}
    return panel_of(
        run.trace,
        state.view(model.distance_based),
        dataset=state.dataset(),
        origin=ORIGINS[model.start],
        costly=costly,
        earlier=run.earlier,
        moved=moved,
        **direction,
    )


def model_working(model: ModelSpec, film: PackedFilm, panel: int, point: int) -> Working:
    view = state.view(model.distance_based)
    row, name = named_row(state.dataset(), view, point)
    return working_of(state.run(model).trace, view.space, film.frames[panel], row, name)


def named_row(dataset: Dataset, view: View, point: int) -> tuple[int, str]:
    """The row of the space that one of a panel's points shows, and its name in the user's table."""
    row = int(drawn_rows(view)[point])
    return row, f"Row {dataset.rows[row] + 1}"


def play_scene(film: PackedFilm) -> None:
    """`film` is the run of the scene's model, with any marks that the page adds."""
    scene = state.scene()
    history: _History = st.session_state.setdefault("player-history", _History())
    player(
        film,
        key="player",
        explain=lambda panel, point: model_working(scene.model, film, panel, point),
        on_place=history.recording(_place),
        places=scene.model.k,
        on_move=history.recording(_move),
        on_undo=history.undo if history.current() or scene.model.branches else None,
    )


@dataclass
class _History:
    """The model and frame before each gesture, for as long as nothing else changes the scene."""

    steps: list[tuple[ModelSpec, int]] = field(default_factory=list)
    reached: tuple[DataSpec, ModelSpec] | None = None

    def current(self) -> list[tuple[ModelSpec, int]]:
        scene = state.scene()
        if (
            not self.reached
            or self.reached[1] != scene.model
            or not scene.data.same_points(self.reached[0])
        ):
            self.steps.clear()
        return self.steps

    def recording(self, change: Callable[[Gesture], bool]) -> Callable[[Gesture], None]:
        def recorded(gesture: Gesture) -> None:
            steps, before = self.current(), state.scene().model
            if change(gesture):
                steps[:] = [*steps[-2 * MAX_BRANCHES :], (before, gesture.frame)]
                self._arrive()

        return recorded

    def undo(self, _: Gesture) -> None:
        branches = state.scene().model.branches
        if self.current():
            model, frame = self.steps.pop()
            state.edit({"model": model, "frame": frame})
        elif branches:
            state.edit({"model.branches": branches[:-1], "frame": 2 * branches[-1].iteration})
        self._arrive()

    def _arrive(self) -> None:
        self.reached = state.scene().data, state.scene().model


def _place(gesture: Gesture) -> bool:
    view = state.view()
    centres = [lifted(view, place) for place in gesture.places]
    changes = {"start": "placed", "centres": centres, "k": len(centres), "branches": ()}
    return state.edit({f"model.{name}": value for name, value in changes.items()} | {"frame": 0})


def _move(gesture: Gesture) -> bool:
    model, trace = state.scene().model, state.run().trace
    if len(model.branches) == MAX_BRANCHES:
        raise InputError(f"A run can branch {MAX_BRANCHES} times. Undo a move to make another.")
    if gesture.cluster >= model.k or len(gesture.places) != 1:
        return False
    iteration = min(gesture.frame // 2, len(trace) - 1)
    position = lifted(state.view(), gesture.places[0], trace.means[iteration, gesture.cluster])
    branch = Branch(iteration=iteration, component=gesture.cluster, position=position)
    return state.edit({"model.branches": [*model.branches, branch], "frame": 2 * iteration})


def lifted(
    view: View, place: tuple[float, float], through: Floats | None = None
) -> tuple[float, ...]:
    """A place on the plot in the space of the fit.

    Columns out of sight keep the values of `through`, or take those of the nearest point.
    """
    xy = np.array(place[: view.dims])
    if through is None and not view.exact:
        gaps = (view.points - xy) / np.ptp(view.bounds, axis=1)
        through = view.space.X[np.square(gaps).sum(axis=1).argmin()]
    with np.errstate(all="ignore"):
        position = view.lift(xy, through)
    if not np.isfinite(position).all():
        raise InputError("That place has no logarithm. Choose one with positive coordinates.")
    return tuple(position.tolist())
