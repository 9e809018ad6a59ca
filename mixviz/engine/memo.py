"""What a family works out once about a set of points, rather than at every iteration."""

import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from mixviz.arrays import Floats

Value = TypeVar("Value")


class Memo:
    """One value for each array, kept while that array lives. A fit must not change its points."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref, Any]] = {}

    def of(self, X: Floats, work_out: Callable[[Floats], Value]) -> Value:
        """`work_out(X)`, which must not refer to X itself, or X would never die."""
        key, memo = id(X), weakref.ref(self)

        def forget(_: weakref.ref) -> None:
            if (alive := memo()) is not None:
                del alive._entries[key]

        if key not in self._entries:
            self._entries[key] = weakref.ref(X, forget), work_out(X)
        return self._entries[key][1]

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy starts empty, so that a saved model holds none of the data."""
        return Memo, ()
