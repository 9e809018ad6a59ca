from itertools import permutations

import numpy as np
import pytest

from mixviz.analysis.metrics.matching import match, match_labels


@pytest.mark.parametrize("shape", [(1, 1), (4, 4), (3, 5), (5, 3)])
def test_the_pairing_is_the_cheapest_of_all(shape):
    k, reference_k = shape
    for seed in range(20):
        cost = np.random.default_rng(seed).random(shape)
        padded = np.pad(cost, [(0, 0), (0, max(k - reference_k, 0))])
        least = min(padded[range(k), ids].sum() for ids in permutations(range(max(shape)), k))
        ids = match(cost)
        assert len(set(ids)) == k
        assert padded[range(k), ids].sum() == pytest.approx(least)


def test_a_relabelled_copy_is_mapped_back():
    rng = np.random.default_rng(0)
    reference, shuffle = rng.integers(6, size=200), rng.permutation(6)
    labels = shuffle[reference]
    assert (match_labels(labels, reference)[labels] == reference).all()


def test_a_split_cluster_leaves_its_number_to_the_larger_part():
    reference, labels = np.repeat([0, 1], [10, 10]), np.repeat([2, 0, 1], [10, 3, 7])
    assert match_labels(labels, reference).tolist() == [2, 1, 0]
    assert match_labels(reference, labels).tolist() == [2, 1]


def test_empty_clusters_get_numbers_too():
    labels = np.array([1, 1, 0])
    assert match_labels(labels, 1 - labels, k=3, reference_k=3).tolist() == [1, 0, 2]
