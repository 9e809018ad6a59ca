import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score

from mixviz.analysis.metrics.indices import silhouette
from mixviz.data.dataset import prepare
from mixviz.data.samples import SAMPLES
from mixviz.data.source import Source, points_source
from mixviz.engine.kernels.pairs import Metric
from mixviz.errors import InputError
from mixviz.topics.hierarchy.distances import category_columns, distances, metric_space
from mixviz.topics.hierarchy.neighbours import nearest_rows
from mixviz.topics.hierarchy.tree import build_tree

SCIPY = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}
CASES = [(method, name) for method in ("single", "complete", "average") for name in SCIPY]
CASES += [("centroid", "euclidean"), ("ward", "euclidean")]


def data_of(X, distance="euclidean"):
    frame = pd.DataFrame(np.asarray(X, float)).rename(columns=str)
    return metric_space(prepare(Source("points", frame, "", tuple(frame))), distance)


def cloud(n=90, d=3):
    return np.random.default_rng(0).normal(size=(n, d))


@pytest.mark.parametrize(("method", "distance"), CASES)
def test_trees_and_cuts_agree_with_scipy_and_scikit_learn(method, distance):
    X = cloud()
    tree, expected = build_tree(data_of(X, distance), method), linkage(X, method, SCIPY[distance])
    assert tree.heights == pytest.approx(expected[:, 2])
    for height in np.linspace(0, 1.1 * tree.heights.max(), 14):
        labels = tree.labels(tree.clusters_at(height))
        assert adjusted_rand_score(labels, fcluster(expected, height, "distance")) == 1
    if method != "centroid":
        peer = AgglomerativeClustering(4, linkage=method, metric=distance).fit_predict(X)
        assert adjusted_rand_score(tree.labels(4), peer) == 1


@pytest.mark.parametrize("method", ["single", "complete"])
def test_the_linking_pair_spans_each_merge(method):
    X = cloud(60, 2).round()
    tree = build_tree(data_of(X), method)
    for merge, (left, right) in enumerate(tree.children):
        a, b = tree.linking_pair(merge)
        assert a in tree.members(left)
        assert b in tree.members(right)
        assert np.linalg.norm(X[a] - X[b]) == pytest.approx(tree.heights[merge])


@pytest.mark.parametrize(
    ("X", "method"),
    [
        ([(0, 0), (2, 0), (1, 1.8)], "centroid"),
        (np.arange(6)[:, None], "single"),
        (np.repeat([[0], [1], [5]], 4, axis=0), "ward"),
        (np.indices((5, 5)).reshape(2, -1).T, "average"),
        (cloud(40, 10), "centroid"),
    ],
)
def test_every_cut_has_exactly_k_clusters_which_keep_their_numbers(X, method):
    tree = build_tree(data_of(X), method)
    earlier = tree.labels(1)
    for k in range(2, len(X) + 1):
        labels = tree.labels(k)
        assert set(labels) == set(range(k))
        assert set(labels[labels != earlier]) == {k - 1}
        earlier = labels


def test_a_large_offset_changes_nothing():
    plain, moved = (build_tree(data_of(cloud() + offset), "ward") for offset in (0, 1.7e9))
    assert moved.heights == pytest.approx(plain.heights, abs=1e-5)


@pytest.mark.parametrize("distance", SCIPY)
def test_rows_outside_the_sample_join_their_nearest_leaf(distance):
    X = cloud(1_000)
    tree = build_tree(data_of(X, distance), "average", most=100)
    assert tree.leaves == 100
    nearest = cdist(X, X[tree.rows], SCIPY[distance]).argmin(axis=1)
    assert (tree.labels(5) == tree.leaf_labels(5)[nearest]).all()


@pytest.mark.parametrize("d", [1, 2, 12])
@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
def test_pruning_finds_the_first_nearest_row_among_ties_and_outliers(name, d):
    X = np.random.default_rng(d).standard_t(2, (3_000, d)).round() + 1.7e9
    expected = cdist(X, X[:400], SCIPY[name]).argmin(axis=1)
    assert (nearest_rows(X, X[:400], Metric[name.upper()]) == expected).all()


@pytest.mark.parametrize("missing", [0, 0.4])
def test_nearest_rows_by_gower_with_and_without_gaps(missing):
    rng = np.random.default_rng(0)
    codes = np.where(rng.random((2_000, 3)) < missing, np.nan, rng.integers(3, size=(2_000, 3)))
    X = np.c_[rng.random(2_000), codes]
    expected = np.nanmean(np.minimum(np.abs(X[:, None] - X[:300]), 1), axis=2)
    np.testing.assert_allclose(distances(Metric.GOWER, X, X[:300]), expected)
    assert (nearest_rows(X, X[:300], Metric.GOWER) == expected.argmin(axis=1)).all()


def test_gower_skips_missing_categories_and_leaves_out_the_truth():
    dataset = prepare(SAMPLES["penguins"].load())
    offered, usual = category_columns(dataset)
    assert usual == ["island", "sex"]
    assert "species" in offered

    values, table = dataset.values, dataset.frame.iloc[dataset.rows]
    assert table["sex"].isna().any()
    summed = (np.abs(values[:, None] - values) / np.ptp(values, axis=0)).sum(axis=2)
    compared = np.full(summed.shape, values.shape[1])
    for name in usual:
        known, cells = table[name].notna().to_numpy(), table[name].to_numpy(object)
        both = known[:, None] & known
        summed += both & (cells[:, None] != cells)
        compared += both
    expected = summed / compared

    data = metric_space(dataset, "gower", usual)
    assert distances(data.metric, data.X) == pytest.approx(squareform(expected))
    assert silhouette(data.X, dataset.truth, metric=data.metric).mean == pytest.approx(
        silhouette_score(expected, dataset.truth, metric="precomputed")
    )


@pytest.mark.parametrize("whole", [[], [1], [0, 1, 2]])
def test_gower_on_numbers_alone_is_the_mean_share_of_the_range(whole):
    X = cloud()
    X[:, whole] = X[:, whole] > 0
    data = data_of(X, "gower")
    expected = pdist(X / np.ptp(X, axis=0), "cityblock") / 3
    np.testing.assert_allclose(distances(data.metric, data.X), expected)


def test_gower_distances_of_rows_that_agree_wherever_both_are_known_are_exactly_zero():
    X = np.array([[0.5, 2, np.nan], [0.5, np.nan, 1], [0.5, 2, 1], [0.5, 0, np.nan]])
    assert distances(Metric.GOWER, X).tolist() == [0, 0, 1 / 2, 0, 0, 1 / 2]


def test_what_has_no_meaning_is_refused():
    with pytest.raises(InputError, match="needs Euclidean"):
        build_tree(data_of(cloud(), "manhattan"), "ward")
    with pytest.raises(InputError, match="Row 2 is zero"):
        data_of([(1, 2), (0, 0), (3, 1)], "cosine")
    with pytest.raises(InputError, match="two columns"):
        metric_space(prepare(points_source("line", cloud(9, 1), None)), "cosine")
