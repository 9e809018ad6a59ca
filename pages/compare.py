"""Where do K-means and GMM differ?"""

from mixviz.topics.compare.ui.controls import comparison_controls, preset_buttons
from mixviz.topics.compare.ui.results import comparison, details, play_comparison, verdict
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.text import fit_notes

SCALED = "Distances are measured in standardised columns. A GMM needs no such scaling."

comparison_controls()
with controls.toolbar():
    preset_buttons()

verdict()
play_comparison()
details()

left, right = comparison().fits
scaled_apart = left.space.digest != right.space.digest
fit_notes([left.trace.family, right.trace.family], [SCALED] if scaled_apart else [])
