"""SQUAREM (Varadhan and Roland, 2008): extrapolate along two EM steps, and keep it if it helps."""

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.family import Family, Rngs
from mixviz.engine.params import Params, overwrite, take
from mixviz.engine.state import State, evaluate

# The longest leap allowed, in plain steps. It grows while long leaps succeed.
FIRST_MAX_STEP = 4.0
_GROWTH = 4.0


def leap(
    family: Family,
    X: Floats,
    first: Params,
    second: State,
    third: Params,
    reach: Floats,
    rngs: Rngs,
) -> tuple[State, Bools, Floats]:
    """The state after a leap, or at `third` where that failed; who leapt; the next reach."""
    landing, length = _extrapolate(family, first, second.params, third, reach)
    leapt = family.admissible(landing)
    if not leapt.all():
        overwrite(landing, ~leapt, take(third, ~leapt))
    state = evaluate(family, X, landing)

    fell = leapt & ~(state.objective >= second.objective)
    if fell.any():
        # A long leap often lands a little off the ridge, and one EM step brings it back.
        rows = np.flatnonzero(fell)
        landed = state.take(rows)
        steadied, events = family.update(
            X, landed.stats, landed.params, [rngs[row] for row in rows.tolist()]
        )
        troubled = sorted({row for row, _, _ in events})
        overwrite(steadied, troubled, take(third, rows[troubled]))
        leapt[rows[troubled]] = False
        state.overwrite(rows, evaluate(family, X, steadied))
        fell = leapt & ~(state.objective >= second.objective)
        if fell.any():
            state.overwrite(fell, evaluate(family, X, take(third, fell)))
            leapt &= ~fell
    grown = np.where(length == reach, reach * _GROWTH, reach)
    return state, leapt & (length > 1), np.where(leapt, grown, length / 2 + 1)


def _extrapolate(
    family: Family, first: Params, second: Params, third: Params, reach: Floats
) -> tuple[Params, Floats]:
    r = len(reach)
    start, middle, end, metric = (
        np.concatenate([params[name].reshape(r, -1) for name in first], axis=1)
        for params in (first, second, third, _whole_metric(family, second))
    )
    step = middle - start
    bend = end - middle - step
    step_size, bend_size = (np.vecdot(move, move) for move in (step * metric, bend * metric))
    length = np.maximum(np.minimum(np.sqrt(step_size / (bend_size + 1e-200)), reach), 1.0)
    factor = length[:, None]
    flat = start + factor * (2 * step + factor * bend)

    landing, column = {}, 0
    for name, values in first.items():
        width = values.size // r
        landing[name] = flat[:, column : column + width].copy().reshape(values.shape)
        column += width
    # Long leaps magnify rounding, and weights that sum to more than 1 would look like a gain.
    landing["weights"] /= landing["weights"].sum(axis=1, keepdims=True)
    return landing, length


def _whole_metric(family: Family, params: Params) -> Params:
    """The family's metric, with an entry of the same shape for every parameter."""
    metric = family.metric(params) or {}
    for name, values in params.items():
        if name not in metric or metric[name].shape != values.shape:
            metric[name] = np.broadcast_to(metric.get(name, 0.0), values.shape)
    return metric
