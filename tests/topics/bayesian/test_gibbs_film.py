import numpy as np
import pytest
from scipy.stats import chi2

from mixviz.data.dataset import prepare
from mixviz.data.samples import SAMPLES
from mixviz.data.view import View
from mixviz.topics.bayesian.figures.gibbs import gibbs_panel
from mixviz.topics.bayesian.runs import sample_chain


def test_the_posterior_of_a_mean_is_the_ellipse_of_its_draws_as_drawn():
    view = View(prepare(SAMPLES["iris"].load()).space(distance_based=False))
    chain = sample_chain(view.space.X, 2, "kmeans", 0, 40)
    mark = gibbs_panel(chain, view, relabel=False).plot.marks[-1]
    draws = view.project(chain.trace.means[chain.burn_in :, -1])
    offsets = mark.xy.reshape(-1, 2)[-20:] - draws.mean(axis=0)
    squares = np.vecdot(offsets @ np.linalg.inv(np.cov(draws.T, ddof=0)), offsets)
    assert squares == pytest.approx(chi2(2).ppf(0.95))
