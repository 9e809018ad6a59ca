"""Which columns of an unknown table are worth clustering, and which could be true labels."""

import re

import numpy as np
import pandas as pd

from mixviz.data.dataset import MAX_CLASSES, is_constant
from mixviz.sampling import sample_rows

MAX_PRESELECTED = 50
_ID_WORDS = {"id", "index", "idx", "key", "uuid", "zip", "zipcode", "postcode", "phone", "번호"}
_COUNTER_WORDS = {"no", "nr", "num", "number", "row", "code", "serial", "unnamed"}
_LABEL_WORDS = {"label", "class", "species", "cluster", "target", "truth", "group", "cultivar"}
_RESULT = re.compile(r"(responsibility_\d+|log_density|distance_to_centre)(_run\d+)?")
_HEAD = 5_000
_FEW_LEVELS, _MANY_ROWS = 7, 1_000


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if pd.api.types.is_numeric_dtype(dtype)]


def label_columns(frame: pd.DataFrame) -> list[str]:
    """Columns with few enough different values to be classes, judged on a sample of rows."""
    rows = frame.iloc[sample_rows(len(frame), _HEAD)]
    return [name for name in frame if 1 < rows[name].nunique() <= min(MAX_CLASSES, len(rows) - 1)]


def suggest_label(frame: pd.DataFrame) -> str:
    """The first column that is named like a class and holds a few repeated values."""
    for name in frame:
        named = _words(name)[-1:] and _words(name)[-1] in _LABEL_WORDS
        if named and 1 < frame[name].nunique() <= min(MAX_CLASSES, len(frame) // 2):
            return name
    return ""


def suggest_columns(frame: pd.DataFrame, label: str = "") -> tuple[tuple[str, ...], dict[str, str]]:
    """The columns to preselect, and why each other column of numbers is not."""
    numeric = [name for name in numeric_columns(frame) if name != label]
    reasons = {name: reason for name in numeric if (reason := _objection(name, frame[name]))}
    chosen = [name for name in numeric if name not in reasons]
    if not chosen:
        # A doubtful column is better than none.
        chosen = [name for name in numeric if frame[name].nunique() > 1]
        reasons = {name: reason for name, reason in reasons.items() if name not in chosen}
    # Given enough rows, a mixture splits real clusters along the levels of a rating.
    discretised = [name for name in chosen if _has_few_levels(frame[name])]
    if len(frame) >= _MANY_ROWS and 2 * len(discretised) < len(chosen):
        chosen = [name for name in chosen if name not in discretised]
        reasons |= dict.fromkeys(discretised, "only a few values")
    gappy = _costly_gaps(frame, chosen)
    chosen = [name for name in chosen if name not in gappy]
    reasons |= dict.fromkeys(gappy, "too many gaps")
    reasons |= dict.fromkeys(chosen[MAX_PRESELECTED:], f"past the first {MAX_PRESELECTED}")
    return tuple(chosen[:MAX_PRESELECTED]), reasons


def _costly_gaps(frame: pd.DataFrame, names: list[str]) -> list[str]:
    """Fullest first, the columns that would leave under half of the fullest column's rows."""
    counts = {name: int(frame[name].count()) for name in names}
    needed = max(max(counts.values(), default=0) / 2, 2)
    complete, costly = np.ones(len(frame), bool), []
    for name in sorted(names, key=lambda name: -counts[name]):
        if counts[name] < len(frame):
            remaining = complete & frame[name].notna().to_numpy()
            if remaining.sum() < needed:
                costly.append(name)
            else:
                complete = remaining
    return costly


def _has_few_levels(column: pd.Series) -> bool:
    return all(part.nunique() <= _FEW_LEVELS for part in (column[:_HEAD], column))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _objection(name: str, column: pd.Series) -> str:
    if _RESULT.fullmatch(name):
        return "an earlier result"
    values = column.to_numpy(dtype=float, na_value=np.nan)
    finite = np.isfinite(values)
    values = values if finite.all() else values[finite]
    if 2 * len(values) < len(column):
        return "mostly empty"
    if is_constant(values):
        return "constant"
    head = values[:_HEAD]
    if (head != np.round(head)).any():
        return ""
    words = set(_words(name))
    if words & _ID_WORDS or _counts_rows(values, named=bool(words & _COUNTER_WORDS)):
        return "like an ID"
    if "year" in words and head.min() >= 1800 and head.max() <= 2200:
        return "a calendar year"
    if len(values) >= 20 and len(np.unique(head)) <= 2 and len(np.unique(values)) == 2:
        return "only two values"
    return ""


def _counts_rows(values: np.ndarray, named: bool) -> bool:
    """Whether whole numbers never repeat, and only rise, fill their range or are named so."""
    dense = len(values) >= 5 and np.ptp(values) < 1.25 * len(values)
    rising = len(values) >= 30 and bool((np.diff(values) > 0).all())
    return (named or dense or rising) and pd.Index(values).is_unique
