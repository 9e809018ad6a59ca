"""How wide clusters are and how close they come, for labels that may leave numbers unused."""

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import inlined, kernel


@kernel
def about_centres(X: Floats, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """Sizes (k,), centres (k, d) measured from the first row, and each row's radius (n,)."""
    n, d = X.shape
    sizes, centres, radii = np.zeros(k), np.zeros((k, d)), np.empty(n)
    for i in range(n):
        sizes[labels[i]] += 1
        for a in range(d):
            centres[labels[i], a] += X[i, a] - X[0, a]
    for j in range(k):
        for a in range(d):
            centres[j, a] /= max(sizes[j], 1.0)
    for i in range(n):
        squared = 0.0
        for a in range(d):
            gap = X[i, a] - X[0, a] - centres[labels[i], a]
            squared += gap * gap
        radii[i] = np.sqrt(squared)
    return sizes, centres, radii


@inlined
def _distance(A: Floats, i: int, B: Floats, j: int) -> float:
    squared = 0.0
    for a in range(A.shape[1]):
        squared += (A[i, a] - B[j, a]) ** 2
    return np.sqrt(squared)


@kernel
def farthest_pair(A: Floats, radii: Floats, known: float, budget: int) -> tuple[float, int]:
    """The largest of `known` and the distances among rows sorted by falling radius.

    Also what is left of a budget of comparisons: below 0 if the search was cut short.
    """
    for i in range(len(A)):
        for j in range(i + 1, len(A)):
            if radii[i] + radii[j] <= known or budget < 0:
                break
            known = max(known, _distance(A, i, A, j))
            budget -= 1
    return known, budget


@kernel
def closest_pair(
    A: Floats, along_a: Floats, B: Floats, along_b: Floats, known: float, budget: int
) -> tuple[float, int]:
    """As `farthest_pair`, between two sets that are sorted by their place along one line."""
    end = len(B)
    for i in range(len(A) - 1, -1, -1):
        while end > 0 and along_b[end - 1] >= along_a[i] + known:
            end -= 1
        for j in range(end - 1, -1, -1):
            if along_b[j] <= along_a[i] - known or budget < 0:
                break
            known = min(known, _distance(A, i, B, j))
            budget -= 1
    return known, budget
