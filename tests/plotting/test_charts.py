import numpy as np
import pytest

from mixviz.data.view import View
from mixviz.plotting import charts, theme
from mixviz.scenes.edits import edit, load_dataset
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import example


def fitted(changes):
    scene = edit(example("steps"), changes)
    space = load_dataset(scene.data).space(scene.model.distance_based)
    trace = run_model(space, scene.model).trace
    return View(space, scene.data.axes, scene.data.transformed), trace.family, trace.final


@pytest.mark.parametrize(("source", "n", "k"), [("faithful", 272, 2), ("wine", 178, 3)])
@pytest.mark.parametrize("method", ["kmeans", "gmm"])
def test_a_fit_shows_every_point_and_an_ellipse_for_each_gaussian(source, n, k, method):
    figure = charts.fit_figure(*fitted({"data.source": source, "model.method": method}))
    assert sum(len(trace.x) for trace in figure.data if trace.mode == "markers") == n
    assert sum(trace.fill == "toself" for trace in figure.data) == (k if method == "gmm" else 0)
    assert len(figure.data[-1].x) == k


@pytest.mark.parametrize(
    "data",
    [
        {"data.source": "three-peaks"},
        {"data.source": "faithful", "data.columns": ["waiting"], "data.transform": "log"},
    ],
)
def test_curves_and_histogram_are_densities_in_the_drawn_units(data):
    view, family, params = fitted({**data, "model.method": "gmm"})
    bars, total, *_ = charts.fit_figure(view, family, params).data
    assert np.trapezoid(total.y, total.x) == pytest.approx(1, abs=0.02)
    assert bars.y @ bars.width == pytest.approx(1)


def test_a_sample_is_stated():
    figure = charts.fit_figure(*fitted({"data.n": 5_000}))
    assert figure.layout.annotations[0].text == "3,000 of 5,000 points drawn"


def test_ids_choose_colour_shape_and_number():
    figure = charts.fit_figure(*fitted({}), ids=[4, 0, 9])
    assert [trace.marker.color for trace in figure.data[:3]] == [*map(theme.colour, (4, 0, 9))]
    assert figure.data[0].marker.symbol == theme.symbol(4)
    assert figure.data[-1].text == ("5", "1", "10")


def test_a_hundred_clusters_have_a_hundred_colours():
    assert len(set(theme.colours(100))) == 100
