import re

import numpy as np
import pytest
from plotly.graph_objects import Figure

from mixviz.data.view import View
from mixviz.figures.minima import basins, entries, runs
from mixviz.figures.minima.gallery import gallery
from mixviz.scenes import edits, links
from mixviz.scenes.options.minima import MAX_ROWS
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import example
from mixviz.scenes.surveys import study_basins, study_seeds, surveyed_model, telling_sweep

GMM = {"model.method": "gmm"}
SECTIONS = ["runs", "replay", "starts", "basins", "changes"]


def study_of(changes):
    scene = edits.edit(example("minima"), changes)
    view = View(edits.load_dataset(scene.data).space(scene.model.distance_based))
    return study_seeds(view, surveyed_model(scene), scene.options.seeds)


def words(page):
    return " ".join(element.value for element in (*page.markdown, *page.caption))


@pytest.mark.parametrize("changes", [{}, GMM | {"model.start": "kmeans"}])
def test_a_replay_is_the_run_that_the_survey_made(changes):
    study = study_of(changes | {"options.seeds": 6})
    for end in study.survey.ends:
        trace = run_model(study.view.space, study.replay(end.seed)).trace
        assert np.array_equal(trace.objective, end.curve)


def test_large_data_are_surveyed_on_a_sample_and_replayed_whole(open_page):
    changes = {"data.n": 20_000, "options.seeds": 20}
    study = study_of(changes)
    assert len(study.survey.X) == MAX_ROWS
    for group in study.survey.optima[:2]:
        whole = run_model(study.view.space, study.replay(group.example.seed)).trace
        assert whole.objective[-1] == pytest.approx(4 * group.objective, rel=0.05)
    assert "a random 5,000 of the 20,000 rows" in words(open_page("minima", changes))


def test_the_gallery_parts_twins_and_keeps_a_place_for_runs_set_aside():
    def cards(study, twins, count):
        return re.findall(r'data-name="(\w+)" title="Replay', gallery(study, twins, count))

    study = study_of({})
    assert cards(study, False, 5) == ["A", "B", "C", "D"]
    assert cards(study, True, 3) == ["A", "B1", "B2"]
    assert cards(study_of(GMM | {"data.source": "iris"}), False, 3) == ["A", "B", "Collapsed"]


def test_charts_hold_every_seed_once():
    found = study_of({"data.source": "grid", "options.seeds": 50}).survey
    dots = [trace for trace in Figure(runs.curves_figure(found)).data if trace.mode == "markers"]
    assert sorted(seed for trace in dots for seed in trace.customdata) == list(range(50))
    assert sum(sum(bar.y) for bar in Figure(runs.finals_figure(found)).data) == 50


def test_a_place_on_the_basin_map_replays_to_the_optimum_of_its_colour():
    study = study_of({})
    seed, swept = telling_sweep(study)
    field = basins.merged(study_basins(study, seed, swept))
    ranks = [region.outcome for region in basins.regions(field) if region.outcome >= 0]
    assert len(ranks) > 2
    for rank in ranks:
        cell = field.typical(rank)
        assert field.nearest(tuple(study.view.project(field.places[cell]))) == cell
        trace = run_model(study.view.space, study.replay(seed, field.start(cell))).trace
        assert trace.objective[-1] == pytest.approx(study.survey.optima[rank].objective, rel=0.01)


def test_optima_are_lettered_as_spreadsheet_columns_are():
    assert [entries.letter(rank) for rank in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]


def test_a_link_cannot_order_heavy_work_unasked():
    light = example("minima")
    heavy = edits.edit(light, GMM | {"data.n": 5_000, "model.k": 30, "options.seeds": 1_000})
    assert [links.is_heavy(s, edits.load_dataset(s.data)) for s in (light, heavy)] == [False, True]


def test_a_remedy_leaves_the_survey_as_it_was(open_page):
    changes = {
        "model.start": "k-means++",
        "data.source": "grid",
        "model.k": 16,
        "data.knobs.spread": 2.0,
    }
    page = open_page("minima", changes | {"options.section": "replay", "options.seeds": 10})
    headline = page.markdown[0].value
    page.button(key="remedy").click().run()
    assert len(page.scene.model.branches) == 1
    assert page.markdown[0].value == headline


@pytest.mark.parametrize(
    "changes",
    [
        {"model.k": 1},
        {"data.n": 2, "model.k": 2, "options.seeds": 1},
        GMM | {"data.n": 10, "model.k": 10},
        GMM | {"data.n": 50, "model.max_iter": 1, "model.remedy": "none"},
        GMM | {"data.source": "three-peaks", "data.n": 100, "model.start": "best"},
        {"data.source": "three-peaks", "model.k": 6, "options.twins": True},
        {"data.source": "wine", "options.base": 900, "options.sweep": {"seed": 999, "centre": 50}},
        {"data.source": "faithful", "data.transform": "log", "model.k": 4, "model.seed": 10**6},
        {"data.source": "rings", "data.transform": "polar"},
    ],
    ids=str,
)
def test_extremes_give_every_section_without_nan(open_page, monkeypatch, changes):
    monkeypatch.setattr("mixviz.scenes.surveys.MAX_PLACES", 60)
    page = open_page("minima", {"options.seeds": 10} | changes)
    for section in SECTIONS:
        visitor = page.session_state["session"]
        visitor.scenes["minima"] = edits.edit(page.scene, {"options.section": section})
        page.run()
        assert not page.error
        assert not re.search(r"\b(nan|inf)\b", words(page))
    assert not re.search(
        r"\b(nan|inf)\b", gallery(study_of({"options.seeds": 10} | changes), True, 5)
    )
