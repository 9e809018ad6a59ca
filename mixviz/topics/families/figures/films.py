"""Runs of the other families, filmed."""

from dataclasses import replace
from typing import Any

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.examples import DIGIT_SIDE
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting.film.frames import parameter_states
from mixviz.plotting.film.parts import Column, Layer, Panel, Table, Tiles
from mixviz.plotting.film.run import BUDGET, panel_of
from mixviz.plotting.marks import HIDDEN, Callout, Centres, Paths
from mixviz.topics.families.figures.topic_model import top_words
from mixviz.topics.families.figures.wording import FamilyWording

# At 95%, the ellipse of a very heavy tail would lie outside the plot.
MASS = 0.8
_ORIGINS = {
    "best": "where the best run found began",
    "noise": "as averages of random shares of the data, so nearly alike",
    "random": "at random rows of the data",
}
_MOST_LABELS = 6
_LABEL_LETTERS, _CELL_LETTERS = 26, 46


def student_t_panel(trace: Trace, view: View, dataset: Dataset, **direction: Any) -> Panel:
    """One of two, Gaussian or Student-t, with ellipses that hold the same mass."""
    wording = FamilyWording(trace) if "freedom" in trace.params else None
    panel = panel_of(trace, view, dataset=dataset, wording=wording, budget=BUDGET // 3, **direction)
    assert panel.plot is not None
    layers = [layer for layer in panel.layers if layer.id not in ("ellipses", "contours")]
    marks = [mark for mark in panel.plot.marks if mark.layer != "ellipses"]
    notes = [note for note in panel.notes if "table" not in note]
    panel = replace(panel, plot=replace(panel.plot, marks=marks), layers=[], notes=notes)
    if view.dims == 1:
        return panel.adding(layers=layers)
    fitted, at = parameter_states(panel.frames)
    with np.errstate(all="ignore"):
        outlines = view.ellipses(trace.means[fitted], mass_shapes(trace)[fitted], MASS)
    style: dict[str, Any] = {"closed": True, "fill": 0.08, "width": 2.4, "layer": "ellipses"}
    switch = Layer(
        "ellipses", f"{MASS:.0%} ellipses", hint=f"Each holds {MASS:.0%} of its component"
    )
    return panel.adding(Paths.regular(outlines, at=at, **style), layers=[switch, *layers])


def mass_shapes(trace: Trace) -> Floats:
    """The covariances of the Gaussians whose `MASS` ellipses are those of the components."""
    if "freedom" not in trace.params:
        return trace.covariances
    # In the plane, δ / 2 follows F(2, ν), whose quantiles have a closed form.
    freedom, gaussian = trace.params["freedom"], -2 * np.log1p(-MASS)
    return (
        trace.params["shapes"]
        * (freedom * np.expm1(gaussian / freedom) / gaussian)[..., None, None]
    )


def counts_panel(trace: Trace, view: View, dataset: Dataset, start: str) -> Panel:
    """The histogram under the components, with each one's spread or chance in the table."""
    panel = _panel(trace, view, dataset, start, "point")
    assert panel.plot is not None and panel.table is not None
    if view.dims > 1:
        return panel
    family: Any = trace.family
    params = {name: values[panel.frames // 2] for name, values in trace.params.items()}
    extras = {"dispersions": "dispersion α", "probabilities": "chance p", "log_means": "μ of log"}
    found = family.attributes(params)
    parts = {title: found[name][..., 0] for name, title in extras.items() if name in found}
    if "log_covariances" in found:
        parts["σ of log"] = np.sqrt(found["log_covariances"][..., 0, 0])
    elif hasattr(family, "variances"):
        parts["sd"] = np.sqrt(family.variances(params)[..., 0]).round(6)
    table = replace(
        panel.table,
        columns=[*panel.table.columns, *map(Column, parts)],
        cells=np.dstack([panel.table.cells, *parts.values()]),
    )
    titles = panel.plot.titles[0], "probability" if family.discrete else "density"
    return replace(panel, table=table, plot=replace(panel.plot, titles=titles))


def digit_images(dataset: Dataset, means: Floats) -> Floats:
    """(..., side, side). Pixels that never hold ink are not among the columns fitted."""
    images = np.zeros((*means.shape[:-1], DIGIT_SIDE**2))
    images[..., dataset.frame.columns.get_indexer(dataset.columns)] = means
    return images.reshape(*means.shape[:-1], DIGIT_SIDE, DIGIT_SIDE)


def images_panel(trace: Trace, view: View, dataset: Dataset, start: str, images: Floats) -> Panel:
    """Each component as its image. `images` is (iterations, k, height, width)."""
    panel = _panel(trace, view, dataset, start, "image")
    fitted, at = parameter_states(panel.frames)
    return replace(
        panel,
        plot=None,
        table=None,
        tiles=Tiles(images[fitted], at, trace.weights[fitted]),
        layers=[layer for layer in panel.layers if layer.id == "bound"],
        notes=[note for note in panel.notes if "iterations" in note],
    )


def topic_model_panel(trace: Trace, view: View, dataset: Dataset, start: str) -> Panel:
    """The rows on their principal plane, with each component's top words beside and on it."""
    panel = _panel(trace, view, dataset, start, "row")
    fitted, at = parameter_states(panel.frames)
    tops = [top_words(trace.family, trace.at(t), dataset.columns) for t in fitted.tolist()]
    cells: Any = [
        [
            [weight, _listed(words, _CELL_LETTERS)]
            for weight, words in zip(weights, state, strict=True)
        ]
        for weights, state in zip(trace.weights[fitted].tolist(), tops, strict=True)
    ]
    table = Table([Column("weight", 2, bar=True), Column("likeliest")], cells, at)
    notes = [note for note in panel.notes if "contours" not in note and "table" not in note]
    panel = replace(panel, table=table, notes=notes)
    if view.dims == 1 or trace.weights.shape[1] > _MOST_LABELS:
        return panel
    # The words take the place of the weights, which the table has.
    assert panel.plot is not None
    marks = [replace(m, weights=None) if isinstance(m, Centres) else m for m in panel.plot.marks]
    marks += _labels(view.project(trace.means[fitted]), tops, at)
    layers = [Layer("words", "Top words") if one.id == "weights" else one for one in panel.layers]
    return replace(panel, plot=replace(panel.plot, marks=marks), layers=layers)


def _listed(words: list[str], letters: int) -> str:
    """The first word, and as many more as there is room for."""
    texts = [" · ".join(words[:count]) for count in range(len(words), 1, -1)]
    return next((text for text in texts if len(text) <= letters), words[0])


def _labels(places: Floats, tops: list[list[list[str]]], at: Ints) -> list[Callout]:
    return [
        Callout(
            xy=places[state, j][None],
            text=_listed(words[:3], _LABEL_LETTERS),
            tone="note",
            at=np.where(at == state, 0, HIDDEN),
            layer="words",
        )
        for state, components in enumerate(tops)
        for j, words in enumerate(components)
    ]


def _panel(trace: Trace, view: View, dataset: Dataset, start: str, row: str) -> Panel:
    wording = FamilyWording(trace, row)
    panel = panel_of(trace, view, dataset=dataset, wording=wording, origin=_ORIGINS[start])
    return replace(panel, layers=[layer for layer in panel.layers if not layer.lazy])
