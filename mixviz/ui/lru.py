"""A least-recently-used store of results, bounded in bytes."""

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import plotly.graph_objects as go

# However large, a function's latest results stay: a page needs them at its next rerun.
_ALWAYS_KEPT = 2
# A part of this many bytes is counted once, however many results refer to it.
_LARGE = 100_000

Key = tuple[Hashable, Hashable]  # the function, and its arguments
Parts = dict[int, int]  # The bytes that a value keeps alive, by the id of what holds them.
Name = TypeVar("Name")


class _Entry(NamedTuple):
    value: Any
    parts: Parts


class LRUCache:
    """Each function's latest results, and older ones that add at most `budget` bytes to those."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, key: Key) -> Any:
        with self._lock:
            self._entries.move_to_end(key)
            return self._entries[key].value

    def __setitem__(self, key: Key, value: Any) -> None:
        parts = parts_of((key, value))
        with self._lock:
            self._entries[key] = _Entry(value, parts)
            self._entries.move_to_end(key)
            self._trim()

    def _trim(self) -> None:
        counts: Counter[Hashable] = Counter()
        latest: list[tuple[Key, Parts]] = []
        older: list[tuple[Key, Parts]] = []
        for key, entry in reversed(self._entries.items()):
            counts[key[0]] += 1
            (older if counts[key[0]] > _ALWAYS_KEPT else latest).append((key, entry.parts))
        for key in beyond_budget(latest, older, self.budget):
            del self._entries[key]


def parts_of(value: Any) -> Parts:
    parts: Parts = {}
    parts[id(parts)] = _measure(value, parts, set())
    return parts


def beyond_budget(
    free: Iterable[tuple[Name, Parts]], wanted: Iterable[tuple[Name, Parts]], budget: int
) -> Iterator[Name]:
    """Those of `wanted`, taken in order, that do not fit. What `free` holds costs nothing."""
    held = {part for _, parts in free for part in parts}
    for name, parts in wanted:
        added = sum(size for part, size in parts.items() if part not in held)
        if added > budget:
            yield name
        else:
            budget -= added
            held.update(parts)


def _measure(value: Any, large: Parts, seen: set[int]) -> int:
    """About how many bytes `value` keeps alive, apart from those that are entered in `large`."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, pd.DataFrame):
        size = int(value.memory_usage().sum())
    elif hasattr(value, "nbytes"):
        size = int(value.nbytes)
    elif isinstance(value, go.Figure):
        size = len(value.to_json())
    else:
        size = sys.getsizeof(value) + sum(_measure(part, large, seen) for part in _parts(value))
    if size < _LARGE:
        return size
    large[id(value)] = size
    return 0


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple | list | set | frozenset):
        return list(value)
    return list((value if isinstance(value, dict) else getattr(value, "__dict__", {})).values())
