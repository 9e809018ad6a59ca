"""A tree of merges, and its cuts.

With m leaves, merge i makes node m + i. A cluster keeps the number of its larger part, and the part
that joins when K + 1 clusters become K has number K. So a cut into K has the numbers 0 to K − 1,
and no cluster changes its number from one K to the next.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.source import digest_of
from mixviz.engine.kernels.pairs import Metric
from mixviz.engine.progress import Progress
from mixviz.errors import InputError
from mixviz.sampling import sample_rows
from mixviz.scenes.options.hierarchy import EUCLIDEAN_ONLY, MOST_LEAVES, Linkage
from mixviz.topics.hierarchy.distances import MetricSpace, distances
from mixviz.topics.hierarchy.neighbours import nearest_rows


@dataclass(frozen=True, eq=False)
class Tree:
    """`rows` (m,) are the leaves, and `leaf_of` (n,) is every row's own leaf or its nearest.

    `children` (m − 1, 2) has the larger first. Each of the 2m − 1 nodes has its size, its cluster
    number and the start of its leaves in `order`, which is the dendrogram's.
    """

    linkage: Linkage
    metric: Metric
    rows: Ints
    points: Floats  # (m, d), of the leaves
    leaf_of: Ints
    heights: Floats
    children: Ints
    sizes: Ints
    numbers: Ints
    starts: Ints
    _pairs: dict[int, Ints] = field(default_factory=dict, init=False, repr=False)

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
    def order(self) -> Ints:
        return np.argsort(self.starts[: self.leaves])

    def linking_pair(self, merge: int) -> Ints:
        """Under single or complete linkage, the two leaves whose distance is a merge's height."""
        if merge not in self._pairs:  # Every cut draws the same merges again.
            left, right = (self.members(node) for node in self.children[merge])
            apart = distances(self.metric, self.points[right], self.points[left])
            extreme = apart.argmax() if self.linkage == "complete" else apart.argmin()
            self._pairs[merge] = np.array([left[extreme % len(left)], right[extreme // len(left)]])
        return self._pairs[merge]

    def members(self, node: int) -> Ints:
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def nodes(self, k: int) -> Ints:
        """The k clusters left by the first m − k merges, from left to right."""
        done = self.leaves - k
        unmerged = np.ones(self.leaves + done, bool)
        unmerged[self.children[:done]] = False
        nodes = np.flatnonzero(unmerged)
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


def build_tree(
    data: MetricSpace,
    linkage: Linkage,
    seed: int = 0,
    most: int = MOST_LEAVES,
    progress: Progress | None = None,
) -> Tree:
    """Past `most` rows, the tree is of a random sample and other rows join their nearest leaf."""
    from scipy.cluster import hierarchy

    if linkage in EUCLIDEAN_ONLY and data.metric != Metric.EUCLIDEAN:
        raise InputError(f"{linkage.capitalize()} linkage needs Euclidean distance.")
    n = len(data.X)
    rows = sample_rows(n, most, seed)
    leaves = data.X[rows]
    merges = hierarchy.linkage(distances(data.metric, leaves), linkage)
    leaf_of = nearest_rows(data.X, leaves, data.metric, progress) if n > most else rows.copy()
    leaf_of[rows] = np.arange(len(rows))
    return Tree(linkage, data.metric, rows, leaves, leaf_of, merges[:, 2].copy(), *_lay_out(merges))


def _lay_out(merges: Floats) -> tuple[Ints, Ints, Ints, Ints]:
    """A `Tree`'s children, sizes, numbers and starts, from SciPy's linkage matrix."""
    m = len(merges) + 1
    children, sizes = merges[:, :2].astype(np.intp), np.r_[np.ones(m), merges[:, 3]].astype(np.intp)
    swapped = sizes[children[:, 0]] < sizes[children[:, 1]]
    children[swapped] = children[swapped, ::-1]
    numbers, starts = np.zeros((2, 2 * m - 1), np.intp)
    for number, (larger, smaller) in enumerate(children[::-1].tolist(), 1):
        parent = -number
        numbers[larger], numbers[smaller] = numbers[parent], number
        starts[larger], starts[smaller] = starts[parent], starts[parent] + sizes[larger]
    return children, sizes, numbers, starts
