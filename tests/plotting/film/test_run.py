import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, norm

from mixviz.data.dataset import prepare
from mixviz.data.source import points_source
from mixviz.data.view import View
from mixviz.plotting.film.contours import boundaries
from mixviz.plotting.film.parts import Film
from mixviz.plotting.film.payload import pack_film
from mixviz.plotting.film.run import panel_of
from mixviz.plotting.film.tables import calculation_of
from mixviz.plotting.marks import Bars, Callout, Centres, Contours, Curves, Halos, Points, Rings
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.edits import load_dataset
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.runs import run_model


def filmed(data, direction=None, **model):
    if isinstance(data, np.ndarray):
        dataset = prepare(points_source("points", data, None), standardise=False)
    else:
        dataset = load_dataset(DataSpec(**({"source": data} if isinstance(data, str) else data)))
    model = ModelSpec(**model)
    view = View(dataset.space(model.distance_based))
    trace = run_model(view.space, model).trace
    return panel_of(trace, view, dataset=dataset, **(direction or {})), trace, view


def mark(panel, kind):
    return next(one for one in panel.plot.marks if isinstance(one, kind))


def layer(panel, name):
    return next(one for one in panel.plot.marks if one.layer == name)


def paths(lines, slot):
    state = lines.at[slot]
    starts = lines.path_starts[lines.state_starts[state] : lines.state_starts[state + 1] + 1]
    return np.split(lines.xy[starts[0] : starts[-1]], starts[1:-1] - starts[0])


def weighted_densities(X, params):
    parts = zip(params["weights"], params["means"], params["covariances"], strict=True)
    return np.stack([w * multivariate_normal(m, c).pdf(X) for w, m, c in parts], axis=-1)


def test_the_three_blobs_read_as_in_the_textbook():
    panel, _, _ = filmed("blobs")
    readouts = [caption.readout for caption in panel.captions[1::2]]
    assert readouts == ["41184.7", "10014.4", "6809.1", "5995.8", "2459.9", "578.0", "573.4"]
    assert "".join(caption.badge for caption in panel.captions) == "0" + "EM" * 6 + "E"
    assert panel.captions[-1].sentence.startswith("Converged")


def test_every_k_means_frame_shows_what_its_half_step_did():
    panel, _, view = filmed("blobs")
    X, points, centres = view.points, mark(panel, Points), mark(panel, Centres)
    rings, before = mark(panel, Rings), None
    for frame in panel.frames[1:]:
        labels, means = points.labels[points.at[frame], 0], centres.xy[centres.at[frame]]
        if frame % 2:
            assert (labels == cdist(X, means).argmin(axis=1)).all()
            switched = np.zeros(len(X), bool) if before is None else labels != before
            assert (rings.chosen[rings.at[frame]] == switched).all()
            if switched.any():
                assert f"{switched.sum()} point" in panel.captions[frame].sentence
        else:
            assert np.allclose(means, [X[labels == j].mean(axis=0) for j in range(3)])
            assert np.allclose(
                [ends[1] for ends in paths(layer(panel, "arrows"), frame - 1)], means
            )
        assert panel.chart.y[frame] == pytest.approx(np.square(X - means[labels]).sum())
        assert panel.table.cells[frame, :, 0].tolist() == np.bincount(labels).tolist()
        before = labels


@pytest.mark.parametrize("k", [2, 7])
def test_points_carry_their_largest_responsibilities(k):
    panel, trace, view = filmed("overlapping", method="gmm", k=k, max_iter=5)
    joint = weighted_densities(view.space.X, trace.at(1))
    resp = joint / joint.sum(axis=1, keepdims=True)
    points = mark(panel, Points)
    assert points.at[3] == points.at[4]
    shares = points.shares[points.at[3]].T / 255
    if points.labels is not None:
        assert np.allclose(shares, np.sort(resp, axis=1)[:, :-5:-1], atol=0.002)
        resp = np.take_along_axis(resp, points.labels[points.at[3]].T, axis=1) * (shares > 0)
    assert np.allclose(shares, resp, atol=0.002)


def test_e_closes_the_gap_and_m_raises_the_bound_inside_the_close_up():
    panel, _, _ = filmed("faithful", method="gmm", k=2)
    chart, bound = panel.chart, panel.chart.close_up.y
    assert panel.captions[-1].readout == "−1130.26"
    assert (bound[1::2] == chart.y[1::2]).all()
    assert (bound[2:12:2] < chart.y[2:12:2]).all()
    assert (np.diff(bound) > -1e-9).all()
    left, right, low, high = chart.close_up.ranges.T
    assert ((left < chart.x) & (chart.x < right) & (low < bound) & (chart.y < high)).all()


def test_a_points_calculation_is_weight_times_density_normalised():
    panel, trace, view = filmed("faithful", method="gmm", k=2)
    calculation = calculation_of(trace, view.space, panel.frames, 23, "Row 24")
    joint = weighted_densities(view.space.X[23], trace.at(2))
    weights = trace.weights[2]
    cells = calculation.table.cells[calculation.table.at[5]]
    shown = [[float(str(cell).replace("−", "-")) for cell in row] for row in cells]
    assert np.allclose(
        shown, np.c_[weights, joint / weights, joint, joint / joint.sum()], rtol=5e-3
    )


def test_a_points_calculation_says_when_it_uses_the_previous_centres():
    panel, trace, view = filmed("blobs")
    calculation, centres = (
        calculation_of(trace, view.space, panel.frames, 5, ""),
        mark(panel, Centres),
    )
    for slot in range(5):
        shown = cdist(view.points[5:6], centres.xy[centres.at[slot]])[0]
        worked = [row[0] for row in calculation.table.cells[calculation.table.at[slot]]]
        assert ("previous centres" in calculation.notes[slot]) != np.allclose(worked, shown)


@pytest.mark.parametrize("unit", [1e-20, 1])
def test_a_j_of_zero_is_written_and_drawn_as_zero(unit):
    places = np.array([[0.1, 0.7], [0.3, 0.2], [0.9, 0.6]]) * unit
    panel, trace, view = filmed(np.repeat(places, 70, axis=0), start="farthest")
    assert trace.objective[-1] > 0
    assert {caption.readout for caption in panel.captions} == {"0"}
    assert not any("e−" in caption.sentence for caption in panel.captions)
    assert not any(panel.chart.figure["data"][-1]["y"])
    for row in (0, 70, 140):
        assert (
            "adds 0 to J" in calculation_of(trace, view.space, panel.frames, row, "").sentences[-1]
        )


@pytest.mark.parametrize(("method", "unit"), [("gmm", 1), ("kmeans", 1), ("kmeans", 1e-20)])
def test_a_run_that_starts_at_its_end_is_drawn_level(method, unit):
    X = (np.random.default_rng(0).normal(size=(60, 2)) + np.arange(60)[:, None] % 2 * 30) * unit
    ends = tuple((X[j::2].mean(axis=0)).tolist() for j in (0, 1))
    start = {"start": "kmeans"} if method == "gmm" else {"start": "placed", "centres": ends}
    panel, trace, _ = filmed(X, method=method, k=2, **start)
    (value,) = set(panel.chart.figure["data"][-1]["y"])
    low, high = panel.chart.figure["layout"]["yaxis"]["range"]
    assert low < value == trace.objective[-1] < high
    assert 1e-4 < (high - low) / abs(value) < 0.1
    assert not any(word in c.sentence for c in panel.captions for word in ("falls", "rises"))


def test_the_floor_is_told_as_a_safeguard_and_not_as_an_alert():
    panel, trace, _ = filmed("repeated", method="gmm")
    event = next(event for event in trace.events if event.kind == "floor")
    caption = panel.captions[panel.frames.tolist().index(2 * event.iteration)]
    assert event.message in caption.sentence and not caption.alert
    assert mark(panel, Callout).tone == "note"


def test_a_density_too_small_for_a_float_is_still_written():
    X = np.random.default_rng(0).normal(size=(40, 2)) + 100 * (np.arange(40) % 2)[:, None]
    panel, trace, view = filmed(X, method="gmm", k=2, start="kmeans")
    far = calculation_of(trace, view.space, panel.frames, 0, "").table.cells[-1][1][2]
    assert int(far.split("e−")[1]) > 1000


def test_one_column_has_weighted_curves_over_a_histogram_of_area_one():
    panel, trace, _ = filmed("three-peaks", method="gmm", start="kmeans")
    total, parts = (one for one in panel.plot.marks if isinstance(one, Curves))
    final = trace.final
    expected = norm.pdf(parts.x, final["means"], np.sqrt(final["covariances"][:, 0]))
    assert np.allclose(parts.heights[-1], final["weights"][:, None] * expected)
    assert np.allclose(total.heights[-1, 0], final["weights"] @ expected)
    bars = mark(panel, Bars)
    assert np.allclose(bars.heights.sum(axis=1) @ np.diff(bars.x), 1)
    assert np.allclose(bars.heights[-1, :3] @ np.diff(bars.x), final["weights"], atol=0.005)


def test_curves_fitted_to_logs_are_densities_in_the_original_units():
    values = np.random.default_rng(0).lognormal(2, 0.3, (400, 1))
    view = View(prepare(points_source("x", values, None), transform="log").space(False))
    panel = panel_of(run_model(view.space, ModelSpec(method="gmm", k=1)).trace, view)
    total = mark(panel, Curves)
    assert np.trapezoid(total.heights[-1, 0], total.x) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("method", ["kmeans", "gmm"])
def test_a_projection_has_no_cells_or_contours(method):
    panel, _, _ = filmed("iris", {"contours": True}, method=method)
    named = {one.id for one in panel.layers} | {one.layer for one in panel.plot.marks}
    assert not named & {"cells", "contours"}
    assert "All 4 columns are fitted" in panel.notes[0]


def test_cells_bend_with_a_transform():
    panel, trace, view = filmed({"source": "rings", "transform": "polar"}, k=4)
    for own, cell in enumerate(paths(layer(panel, "cells"), -1)):
        middles = view.lift((cell + np.roll(cell, 1, axis=0)) / 2)
        distances = cdist(middles, trace.final["means"])
        assert (distances[:, own] < distances.min(axis=1) + 0.01).all()


def grid_of(contours):
    axes = np.linspace(*contours.xy, contours.fields.shape[-1]).T
    return np.stack(np.meshgrid(*axes), axis=-1)


def test_contours_are_built_on_request_and_enclose_their_share_of_points():
    panel, _, _ = filmed("faithful", method="gmm", k=2)
    assert not any(isinstance(one, Contours) for one in panel.plot.marks)
    panel, trace, view = filmed("faithful", {"contours": True}, method="gmm", k=2)
    contours = mark(panel, Contours)
    inside = contours.fields[-1, 0] > contours.levels[3]
    least = weighted_densities(grid_of(contours)[inside], trace.final).sum(axis=1).min()
    densities = weighted_densities(view.points, trace.final).sum(axis=1)
    assert (densities >= least).mean() == pytest.approx(0.8, abs=0.02)


def test_boundaries_part_the_most_likely_clusters():
    panel, trace, view = filmed("overlapping", method="gmm", k=3, max_iter=5)
    lines = boundaries(trace, view, panel.frames)
    labels = weighted_densities(grid_of(lines), trace.final).argmax(axis=2)
    for cluster, field in enumerate(lines.fields[-1]):
        assert (labels[field > lines.levels[0]] == cluster).all()
        assert (labels[field < lines.levels[0]] != cluster).all()


def test_a_re_seed_is_said_and_marked_where_it_happens():
    X = np.array([0, 1, 2, 10, 11, 12, 20, 21, 22.0])[:, None]
    panel, trace, _ = filmed(X, start="placed", centres=[[1], [16], [99]])
    assert [frame for frame, caption in enumerate(panel.captions) if caption.alert] == [2]
    callout = mark(panel, Callout)
    assert np.flatnonzero(callout.at == 0).tolist() == [2, 3]
    assert callout.xy.tolist() == [[trace.means[1, 2, 0], 0]]


def test_true_clusters_take_the_colours_of_the_clusters_that_found_them():
    panel, _, _ = filmed("blobs", {"colours": [5, 0, 2]})
    halos, labels = mark(panel, Halos), mark(panel, Points).labels[-1, 0]
    assert (np.array(halos.colours)[halos.labels] == np.array([5, 0, 2])[labels]).all()


@pytest.mark.parametrize(("k", "budget"), [(4, 4_600_000), (9, 900_000)])
def test_a_long_run_on_many_points_fits_its_budget_and_says_how(k, budget):
    data = {"source": "uniform", "n": 21_000}
    direction = {"budget": budget, "contours": True}
    panel, trace, _ = filmed(data, direction, method="gmm", k=k, tol=0)
    assert len(trace) == 1001 == len(panel.chart.figure["data"][-1]["y"])
    assert len(pack_film(Film([panel])).data) < budget + 2_000
    assert "a random 20,000 are drawn" in panel.notes[0]
    assert "of 1,000 iterations" in panel.notes[1]


def test_a_panel_waits_on_its_last_frame_among_longer_ones():
    panel, _, _ = filmed("blobs")
    longer = panel.at_frames(np.arange(20))
    assert longer.captions[:14] == panel.captions
    assert set(longer.captions[13:]) == {panel.captions[-1]}
    assert set(mark(longer, Points).at[13:]) == {mark(panel, Points).at[-1]}
    assert set(longer.chart.y[13:]) == {panel.chart.y[-1]}


NORMAL = np.random.default_rng(1).normal(size=(30, 2))
EXTREMES = {
    "two points": (NORMAL[:2], 2),
    "one cluster": (NORMAL, 1),
    "a cluster each": (NORMAL, 30),
    "two values": (np.array([[0.0], [1.0], [1.0]]), 2),
    "one column, one cluster": (NORMAL[:, :1], 1),
    "a line": (NORMAL[:, :1] * [1, 2], 2),
    "tiny": (NORMAL * 1e-30, 2),
    "far": (NORMAL + 1.7e9, 2),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["kmeans", "gmm"])
@pytest.mark.parametrize(("X", "k"), EXTREMES.values(), ids=EXTREMES)
def test_extremes_give_a_finite_picture(X, k, method):
    panel, trace, view = filmed(X, {"contours": True}, method=method, k=k)
    calculation = calculation_of(trace, view.space, panel.frames, 0, "")
    words = f"{[caption[:3] + caption[4:] for caption in panel.captions]} {calculation.sentences}"
    assert "nan" not in words and "inf" not in words
    assert np.isfinite(panel.table.cells[1:]).all() and np.isfinite(panel.plot.bounds).all()
    assert all(np.isfinite(one.xy).all() for one in panel.plot.marks if hasattr(one, "xy"))
    assert pack_film(Film([panel])).data
