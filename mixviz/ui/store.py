"""A least-recently-used store of results, bounded in bytes."""

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import pandas as pd

# However large, a function's latest results stay: a page needs them at its next rerun.
_ALWAYS_KEPT = 2
# A part of this many bytes is counted once, however many results refer to it.
_LARGE = 100_000

Key = tuple[Hashable, Hashable]  # the function, and its arguments


class _Entry(NamedTuple):
    value: Any
    parts: dict[int, int]  # The bytes that it keeps alive, by the id of what holds them.


class Store:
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
        parts: dict[int, int] = {}
        seen: set[int] = set()
        parts[id(parts)] = _measure(key, parts, seen) + _measure(value, parts, seen)
        with self._lock:
            self._entries[key] = _Entry(value, parts)
            self._entries.move_to_end(key)
            self._trim()

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def _trim(self) -> None:
        counts: Counter[Hashable] = Counter()
        held: set[int] = set()
        older = []
        for key, entry in reversed(self._entries.items()):
            counts[key[0]] += 1
            if counts[key[0]] > _ALWAYS_KEPT:
                older.append((key, entry.parts))
            else:
                held.update(entry.parts)
        room = self.budget
        for key, parts in older:
            added = sum(size for part, size in parts.items() if part not in held)
            if added > room:
                del self._entries[key]
            else:
                room -= added
                held.update(parts)


def _measure(value: Any, large: dict[int, int], seen: set[int]) -> int:
    """About how many bytes `value` keeps alive, apart from those that are entered in `large`."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, pd.DataFrame):
        size = int(value.memory_usage().sum())
    elif hasattr(value, "nbytes"):
        size = int(value.nbytes)
    elif hasattr(value, "to_plotly_json"):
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
