"""What does a prior change?"""

import streamlit as st

from mixviz.scenes.scene import LAST_FRAME
from mixviz.ui import controls, shell, state, widgets
from mixviz.ui.bayesian import gibbs, small_sample, surface, variational
from mixviz.ui.text import escape

TOPICS = {
    "variational": ("Variational", variational.show),
    "small-sample": ("Small sample", small_sample.show),
    "gibbs": ("Gibbs", gibbs.show),
    "surface": ("Surface", surface.show),
}

# A link or a lesson may name a model that this page has no control for.
if state.scene().model.method != "gmm":
    state.edit({"model.method": "gmm"})

with shell.tools():
    topic = widgets.segments(
        "Topic",
        "options.topic",
        {name: title for name, (title, _) in TOPICS.items()},
        # A run opens on its start, but a chain's picture is all its draws.
        changes=lambda name: {"options.topic": name, "frame": LAST_FRAME * (name == "gibbs")},
        label_visibility="collapsed",
        width="content",
    )

on_data = True
if topic == "surface":
    with controls.main():
        on_data = widgets.toggle(
            "Use the chosen data",
            "options.chosen_data",
            help="Takes the values along the horizontal axis, in place of the two-peak example.",
        )
if on_data:
    controls.data_controls()

TOPICS[topic][1]()

dataset = state.dataset()
if on_data and (notes := " ".join([*dataset.notes, dataset.source.credit or ""]).strip()):
    st.caption(escape(notes))
