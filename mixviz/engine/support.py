"""Which values a family can describe, and what to say of one that it cannot."""

from collections.abc import Sequence

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.kernels.values import all_counts
from mixviz.errors import InputError

# Past this, rounding in x log μ − log x! would show in a log probability's third decimal.
MOST_COUNT = 1e11

Names = Sequence[str] | None


def column_name(names: Names, column: int) -> str:
    return f"column {column} (counting from 0)" if names is None else f"“{names[column]}”"


def require(X: Floats, suits: Bools, names: Names, need: str) -> None:
    """Refuse the first value that does not suit. `need` is such as "Poisson needs counts"."""
    if not suits.all():
        row, column = np.unravel_index(suits.argmin(), suits.shape)
        value = repr(float(X[row, column])).removesuffix(".0")
        raise InputError(f"{need}, but {column_name(names, int(column))} holds {value}.")


def require_counts(X: Floats, names: Names, title: str) -> None:
    if all_counts(np.ascontiguousarray(X), MOST_COUNT):
        return
    whole = (X >= 0) & (np.floor(X) == X)
    require(X, whole, names, f"The {title} family needs counts (0, 1, 2, …)")
    require(X, X <= MOST_COUNT, names, f"The {title} family takes counts up to {MOST_COUNT:,.0f}")
