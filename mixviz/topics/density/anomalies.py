"""Rows in places that a fitted density finds unlikely. Densities are in the user's units."""

from dataclasses import dataclass, replace

import numpy as np

from mixviz.analysis.reports.labelled import labelled_rows
from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.space import Space
from mixviz.data.spreadsheets import Column
from mixviz.engine.trace import Trace

USUAL_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each row's log density, and the rows from least to most likely."""

    log_density: Floats
    order: Ints

    def quantile(self, share: float) -> float:
        """A threshold that flags this share of the rows, and at least one unless they tie."""
        count = min(max(round(share * len(self.order)), 1), len(self.order) - 1)
        return float(self.log_density[self.order[count - 1 : count + 1]].mean())

    def below(self, threshold: float) -> Ints:
        return self.order[: np.count_nonzero(self.log_density < threshold)]


def log_density_at(space: Space, trace: Trace, Z: Floats) -> Floats:
    fitted = trace.family.log_density(np.ascontiguousarray(Z), trace.final)
    return fitted + space.log_jacobian(space.to_original(Z))


def rank(space: Space, trace: Trace) -> Ranking:
    scores = log_density_at(space, trace, space.X)
    return Ranking(scores, np.argsort(scores))


def flagged_rows(dataset: Dataset, trace: Trace, ranking: Ranking, flagged: Ints) -> list[Column]:
    """The user's own rows, least likely first, with their cluster, place and log density."""
    labels = trace.family.labels(dataset.space(distance_based=False).X, trace.final)
    added: dict[str, np.ndarray] = {"row": dataset.rows + 1, "log_density": ranking.log_density}
    columns = labelled_rows(dataset, labels, added)
    # The reason why a row is unused comes last, and no flagged row has one.
    return [_taken(c, dataset.rows[flagged]) for c in columns[: len(dataset.frame.columns) + 3]]


def _taken(column: Column, rows: Ints) -> Column:
    parts = {"numbers": column.numbers, "texts": column.texts}
    return replace(column, **{k: part.take(rows) for k, part in parts.items() if part is not None})
