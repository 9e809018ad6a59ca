import numpy as np
import pytest
from scipy import stats

from mixviz.data.dataset import prepare
from mixviz.data.examples import EXAMPLES
from mixviz.data.source import points_source
from mixviz.data.view import View
from mixviz.engine.families.student_t import StudentT
from mixviz.fitting.fit import Specification
from mixviz.topics.families.figures.films import MASS, student_t_panel
from mixviz.topics.families.figures.topic_model import top_words
from mixviz.topics.families.inputs import family_input


def test_a_student_t_ellipse_holds_the_mass_on_its_label():
    X = stats.multivariate_t([0, 0], [[2, 1], [1, 1]], 2.5).rvs(400, np.random.default_rng(0))
    dataset = prepare(points_source("tails", X, None))
    trace = Specification(StudentT.for_data(dataset.values), 1).fit(dataset.values)
    panel = student_t_panel(trace, View(dataset.space(False)), dataset)
    (ellipses,) = (mark for mark in panel.plot.marks if mark.layer == "ellipses")
    offset, params = ellipses.xy[-5] - trace.means[-1, 0], trace.final
    distance = offset @ np.linalg.solve(params["shapes"][0], offset)
    assert stats.f.cdf(distance / 2, 2, params["freedom"][0]) == pytest.approx(MASS)


@pytest.mark.parametrize(
    ("name", "leaders"),
    [("documents", {"goal", "song", "sauce"}), ("sentences", {"striker", "singer", "chef"})],
)
@pytest.mark.parametrize("start", ["noise", "best"])
def test_the_top_words_name_the_topics(name, leaders, start):
    example = EXAMPLES[name]
    source = example.load()
    data = family_input(source, example.family, source.columns, pseudo_count=0.5)
    params = Specification(data.family, example.k, start).fit(data.X).final
    tops = top_words(data.family, params, data.dataset.columns)
    assert {words[0] for words in tops} == leaders
