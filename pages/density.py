"""How likely is each place?"""

import streamlit as st

from mixviz.ui import controls, state, widgets
from mixviz.ui.density import anomalies, estimators, gaussian, generator
from mixviz.ui.text import escape

TOPICS = {
    "estimators": ("Estimators", estimators.show),
    "generator": ("Generator", generator.show),
    "anomalies": ("Anomalies", anomalies.show),
    "gaussian": ("Gaussian", gaussian.show),
}

titles = {topic: title for topic, (title, _) in TOPICS.items()}
topic = widgets.segments(
    "Topic", "options.topic", titles, label_visibility="collapsed", width="content"
)
uses_data = topic != "gaussian"
if uses_data:
    controls.data_controls()

TOPICS[topic][1]()

if uses_data:
    dataset = state.dataset()
    st.caption(escape(" ".join([*dataset.notes, dataset.source.credit])))
