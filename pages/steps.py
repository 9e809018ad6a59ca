"""How do K-means and EM move, step by step?"""

from pathlib import Path

import streamlit as st

from mixviz.engine.families.gaussian import Gaussian
from mixviz.ui import controls, shell, state
from mixviz.ui.diagnosis import diagnosed_film, diagnosis_popover
from mixviz.ui.player.scene_run import play_scene
from mixviz.ui.results import results_panel
from mixviz.ui.text import escape

LESSONS = Path(__file__).with_name("lessons.py")


def data_notes() -> None:
    """What was done to the data on the way to the fit, and whose data they are."""
    dataset, family = state.dataset(), state.run().trace.family
    notes = list(dataset.notes)
    if isinstance(family, Gaussian):
        notes += family.scales.notes(state.view().space.names)
    if dataset.source.credit:
        notes.append(dataset.source.credit)
    if notes:
        st.caption(escape(" ".join(notes)))


controls.data_controls()
controls.model_controls()
play_scene(film=diagnosed_film())
with shell.tools():
    diagnosis_popover()
    if LESSONS.exists():
        st.page_link(LESSONS, label="New here? Take a lesson", icon=":material/school:")
data_notes()

results = st.expander("Results and downloads", key="results", on_change="rerun")
if results.open:
    with results:
        results_panel()
