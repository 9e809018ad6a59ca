"""SQUAREM (Varadhan and Roland, 2008): extrapolate along two EM steps, and keep it if it helps."""

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.family import Family
from mixviz.engine.params import Params, overwrite, take
from mixviz.engine.state import State, evaluate

# The longest leap allowed, in plain steps. It grows while long leaps succeed.
FIRST_REACH = 4.0
_GROWTH = 4.0


def leap(
    family: Family, X: Floats, first: Params, second: State, third: Params, reach: Floats
) -> tuple[State, Bools, Floats]:
    """The state after a leap, or at `third` where that failed; who leapt; the next reach."""
    steps = {name: second.params[name] - first[name] for name in first}
    bends = {name: third[name] - second.params[name] - steps[name] for name in first}
    metric = family.metric(second.params) or {}
    step_size, bend_size = (
        sum(np.square(moves[name] * metric[name]).reshape(len(reach), -1).sum(1) for name in metric)
        for moves in (steps, bends)
    )
    length = np.clip(np.sqrt(step_size / (bend_size + 1e-300)), 1.0, reach)

    landing = {}
    for name, start in first.items():
        factor = length.reshape(-1, *[1] * (start.ndim - 1))
        landing[name] = start + factor * (2 * steps[name] + factor * bends[name])
    # Long leaps magnify rounding, and weights that sum to more than 1 would look like a gain.
    landing["weights"] /= landing["weights"].sum(axis=1, keepdims=True)
    tried = length > 1
    leapt = tried & family.admissible(landing)
    overwrite(landing, ~leapt, take(third, ~leapt))
    state = evaluate(family, X, landing)

    fell = leapt & ~(state.objective >= second.objective)
    if fell.any():
        plain = evaluate(family, X, take(third, fell))
        overwrite(state.params, fell, plain.params)
        overwrite(state.stats, fell, plain.stats)
        state.objective[fell] = plain.objective
        leapt &= ~fell
    grown = np.where(length == reach, reach * _GROWTH, reach)
    return state, leapt, np.where(tried & ~leapt, np.maximum(length / 2, 2.0), grown)
