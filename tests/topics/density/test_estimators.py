import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.neighbors import KernelDensity as Peer

from mixviz.errors import InputError
from mixviz.scenes.options.density import WIDTHS
from mixviz.topics.density.estimators import KernelDensity
from mixviz.topics.density.validation import Split, cross_validate


def two_blobs(n, dims, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(n, dims)) + 6 * rng.integers(2, size=(n, 1))) * [1, 30][:dims]


def exact(points, places, widths, kernel):
    if kernel == "box":
        inside = cdist(places / widths, points / widths, "chebyshev") <= 1
        return inside.mean(axis=1) / np.prod(2 * widths)
    squares = cdist(places / widths, points / widths, "sqeuclidean")
    return np.exp(-squares / 2).mean(axis=1) / np.prod(widths * np.sqrt(2 * np.pi))


@pytest.mark.parametrize("dims", [1, 2])
def test_gaussian_kernels_agree_with_scikit_learn(dims):
    points, places = np.random.default_rng(0).normal(size=(2, 300, dims))
    expected = np.exp(Peer(bandwidth=0.3).fit(points).score_samples(places))
    found = KernelDensity(points, np.full(dims, 0.3), "gaussian").density(places)
    assert found == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("kernel", ["gaussian", "box"])
@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize(("n", "error"), [(500, 1e-7), (30_000, 0.02)])
def test_kernels_match_exact_sums_despite_outliers_and_offset(kernel, dims, n, error):
    points, places = two_blobs(n, dims), two_blobs(100, dims, seed=1)
    points[:2] = places[:2] = [[1e7], [-1e30]]
    for width in (0.15, 0.5, 5.0):
        widths = width * np.array([1.0, 30][:dims])
        expected = exact(points, places, widths, kernel)
        found = KernelDensity(points + 1e5, widths, kernel).density(places + 1e5)
        assert np.abs(found - expected).max() < error * expected.max()


@pytest.mark.parametrize("dims", [1, 2])
def test_histogram_agrees_with_numpy(dims):
    split = Split.of(two_blobs(500, dims))
    histogram = split.estimate("histogram", 0.35)
    bins = zip(histogram.origin, histogram.widths, histogram.shape, strict=True)
    edges = [start + width * np.arange(count + 1) for start, width, count in bins]
    counts, _ = np.histogramdd(split.points, edges)
    assert counts.sum() == 500
    assert histogram.stored == counts.size
    cells = tuple(np.digitize(axis, e) - 1 for axis, e in zip(split.points.T, edges, strict=True))
    expected = np.histogramdd(split.points, edges, density=True)[0][cells]
    assert histogram.density(split.points) == pytest.approx(expected)


def test_one_gaussian_is_the_maximum_likelihood_estimate():
    split = Split.of(two_blobs(3_000, 2))
    points, estimate = split.points, split.estimate("full", 1)
    expected = multivariate_normal(points.mean(axis=0), np.cov(points.T, bias=True)).pdf(points)
    assert estimate.density(points) == pytest.approx(expected)
    assert (estimate.stored, split.estimate("full", 3).stored) == (5, 17)


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("n", [200, 6_000])
def test_every_density_integrates_to_one(dims, n):
    split = Split.of(two_blobs(n, dims))
    rng = np.random.default_rng(0)
    nodes = 20_000 if dims == 1 else 250
    ends = split.extent + 2 * split.spreads[:, None] * [-1, 1]
    steps = np.ptp(ends, axis=1) / nodes
    cells = np.indices([nodes] * dims).reshape(dims, -1).T
    places = ends[:, 0] + (cells + rng.random(cells.shape)) * steps
    for estimate in (
        split.estimate("histogram", 0.35),
        split.estimate("gaussian", 0.25),
        split.estimate("box", 0.25),
        split.estimate("full", 1),
        split.estimate("diag", 2),
    ):
        assert estimate.density(places).sum() * steps.prod() == pytest.approx(1, abs=0.01)


def test_held_out_scores_agree_with_scikit_learn_on_the_same_folds():
    split = Split.of(two_blobs(200, 1))
    assert sorted(np.concatenate(split.folds)) == list(range(200))
    peer = Peer(bandwidth=0.5 * split.spreads[0])
    total = sum(peer.fit(split.without(fold)).score(split.points[fold]) for fold in split.folds)
    assert cross_validate(split, "gaussian", WIDTHS).at(0.5) == pytest.approx(
        total / 200, abs=0.005
    )


def test_cross_validation_sees_under_and_overfitting():
    split = Split.of(two_blobs(300, 2))
    for scores in (
        cross_validate(split, "histogram", WIDTHS),
        cross_validate(split, "box", WIDTHS),
    ):
        assert WIDTHS[5] < scores.best < WIDTHS[-3]
        assert scores.training.argmax() == 0
        assert np.isfinite(scores.held_out).all()
    assert cross_validate(split, "full", [1, 2, 6]).best == 2


@pytest.mark.parametrize("seed", range(4))
def test_spare_components_do_not_win_by_chance_on_large_data(seed):
    assert cross_validate(Split.of(two_blobs(30_000, 2, seed)), "full", range(1, 9)).best == 2


@pytest.mark.parametrize("n", [500, 50_000])
def test_bandwidth_is_near_the_theory_for_a_gaussian(n):
    split = Split.of(np.random.default_rng(0).normal(size=(n, 1)))
    assert 0.4 < cross_validate(split, "gaussian", WIDTHS).best / (1.06 * n**-0.2) < 2


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("fault", ["rounded", "rounded, many", "tripled", "one value repeated"])
def test_repeats_do_not_drive_widths_to_zero(fault, dims):
    points = np.random.default_rng(0).normal(5, 1.2, (20_000 if "many" in fault else 600, dims))
    if "rounded" in fault:
        points = points.round()
    elif fault == "tripled":
        points = np.repeat(points[:200], 3, axis=0)
    else:
        points[:150] = 4.2
    split = Split.of(points)
    assert cross_validate(split, "gaussian", WIDTHS).best > 0.15
    assert cross_validate(split, "histogram", WIDTHS).best > 0.15


def test_units_and_offset_only_shift_the_scores():
    points = two_blobs(300, 2)
    plain = cross_validate(Split.of(points), "gaussian", WIDTHS)
    moved = cross_validate(Split.of(points * [1e-6, 1] + [0, 1.7e9]), "gaussian", WIDTHS)
    assert moved.held_out == pytest.approx(plain.held_out + np.log(1e6), abs=1e-4)


def test_too_few_points_are_refused():
    with pytest.raises(InputError, match="not 2"):
        Split.of(np.array([[0.0, 1], [1, 3]]))
