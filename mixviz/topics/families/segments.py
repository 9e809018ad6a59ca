"""An image's pixels clustered by colour alone, by K-means and by a Gaussian mixture."""

from dataclasses import dataclass

import numpy as np

from mixviz.analysis.metrics.matching import match_labels
from mixviz.arrays import Bools, Floats
from mixviz.data.images import Pixels
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.engine.points import as_points, count_distinct
from mixviz.engine.progress import Progress
from mixviz.errors import InputError
from mixviz.fitting.fit import Specification
from mixviz.sampling import subsample

FITTED_PIXELS = 8_000
_OPAQUE = 128


@dataclass(frozen=True, eq=False)
class Segments:
    """One method's answer for the visible pixels."""

    resp: Floats  # (n, k)
    colours: Floats  # (k, 3)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Cluster j of `kmeans` is the one that shares most pixels with component j of `gmm`."""

    visible: Bools  # (height, width)
    kmeans: Segments
    gmm: Segments

    @property
    def disagreement(self) -> float:
        """The share of pixels that the two put in different clusters."""
        return float(np.mean(self.kmeans.resp.argmax(axis=1) != self.gmm.resp.argmax(axis=1)))

    @property
    def shared(self) -> float:
        """The share of pixels of which no component has nine tenths."""
        return float(np.mean(self.gmm.resp.max(axis=1) < 0.9))


def segment(pixels: Pixels, k: int, seed: int, progress: Progress | None = None) -> Segmentation:
    """The best fits to a sample of the pixels, applied to all. Transparent ones are left out."""
    visible = pixels[..., 3] >= _OPAQUE
    if not visible.any():
        raise InputError("The image is wholly transparent.")
    X = as_points(pixels[visible][:, :3])
    if (distinct := count_distinct(X, k)) < k:
        colours = "one colour" if distinct == 1 else f"{distinct} colours"
        raise InputError(f"The image has only {colours}, too few for {k} clusters. Lower K.")
    sample = subsample(X, FITTED_PIXELS, seed)
    if count_distinct(sample, k) < k:
        sample = np.r_[sample, np.unique(X, axis=0)[:k]]

    found = []
    for family, tol in ((Lloyd(), 0.0), (Gaussian.for_data(sample), 1e-6)):
        params = Specification(family, k, "best", seed, FitOptions(tol)).fit(sample, progress).final
        found.append(Segments(family.responsibilities(X, params), params["means"]))
    hard, soft = found
    order = match_labels(hard.resp.argmax(axis=1), soft.resp.argmax(axis=1), k, k).argsort()
    return Segmentation(visible, Segments(hard.resp[:, order], hard.colours[order]), soft)
