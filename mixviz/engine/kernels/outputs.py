"""From a block of log scores to what is wanted for each point."""

import math
from typing import Any

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.blocks import exponentiate
from mixviz.engine.kernels.lanes import inlined
from mixviz.engine.kernels.pool import pieces_for, share_out

LOG_JOINT, RESPONSIBILITIES, LOG_DENSITY, LABELS = range(4)


def each_point(kernel: Any, X: Floats, model: Any, k: int, work: int, wanted: int) -> Floats:
    """Run a kernel that ends in `write_out` over all rows: (n, k), or (n, 1) for one each."""
    out, pieces = np.empty((len(X), k if wanted <= RESPONSIBILITIES else 1)), pieces_for(work)
    share_out(kernel, pieces, work, X, *model, pieces, wanted, out)
    return out


@inlined
def write_out(scores: Floats, k: int, first: int, size: int, wanted: int, out: Floats) -> None:
    if wanted in (RESPONSIBILITIES, LOG_DENSITY):
        exponentiate(scores, k, size)
    for i in range(size):
        row = np.uint64(first + i)
        if wanted == LOG_DENSITY:
            out[row, 0] = scores[k, i] + math.log(scores[k + 1, i])
        elif wanted == LABELS:
            label, highest = 0, -np.inf
            for j in range(k):
                label = j if scores[j, i] > highest else label
                highest = max(highest, scores[j, i])
            out[row, 0] = label
        else:
            scale = 1 / scores[k + 1, i] if wanted == RESPONSIBILITIES else 1.0
            for j in range(k):
                out[row, j] = scores[j, i] * scale
