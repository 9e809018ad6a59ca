"""How long work reports on itself."""

from collections.abc import Callable

# Told the share of the work that is done. It may raise to abandon the work.
Progress = Callable[[float], None]


def part_of(progress: Progress | None, first: float, last: float, of: float = 1) -> Progress | None:
    """The progress of a stage that takes the whole from `first` to `last`, out of `of`."""
    return progress and (lambda share: progress((first + share * (last - first)) / of))
