"""From a block of log scores to what is wanted for each point."""

from typing import Any

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.blocks import BLOCK, exponentiate
from mixviz.engine.kernels.compiling import inlined
from mixviz.engine.kernels.pool import share_out
from mixviz.engine.kernels.simd import WIDTH, filled, load, log, root, store, where_less

# A distance is the root of minus a score.
LOG_JOINT, DISTANCES, RESPONSIBILITIES, LOG_DENSITY, LABELS = range(5)


def each_point(kernel: Any, X: Floats, model: Any, k: int, work: int, wanted: int) -> Floats:
    """Run a kernel that ends in `write_out` over all blocks: (n, k), or (n, 1) for one each."""
    out = np.empty((len(X), k if wanted <= RESPONSIBILITIES else 1))
    share_out(kernel, -(-len(X) // BLOCK), work, X, *model, wanted, out)
    return out


@inlined
def write_out(scores: Floats, k: int, first: int, size: int, wanted: int, out: Floats) -> None:
    if wanted in (RESPONSIBILITIES, LOG_DENSITY):
        exponentiate(scores, k, size)
    # Each output is worked out in the first rows of `scores`, and then transposed.
    for i in range(0, size, WIDTH):
        if wanted == LOG_DENSITY:
            store(scores, 0, i, load(scores, k, i) + log(load(scores, k + 1, i)))
        elif wanted == RESPONSIBILITIES:
            scale = 1.0 / load(scores, k + 1, i)
            for j in range(k):
                store(scores, j, i, load(scores, j, i) * scale)
        elif wanted == DISTANCES:
            for j in range(k):
                store(scores, j, i, root(0.0 - load(scores, j, i)))
        elif wanted == LABELS:
            label, highest = filled(0.0), filled(-np.inf)
            for j in range(k):
                score = load(scores, j, i)
                label = where_less(highest, score, j, label)
                highest = where_less(highest, score, score, highest)
            store(scores, 0, i, label)
    for i in range(size):
        for j in range(out.shape[1]):
            out[np.uint64(first + i), j] = scores[j, i]
