"""Frame numbers, and which of them a long run keeps.

Frame 0 is the start. Frame 2t + 1 is an E step: parameters t with their responsibilities. Frame
2t + 2 is an M step: parameters t + 1 with those same responsibilities.
"""

from collections.abc import Iterable

import numpy as np

from mixviz.arrays import Ints
from mixviz.plotting.film.marks import HIDDEN

_LAST_KEPT = 2


def frames_of(updates: int, most: int, notable: Iterable[int] = ()) -> Ints:
    """The frames of at most `most` iterations: early, last and notable ones, then ever fewer."""
    kept = np.arange(updates + 1)
    if updates >= most:
        # Parameters t arrive in the M step of iteration t − 1.
        wanted = [max(t - 1, 0) for t in dict.fromkeys(notable)][: most // 3]
        early = max((most - len(wanted) - _LAST_KEPT) // 2, 1)
        spare = max(most - len(wanted) - _LAST_KEPT - early, 0)
        spread = np.geomspace(early, updates, spare, endpoint=False).round()
        kept = np.unique(np.r_[:early, wanted, spread, kept[-_LAST_KEPT:]].astype(int))
    frames = np.r_[0, np.c_[2 * kept + 1, 2 * kept + 2].ravel()]
    return frames[:-1]


def parameter_states(frames: Ints) -> tuple[Ints, Ints]:
    """The iterations whose parameters are shown, and the `at` that points into them."""
    return np.unique(frames // 2, return_inverse=True)


def assignment_states(frames: Ints) -> tuple[Ints, Ints]:
    """The iterations whose responsibilities are shown, and the `at` that points into them."""
    iterations, at = np.unique((frames[1:] - 1) // 2, return_inverse=True)
    return iterations, np.r_[HIDDEN, at]


def on_e_steps(frames: Ints, at: Ints) -> Ints:
    return np.where(frames % 2 == 1, at, HIDDEN)
