"""The small print under a fit."""

from collections.abc import Iterable

import streamlit as st

from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Family
from mixviz.ui import state
from mixviz.ui.widgets.text import escape


def fit_notes(families: Iterable[Family], more: Iterable[str] = ()) -> None:
    """What was done to the data on the way to these fits, and whose data they are."""
    dataset = state.dataset()
    notes = [*dataset.notes, *more]
    for family in families:
        if isinstance(family, Gaussian):
            notes += family.scales.notes(dataset.space(distance_based=False).names)
    if dataset.source.credit:
        notes.append(dataset.source.credit)
    if notes:
        st.caption(escape(" ".join(dict.fromkeys(notes))))
