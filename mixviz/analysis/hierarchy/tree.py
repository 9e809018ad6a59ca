"""A tree of merges, and its cuts.

With m leaves, merge i makes node m + i. A cluster keeps the number of its larger part, and the part
that joins when K + 1 clusters become K has number K. So a cut into K has the numbers 0 to K − 1,
and no cluster changes its number from one K to the next.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mixviz.analysis.hierarchy.distances import Measured
from mixviz.arrays import Floats, Ints
from mixviz.data.source import digest_of
from mixviz.engine.kernels.pairs import Metric, condensed, nearest_rows, pairs_at
from mixviz.engine.progress import Progress
from mixviz.errors import InputError

Linkage = Literal["single", "complete", "average", "centroid", "ward"]

EUCLIDEAN_ONLY = ("centroid", "ward")
MOST_LEAVES = 3_000
_WORK_BETWEEN_REPORTS = 400_000_000


@dataclass(frozen=True, eq=False)
class Tree:
    """`rows` (m,) are the leaves, and `leaf_of` (n,) is every row's own leaf or its nearest.

    `children` (m − 1, 2) has the larger first. `pairs` (m − 1, 2) are the leaves whose distance
    is each merge's height, under single and complete linkage.
    """

    linkage: Linkage
    rows: Ints
    leaf_of: Ints
    children: Ints
    heights: Floats
    sizes: Ints  # (2m − 1,), of every node.
    pairs: Ints | None

    @property
    def leaves(self) -> int:
        return len(self.rows)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.linkage, self.rows, self.children, self.heights, self.leaf_of)

    @cached_property
    def levels(self) -> Floats:
        """(m,): the greatest height after each number of merges. Centroid heights can fall."""
        return np.maximum.accumulate(np.append(0.0, self.heights))

    @cached_property
    def numbers(self) -> Ints:
        """The cluster number of every node."""
        m = self.leaves
        numbers = np.zeros(2 * m - 1, np.intp)
        for merge, (larger, smaller) in reversed(list(enumerate(self.children.tolist()))):
            numbers[larger], numbers[smaller] = numbers[m + merge], m - 1 - merge
        return numbers

    @cached_property
    def starts(self) -> Ints:
        """Where every node's leaves begin in the dendrogram's order."""
        return _starts(self.children, self.sizes)

    def members(self, node: int) -> Ints:
        return self._order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def nodes(self, k: int) -> Ints:
        """The k clusters left by the first m − k merges, from left to right."""
        done = self.leaves - k
        nodes = np.setdiff1d(np.arange(self.leaves + done), self.children[:done], True)
        return nodes[np.argsort(self.starts[nodes])]

    def leaf_labels(self, k: int) -> Ints:
        nodes = self.nodes(k)
        return np.repeat(self.numbers[nodes], self.sizes[nodes])[self.starts[: self.leaves]]

    def labels(self, k: int) -> Ints:
        """Exactly k clusters of all the rows, whatever ties and inversions there are."""
        return self.leaf_labels(k)[self.leaf_of]

    def clusters_at(self, height: float) -> int:
        """How many clusters are left when merging stops before the first merge above `height`."""
        return self.leaves - int(np.searchsorted(self.levels[1:], height, side="right"))

    def gap(self, k: int) -> tuple[float, float]:
        """The heights between which there are k clusters. They are equal if no height gives k."""
        done = self.leaves - k
        low = float(self.levels[done])
        return low, float(self.levels[done + 1]) if k > 1 else 1.08 * low

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.starts[: self.leaves])


def grow(
    data: Measured,
    linkage: Linkage,
    seed: int = 0,
    most: int = MOST_LEAVES,
    progress: Progress | None = None,
) -> Tree:
    """Past `most` rows, the tree is of a random sample and other rows join their nearest leaf."""
    from scipy.cluster.hierarchy import linkage as merge_all

    if linkage in EUCLIDEAN_ONLY and data.metric != Metric.EUCLIDEAN:
        raise InputError(f"{linkage.capitalize()} linkage needs Euclidean distance.")
    n = len(data.X)
    rows = np.sort(np.random.default_rng(seed).choice(n, min(n, most), replace=False))
    distances = condensed(data.X[rows], data.metric)
    merges = merge_all(distances, linkage)
    children, heights = merges[:, :2].astype(np.intp), merges[:, 2].copy()
    sizes = np.append(np.ones(len(rows), np.intp), merges[:, 3].astype(np.intp))
    swapped = sizes[children[:, 0]] < sizes[children[:, 1]]
    children[swapped] = children[swapped, ::-1]
    pairs = None
    if linkage in ("single", "complete"):
        starts = _starts(children, sizes)
        order = np.argsort(starts[: len(rows)])
        pairs = pairs_at(distances, heights, order, starts[children], sizes[children])
    leaf_of = _nearest_leaves(data, rows, progress)
    return Tree(linkage, rows, leaf_of, children, heights, sizes, pairs)


def _starts(children: Ints, sizes: Ints) -> Ints:
    starts, m = np.zeros(len(sizes), np.intp), len(children) + 1
    for merge, (left, right) in reversed(list(enumerate(children.tolist()))):
        starts[left], starts[right] = starts[m + merge], starts[m + merge] + sizes[left]
    return starts


def _nearest_leaves(data: Measured, rows: Ints, progress: Progress | None) -> Ints:
    n, sample = len(data.X), data.X[rows]
    leaf_of = np.empty(n, np.intp)
    if len(rows) < n:
        step = max(_WORK_BETWEEN_REPORTS // sample.size, 64)
        for first in range(0, n, step):
            part = slice(first, first + step)
            leaf_of[part] = nearest_rows(data.X[part], sample, data.metric)
            if progress:
                progress(first / n)
    leaf_of[rows] = np.arange(len(rows))
    return leaf_of
