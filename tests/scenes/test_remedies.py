import pytest

from mixviz.analysis.optima.grouping import SeedStudy
from mixviz.analysis.optima.run_results import run_seeds
from mixviz.data.dataset import prepare
from mixviz.data.samples import SAMPLES
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.remedies import best_known
from mixviz.scenes.runs import family_of, run_model, specification_of


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("wine", {"k": 3}),
        ("wine", {"k": 5, "covariance": "diag", "start": "k-means++"}),
        ("wine", {"k": 7, "method": "kmeans"}),
        ("iris", {"k": 5}),
    ],
)
def test_the_search_for_the_best_fit_is_no_worse_than_the_best_of_the_seeds(name, settings):
    model = ModelSpec(**{"method": "gmm"} | settings)
    space = prepare(SAMPLES[name].load()).space(model.distance_based)
    family = family_of(model, space.X)
    results = run_seeds(specification_of(model, space.X), space.X, range(100))
    card_a = SeedStudy(family, space.X, results).optima[0].objective
    found = run_model(space, best_known(space, model, results[0].objective)).trace.objective[-1]
    assert (card_a - found if family.minimise else found - card_a) > -1e-3
