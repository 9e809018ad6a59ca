"""Where do K-means and GMM differ?"""

import streamlit as st

from mixviz.engine.families.gaussian import Gaussian
from mixviz.ui import shell
from mixviz.ui.compare.details import details
from mixviz.ui.compare.results import comparison, play_comparison, verdict
from mixviz.ui.compare.sidebar import comparison_controls, preset_buttons
from mixviz.ui.text import escape


def data_notes() -> None:
    """What was done to the data on the way to each fit, and whose data they are."""
    found = comparison()
    notes = list(found.dataset.notes)
    left, right = found.fits
    if left.space.digest != right.space.digest:
        notes.append("Distances are measured in standardised columns; a GMM needs no such scaling.")
    for fit in found.fits:
        if isinstance(fit.trace.family, Gaussian):
            notes += fit.trace.family.scales.notes(fit.space.names)
    if found.dataset.source.credit:
        notes.append(found.dataset.source.credit)
    if notes:
        st.caption(escape(" ".join(dict.fromkeys(notes))))


comparison_controls()
with shell.tools():
    preset_buttons()

verdict()
play_comparison()
data_notes()
details()
