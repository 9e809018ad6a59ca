"""A Bernoulli mixture of handwritten digits, each component drawn as an image."""

import numpy as np
import streamlit as st

from mixviz.analysis.metrics.agreement import confusion
from mixviz.data.dataset import Dataset
from mixviz.data.examples import EXAMPLES, digit_labels
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting.film.parts import Panel
from mixviz.scenes.options.families import DIGITS_TOL
from mixviz.topics.families.figures.films import digit_images, images_panel
from mixviz.topics.families.figures.purity import with_purity
from mixviz.topics.families.ui import runs, sources
from mixviz.ui import widgets
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.text import show_verdict


def show() -> None:
    example, source = EXAMPLES["digits"], sources.load_example("digits")
    choice = sources.Choice(source, example.family, source.columns, example)
    request = runs.run_controls(choice, start="noise")
    with controls.main():
        tip = "Shows which digits each component took. The fit still never sees them."
        purity = widgets.toggle("Compare with the labels", "options.purity", help=tip)
    if purity:
        # A phone gives a chart the height of a curve, too little for a line of text in each bar.
        st.html(f"<style>.mv-narrow .mv-chart {{ min-height: {5 + 1.4 * request.k:g}em }}</style>")
    run = runs.filmed(request, _labelled_panel if purity else _panel, DIGITS_TOL)
    first, last = (_decided(run.trace, t) for t in (0, -1))
    show_verdict(
        f"Each image is a component’s chance of ink. Pixels that are over 90% sure go from "
        f"{first:.0%} at the start to {last:.0%} at the end."
    )
    runs.play(run, request, explain=False)


def _decided(trace: Trace, iteration: int) -> float:
    return float(np.mean(np.abs(trace.means[iteration] - 0.5) > 0.4))


def _panel(trace: Trace, view: View, dataset: Dataset, start: str) -> Panel:
    return images_panel(trace, view, dataset, start, digit_images(dataset, trace.means))


def _labelled_panel(trace: Trace, view: View, dataset: Dataset, start: str) -> Panel:
    labels = trace.family.labels(view.space.X, trace.final)
    counts = confusion(labels, digit_labels()[dataset.rows], trace.weights.shape[1])
    return with_purity(_panel(trace, view, dataset, start), counts)
