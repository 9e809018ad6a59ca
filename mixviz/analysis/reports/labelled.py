"""The user's own rows, all of them and in order, with the results added."""

from collections.abc import Iterable, Mapping
from itertools import count

import numpy as np
import pyarrow as pa

from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.space import Space
from mixviz.data.spreadsheets import Column, columns_of
from mixviz.data.uploads import Upload
from mixviz.engine.family import Family
from mixviz.engine.params import Params


def scores(space: Space, family: Family, params: Params) -> dict[str, Floats]:
    """What a model says of each usable row beyond its cluster. Densities are in original units."""
    fit = family.log_density(space.X, params)
    if family.hard:
        return {"distance_to_centre": np.sqrt(-fit)}
    resp = family.responsibilities(space.X, params)
    shares = {f"responsibility_{j + 1}": column for j, column in enumerate(resp.T)}
    return {**shares, "log_density": fit + space.log_jacobian(space.values)}


def labelled_rows(dataset: Dataset, labels: Ints, extra: Mapping[str, Floats]) -> list[Column]:
    """Clusters count from 1, as on the pages. An unused row has its reason in place of results."""
    n, source = len(dataset.frame), dataset.source
    results = {"cluster": labels + 1, **extra}
    added = {name: pa.array(values) for name, values in results.items()}
    if not dataset.unused.empty:
        places = np.full(n, -1)
        places[dataset.rows] = np.arange(len(dataset.rows))
        added = {name: v.take(pa.array(places, mask=places < 0)) for name, v in added.items()}
        added["not_used"] = pa.array(dataset.unused.reindex(range(n)))
    suffix = _free_suffix(added, dataset.frame.columns)
    original = source.as_written() if isinstance(source, Upload) else columns_of(source.frame)
    return [*original, *(Column.of(name + suffix, values) for name, values in added.items())]


def _free_suffix(names: Iterable[str], taken: Iterable[str]) -> str:
    """One ending for all added columns, so that a file can be clustered twice."""
    wanted, held = list(names), {name.casefold() for name in taken}
    suffixes = ("" if run == 1 else f"_run{run}" for run in count(1))
    return next(s for s in suffixes if held.isdisjoint(name + s for name in wanted))
