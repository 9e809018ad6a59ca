from xml.etree import ElementTree

import numpy as np
import pytest

from mixviz.plotting import charts, svg, theme
from mixviz.plotting.marks import MUTED, Paths
from tests.plotting.test_charts import fitted


def elements(picture, tag):
    return [one.attrib for one in ElementTree.fromstring(picture).findall(f"{{*}}{tag}")]


@pytest.mark.parametrize("source", ["faithful", "three-peaks"])
def test_a_thumbnail_and_a_chart_show_the_same_lines_in_the_same_colours(source):
    fit, ids = fitted({"data.source": source, "model.method": "gmm", "model.k": 2}), [4, 9]
    lines = [one for one in charts.fit_figure(*fit, ids).data if one.type == "scatter" and one.fill]
    drawn = elements(svg.thumbnail(*fit, ids), "polyline")
    assert [one["stroke"] for one in drawn] == [theme.colour(4), theme.colour(9)]
    for line, polyline in zip(lines, drawn, strict=True):
        x, y = np.array([pair.split(",") for pair in polyline["points"].split()], float).T
        assert line.line.color == polyline["stroke"]
        assert np.corrcoef(line.x, x)[0, 1] > 0.999
        assert np.corrcoef(line.y, y)[0, 1] < -0.999


def test_a_still_is_the_last_frame_and_a_closed_path_returns_to_its_start():
    corners = np.array([[0, 0], [1, 0], [1, 1.0]])
    states = [[(0, corners / 2)], [(MUTED, corners)], [(1, corners / 4)]]
    mark = Paths.ragged(states, at=np.array([0, 2, 1]), closed=True)
    (polyline,) = elements(svg.picture([mark], np.array([[0, 1], [0, 1.0]])), "polyline")
    (trace,) = charts.draw(mark)
    assert polyline == {"points": "6,274 474,274 474,6 6,274", "stroke": theme.MUTED}
    assert (trace["x"], trace["y"]) == ((0, 1, 1, 0), (0, 0, 1, 0))


def test_a_ring_holds_its_centres():
    ring, *centres = elements(svg.thumbnail(*fitted({}), ringed=[(0, 2)]), "circle")
    for centre in centres[::2]:
        assert np.hypot(*(int(centre[c]) - int(ring[c]) for c in ("cx", "cy"))) < int(ring["r"])
