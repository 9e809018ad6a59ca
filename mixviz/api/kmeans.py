"""K-means with scikit-learn's interface."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from mixviz.api.base import Estimator, Plan, one_of, whole
from mixviz.arrays import Floats, Ints
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.kernels.nearest import nearest
from mixviz.engine.kernels.outputs import DISTANCES
from mixviz.engine.points import LARGEST, as_points, laid_out
from mixviz.engine.trace import Trace

_STARTS = {"auto": "best", "random": "random", "k-means++": "k-means++", "farthest": "farthest"}


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """K-means clustering that keeps a trace of its run.

    `init="auto"` searches for the best fit. "random", "k-means++", "farthest" or an array of
    centres is one textbook run, or the best of `n_init`. By default a run ends when no point
    changes cluster.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        init: Any = "auto",
        *,
        n_init: int | str = 1,
        max_iter: int = 1000,
        tol: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def plan(self, X: Floats) -> Plan:
        named = isinstance(self.init, str)
        start = _STARTS[one_of("init", self.init, _STARTS)] if named else self.init
        return Plan(Lloyd(), whole("n_clusters", self.n_clusters, 1), start, self._rules())

    def predict(self, X: Any) -> Ints:
        """The cluster of each row."""
        return self._nearest(X)[0]

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each centre, (n, k)."""
        X = self.read(X, fitting=False)
        return self.trace_.family.scores(X, self._final, DISTANCES)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus J."""
        return -float(self._nearest(X)[1].sum())

    def _nearest(self, X: Any) -> tuple[Ints, Floats]:
        points = laid_out(self._read_columns(X, fitting=False))
        labels, distances = nearest(points, self._final["means"])
        # A bad value shows in its row's distance, which saves reading all the points twice.
        if not distances.max() < LARGEST:
            as_points(points)
        return labels, distances

    def _publish(self, X: Floats, trace: Trace) -> None:
        self.cluster_centers_ = trace.means[-1].copy()
        known = trace.known_labels
        self.labels_ = (
            trace.family.labels(X, trace.final) if known is None else known.astype(np.int32)
        )
        self.inertia_ = float(trace.objective[-1])
        self._n_features_out = len(self.cluster_centers_)
