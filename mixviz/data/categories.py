"""Columns of categories as indicators: one column of 0 and 1 for each category."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from mixviz.arrays import Floats
from mixviz.errors import InputError

MAX_CATEGORIES = 1_000
MAX_INDICATORS = 120_000_000


@dataclass(frozen=True, eq=False)
class Categories:
    """The sorted categories of each column."""

    levels: tuple[pd.Index, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        levels = []
        for name, column in frame.items():
            try:
                found = pd.factorize(column.drop_duplicates().to_numpy(), sort=True)[1]
            except TypeError:
                raise InputError(f"“{name}” holds values that cannot be categories.") from None
            if not 0 < len(found) <= MAX_CATEGORIES:
                raise InputError(
                    f"“{name}” has {len(found):,} different values; "
                    f"a column of categories needs between 1 and {MAX_CATEGORIES:,}."
                )
            odd = [v for v in found.tolist() if isinstance(v, float) and not v.is_integer()]
            if odd:
                raise InputError(
                    f"Categories are text or whole numbers, but “{name}” holds {odd[0]}."
                )
            levels.append(pd.Index(found))
        return cls(tuple(levels))

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.levels))

    def indicators(self, frame: pd.DataFrame) -> Floats:
        """(n, all categories). A missing or unseen value leaves its column's indicators at 0."""
        if len(frame) * sum(self.sizes) > MAX_INDICATORS:
            raise InputError(
                f"{len(frame):,} rows with {sum(self.sizes):,} categories are too many: "
                f"their product may be at most {MAX_INDICATORS:,}."
            )
        X, first = np.zeros((len(frame), sum(self.sizes))), 0
        for level, (_, column) in zip(self.levels, frame.items(), strict=True):
            codes, seen = pd.factorize(column)
            # As objects, True is 1 and 2.0 is 2, whichever type a gap has given the column.
            known = {value: place for place, value in enumerate(level)}
            places = np.array([*(known.get(value, -1) for value in seen), -1])[codes]
            X[np.arange(len(X)), first + places.clip(0)] = places >= 0
            first += len(level)
        return X

    def values(self, indicators: Floats) -> np.ndarray[Any, Any]:
        """(n, columns): the category that each row's indicators name."""
        blocks = np.split(indicators, np.cumsum(self.sizes)[:-1], axis=1)
        chosen = (
            level[block.argmax(axis=1)] for level, block in zip(self.levels, blocks, strict=True)
        )
        return pd.DataFrame(dict(enumerate(chosen))).to_numpy()
