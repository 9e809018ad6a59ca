"""What went wrong in a finished run, if anything. Each verdict is tested before it is given."""

from mixviz.analysis.catalogue import sample_of
from mixviz.analysis.diagnosis.components import collapsed, duplicate, starved
from mixviz.analysis.diagnosis.finding import Finding
from mixviz.analysis.diagnosis.roundness import not_round
from mixviz.analysis.diagnosis.stuck import stuck
from mixviz.analysis.diagnosis.unfinished import unfinished
from mixviz.analysis.soundness import Judge
from mixviz.arrays import Floats
from mixviz.engine.trace import Trace

_ROWS, _ROWS_PER_CLUSTER = 1_500, 40
# Multiply-adds in one pass over the sample, above which trial runs are not made.
MOST_WORK = 20_000_000


def diagnose(trace: Trace, X: Floats) -> Finding | None:
    """The first thing to put right in a K-means or Gaussian run, or None if it looks healthy."""
    family, (k, d) = trace.family, trace.means.shape[1:]
    verdict = Judge(family, X).verdict(trace.final)
    sample = sample_of(X, max(_ROWS, _ROWS_PER_CLUSTER * k))
    work = len(sample) * k * d
    trials = work * (1 if family.hard else d) <= MOST_WORK
    return (
        collapsed(trace, verdict, len(X))
        or unfinished(trace, sample, len(X), trials)
        or (stuck(trace, sample) if trials else None)
        or duplicate(trace, sample)
        or starved(trace, verdict, len(X))
        or (not_round(trace, sample) if 10 * work * d <= MOST_WORK else None)
    )
