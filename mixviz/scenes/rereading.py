"""What stays chosen when a table is revised: a file read in another way, or a drawing changed."""

from dataclasses import replace
from typing import Any

from mixviz.data.columns import numeric_columns
from mixviz.data.source import Source
from mixviz.data.uploads import Upload
from mixviz.errors import InputError
from mixviz.scenes.data_spec import DataSpec


def kept_choices(data: DataSpec, old: Source, new: Source) -> dict[str, Any]:
    """The fields of `data`, a recipe for `old`, that the user set and that `new` still allows."""
    names = {name: name for name in new.frame}
    if _only_encoding_differs(old, new):
        names = dict(zip(old.frame, new.frame, strict=True))
    numeric = set(numeric_columns(new.frame))
    columns = tuple(names[name] for name in data.columns or () if names.get(name) in numeric)
    label = names.get(data.label) if data.label else data.label
    wanted: list[dict[str, Any]] = [{"standardise": data.standardise}]
    if columns and data.columns != old.columns:
        wanted.append({"columns": columns})
    if label is not None and data.label != old.label:
        wanted.append({"label": label})
    wanted.append({"transform": data.transform, "transformed": data.transformed})

    kept: dict[str, Any] = {}
    for choice in wanted:
        try:
            DataSpec.of_own(new).model_copy(update=kept | choice).prepare(new)
        except InputError:
            continue
        kept |= choice
    if kept.get("columns", new.columns) == tuple(map(names.get, data.columns or ())):
        kept["axes"] = data.axes
    return kept


def _only_encoding_differs(old: Source, new: Source) -> bool:
    """If so, the columns are the same, however their names are now spelt."""
    if not (isinstance(old, Upload) and isinstance(new, Upload)):
        return False
    recoded = replace(old.table.settings, encoding=new.table.settings.encoding)
    return recoded == new.table.settings and old.frame.shape == new.frame.shape
