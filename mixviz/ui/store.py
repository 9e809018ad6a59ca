"""A least-recently-used store of results, bounded in bytes."""

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

# However large, a function's latest results stay: a page needs them at its next rerun.
_ALWAYS_KEPT = 2

Key = tuple[Hashable, Hashable]  # the function, and its arguments


class Store:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.size = 0
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._counts: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def __getitem__(self, key: Key) -> Any:
        with self._lock:
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def __setitem__(self, key: Key, value: Any) -> None:
        size = size_of((key, value), set())
        with self._lock:
            if key in self._entries:
                self._drop(key)
            self._entries[key] = value, size
            self._counts[key[0]] += 1
            self.size += size
            while self.size > self.budget and (oldest := self._oldest_spare()):
                self._drop(oldest)

    def _oldest_spare(self) -> Key | None:
        return next((key for key in self._entries if self._counts[key[0]] > _ALWAYS_KEPT), None)

    def _drop(self, key: Key) -> None:
        self.size -= self._entries.pop(key)[1]
        self._counts[key[0]] -= 1


def size_of(value: Any, seen: set[int]) -> int:
    """About how many bytes `value` keeps alive."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if hasattr(value, "to_plotly_json"):
        return len(value.to_json())
    parts: Iterable[Any]
    if isinstance(value, dict):
        parts = value.values()
    elif isinstance(value, tuple | list | set | frozenset):
        parts = value
    else:
        parts = getattr(value, "__dict__", {}).values()
    return sys.getsizeof(value) + sum(size_of(part, seen) for part in list(parts))
