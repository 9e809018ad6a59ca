"""The diagnosis of the scene's run: marks on its last frame, an explanation and a remedy."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mixviz.analysis.diagnosis import diagnose
from mixviz.analysis.diagnosis.finding import Finding
from mixviz.figures.film.marks import Callout
from mixviz.figures.film.parts import Film, Layer, Panel
from mixviz.figures.film.payload import PackedFilm, pack_film
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.remedies import remedy_for
from mixviz.scenes.scene import LAST_FRAME
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.player.scene_run import model_panel

_LAYER = Layer("diagnosis", "Diagnosis", hint="On the last frame, point at what went wrong")
_ICON = ":material/troubleshoot:"


def scene_finding() -> Finding | None:
    scene = state.scene()
    return _finding(scene.data, scene.model)


def diagnosed_film(colours: tuple[int, ...] | None = None) -> PackedFilm:
    """The film of the scene's run, whose last frame points at any fault."""
    scene = state.scene()
    contours = scene.options.contours and scene.model.method == "gmm"
    return _film(scene.data, scene.model, ("contours",) if contours else (), colours)


def diagnosis_strip() -> None:
    """The finding and its remedy on one line, if there is a finding."""
    if finding := scene_finding():
        with st.container(horizontal=True, vertical_alignment="center", key="diagnosis"):
            st.markdown(f":red[**{finding.title}.**] {finding.explanation}", width="stretch")
            _remedy_button(finding)


def diagnosis_popover() -> None:
    """The same behind a button, which takes no room from the plot."""
    if finding := scene_finding():
        with st.popover(f":red[{finding.title}]", icon=_ICON, key="diagnosis"):
            st.markdown(finding.explanation, width=360)
            with st.container(horizontal=True):
                _remedy_button(finding)
                st.button("Show me", key="show-fault", on_click=_show_last_frame)


def _remedy_button(finding: Finding) -> None:
    remedy = remedy_for(finding, state.run().trace, state.scene().model)

    def apply() -> None:
        changes = {f"model.{name}": value for name, value in remedy.changes.items()}
        state.edit(changes | {"frame": LAST_FRAME})

    st.button(remedy.label, key="remedy", type="primary", on_click=apply)


def _show_last_frame() -> None:
    state.open_scene(state.scene().model_copy(update={"frame": LAST_FRAME}), follow=False)


@cached
def _finding(data: DataSpec, model: ModelSpec) -> Finding | None:
    return diagnose(state.run(model).trace, state.view(model.distance_based).space.X)


@cached
def _film(
    data: DataSpec, model: ModelSpec, costly: tuple[str, ...], colours: tuple[int, ...] | None
) -> PackedFilm:
    panel, finding = model_panel(model, costly, colours=colours), _finding(data, model)
    return pack_film(Film([_pointing(panel, finding, model) if finding else panel]))


def _pointing(panel: Panel, finding: Finding, model: ModelSpec) -> Panel:
    view = state.view(model.distance_based)
    xy = np.zeros((model.k, 2))
    xy[:, : view.dims] = view.project(state.run(model).trace.means[-1])
    # A collapse that ended the run is on the last frame already, as an event.
    marked = {
        mark.text
        for mark in (panel.plot.marks if panel.plot else ())
        if isinstance(mark, Callout) and mark.at is not None and mark.at[-1] >= 0
    }
    callouts = [
        Callout(xy=xy[list(components)], text=text, at=panel.only_at(-1), layer=_LAYER.id)
        for components, text in finding.pointers
        if text not in marked
    ]
    *earlier, last = panel.captions
    captions = [*earlier, last._replace(alert=last.alert or f"{finding.title}.")]
    return replace(panel.adding(*callouts, layers=[_LAYER] if callouts else []), captions=captions)
