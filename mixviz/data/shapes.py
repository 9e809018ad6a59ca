"""Seeded point clouds. Each function takes n, a seed and its knobs, and gives (X, labels)."""

import numpy as np
from numpy.typing import ArrayLike

from mixviz.arrays import Floats, Ints

Cloud = tuple[Floats, Ints]


def blobs(n: int, seed: int, clusters: float, spread: float) -> Cloud:
    """The same draws, in the same order, as scikit-learn's `make_blobs`."""
    rng = np.random.RandomState(seed)
    centres = rng.uniform(-10, 10, (int(clusters), 2))
    labels = _labels(n, np.ones(len(centres)))
    X = rng.normal(centres[labels], spread)
    order = rng.permutation(n)
    return X[order], labels[order]


def elongated(n: int, seed: int, elongation: float, tilt: float, separation: float) -> Cloud:
    """Three staggered clusters of width 1, side by side."""
    centres = np.outer([-1, 0, 1], [0.3, 1]) * separation
    X, labels = _gaussians(n, seed, centres, [elongation, 1])
    return _rotated(X, tilt), labels


def cigars(n: int, seed: int, elongation: float, tilt: float, separation: float) -> Cloud:
    centres = np.outer([-0.5, 0.5], [0, separation])
    X, labels = _gaussians(n, seed, centres, [elongation, 1])
    return _rotated(X, tilt), labels


def unequal_sizes(n: int, seed: int, ratio: float, spread: float) -> Cloud:
    spreads = np.array([[1.5], [0.5], [0.5]]) * spread
    return _gaussians(n, seed, [[0.0, 0.0], [6.0, 1.6], [6.0, -1.6]], spreads, [ratio, 1, 1])


def unequal_spreads(n: int, seed: int, ratio: float, spread: float) -> Cloud:
    spreads = np.array([[ratio], [1], [1]]) * 0.4 * spread
    return _gaussians(n, seed, [[0, 0], [-4, 4], [4, 4]], spreads)


def unequal_units(n: int, seed: int, ratio: float, separation: float) -> Cloud:
    """Two groups that differ only in y, while x is in far larger numbers."""
    return _gaussians(n, seed, [[5 * ratio, 4], [5 * ratio, 4 + separation]], [ratio, 1])


def overlapping(n: int, seed: int, clusters: float, separation: float) -> Cloud:
    """Neighbouring centres on a circle, `separation` standard deviations apart."""
    k = int(clusters)
    radius = separation / (2 * np.sin(np.pi / k))
    return _gaussians(n, seed, radius * _on_circle(np.arange(k) / k + 0.25), 1)


def nested(n: int, seed: int, ratio: float, offset: float) -> Cloud:
    return _gaussians(n, seed, [[0.0, 0.0], [offset, 0.0]], [[3.0], [3 / ratio]])


def outliers(n: int, seed: int, share: float, reach: float, spread: float) -> Cloud:
    rng = np.random.default_rng(seed)
    strays = round(n * share)
    X, labels = _gaussians(n - strays, rng, 4.5 * _on_circle(np.arange(3) / 3 + 0.25), spread)
    return np.r_[X, rng.uniform(-reach, reach, (strays, 2))], np.r_[labels, np.full(strays, -1)]


def grid(n: int, seed: int, side: float, spread: float) -> Cloud:
    return _gaussians(n, seed, 8 * np.indices((int(side), int(side))).reshape(2, -1).T, spread)


def moons(n: int, seed: int, noise: float, gap: float) -> Cloud:
    rng = np.random.default_rng(seed)
    labels = _labels(n, [1, 1])
    arc = _on_circle(rng.uniform(0, 0.5, n))
    return rng.normal(np.where(labels[:, None], [1, 1 - gap] - arc, arc), noise), labels


def rings(n: int, seed: int, clusters: float, noise: float) -> Cloud:
    rng = np.random.default_rng(seed)
    labels = _labels(n, np.ones(int(clusters)))
    # Golden-ratio steps cover each ring evenly, however few its points.
    turns = rng.random() + np.arange(n) * (np.sqrt(5) - 1) / 2
    return rng.normal((2 + 3 * labels[:, None]) * _on_circle(turns), noise), labels


def uniform(n: int, seed: int, width: float) -> tuple[Floats, None]:
    return np.random.default_rng(seed).uniform([0, 0], [10 * width, 10], (n, 2)), None


def three_peaks(n: int, seed: int, separation: float, spread: float) -> Cloud:
    spreads = np.array([[1.0], [0.7], [1.5]]) * spread
    return _gaussians(n, seed, [[-separation], [0.0], [separation]], spreads, [3, 2, 5])


def repeated(n: int, seed: int, copies: float, spread: float) -> Cloud:
    """Two clusters, and one point recorded several times, on which a component can collapse."""
    count = min(int(copies), n // 3)
    X, labels = _gaussians(n - count, seed, [[0, 0], [6, 3]], spread)
    return np.r_[X, np.tile([4.5, -2.5], (count, 1))], np.r_[labels, np.full(count, -1)]


def _gaussians(
    n: int,
    seed: int | np.random.Generator,
    centres: ArrayLike,
    spreads: ArrayLike,
    shares: ArrayLike = 1,
) -> Cloud:
    """Axis-aligned Gaussians, one after the other; `spreads` broadcasts against (k, d)."""
    means = np.asarray(centres, dtype=float)
    labels = _labels(n, np.broadcast_to(shares, len(means)))
    deviations = np.broadcast_to(spreads, means.shape)
    return np.random.default_rng(seed).normal(means[labels], deviations[labels]), labels


def _labels(n: int, shares: ArrayLike) -> Ints:
    """n sorted labels in the given proportions, the remainder going to the first clusters."""
    parts = np.asarray(shares, dtype=float)
    counts = (n * parts // parts.sum()).astype(int)
    counts[: n - counts.sum()] += 1
    return np.repeat(np.arange(len(parts)), counts)


def _on_circle(turns: ArrayLike) -> Floats:
    angles = 2 * np.pi * np.asarray(turns)
    return np.c_[np.cos(angles), np.sin(angles)]


def _rotated(X: Floats, degrees: float) -> Floats:
    return X @ _on_circle([degrees / 360, degrees / 360 + 0.25])
