"""Local optima, proved by moving one centre and seeing the run end better."""

from itertools import islice, product

import numpy as np

from mixviz.analysis.diagnosis.bimodality import Halves, halves_of
from mixviz.analysis.diagnosis.finding import Fault, Finding, Move, Pointer, numbers, part
from mixviz.analysis.optima.identity import units_of
from mixviz.analysis.optima.run_results import shortfall
from mixviz.arrays import Floats, Ints
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import take
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer

_SPARE, _CROWDED, _TRIALS = 2, 3, 4
# The least improvement, as a `shortfall`: for each cluster if one is seen to be two, else in all.
_SPLIT_GAIN, _ANY_GAIN = 0.1, 0.1


def stuck(trace: Trace, X: Floats) -> Finding | None:
    family, params, k = trace.family, trace.final, trace.weights.shape[1]
    if k == 1:
        return None
    unit = None if family.hard else units_of(X)
    labels, runners_up, losses = _standings(trace, X)
    cuts = {j: cut for j in range(k) if (cut := _best_cut(X[labels == j], unit, family.hard))}
    worth = {
        j: cut.saving if family.hard else cut.apart + cut.explained * params["weights"][j] ** 0.25
        for j, cut in cuts.items()
    }
    crowded = sorted(worth, key=worth.__getitem__, reverse=True)[:_CROWDED]
    pairs = product(crowded, np.argsort(losses)[:_SPARE].tolist())
    trials = list(islice(((host, spare) for host, spare in pairs if host != spare), _TRIALS))
    if not trials:
        return None

    # The last run moves nothing, so that what a sample alone would gain is not counted.
    batch = take(trace.params, [-1] * (len(trials) + 1))
    for row, (host, spare) in enumerate(trials):
        batch["means"][row, spare] = cuts[host].far_centre
    fit_options = FitOptions(0.0, 20) if family.hard else FitOptions(3e-4, 25)
    *moved, unmoved = run(family, X, batch, fit_options)
    scorer = Scorer(family, X)
    flaws = scorer.rank(unmoved)[0]
    row = min(range(len(trials)), key=lambda row: scorer.rank(moved[row]))
    (host, spare), better = trials[row], moved[row]
    cut = cuts[host]
    gain = float(shortfall(family, unmoved.objective[-1], better.objective[-1], len(X)))
    # A mixture gains something from any rearrangement: ask what BIC would of one more component.
    luck = 0 if family.hard else family.n_parameters(k, X.shape[1]) / k * np.log(len(X)) / 2
    least = max(_SPLIT_GAIN / k if cut.apart else _ANY_GAIN, luck / len(X))
    if gain < least or scorer.rank(better)[0] > flaws:
        return None

    name, move = part(family), Move(spare, cut.far_centre)
    neighbours = runners_up[labels == spare]
    partner = int(np.bincount(neighbours).argmax()) if len(neighbours) else host
    both = halves_of(X[(labels == spare) | (labels == partner)], unit)
    sharing = partner != host and not any(half.apart for half in both)
    spans = Pointer((host,), f"one {name} spans two clusters")
    if cut.apart and sharing:
        return Finding(
            Fault.SHARED,
            f"Two {name}s share a cluster",
            f"{name.capitalize()}s {numbers(spare, partner)} share one cluster, while "
            f"{name} {numbers(host)} spans two. No small step can take one across the gap.",
            (Pointer((spare, partner), f"two {name}s share a cluster"), spans),
            move,
        )
    need = "spans two clusters" if cut.apart else "has too much to cover"
    return Finding(
        Fault.STUCK,
        f"A {name} is in the wrong place",
        f"{name.capitalize()} {numbers(spare)} does little where it is, while "
        f"{name} {numbers(host)} {need}. No small step improves the fit, but a jump does.",
        (Pointer((spare,), "little use here"), spans if cut.apart else Pointer((host,), need)),
        move,
    )


def _standings(trace: Trace, X: Floats) -> tuple[Ints, Ints, Floats]:
    """Each point's first and second choice (n,), and what losing each component would cost (k,)."""
    if trace.family.hard:
        # As `log_joint` but for a constant in each row, without waiting for a kernel to compile.
        means = trace.means[-1] - X[0]
        scores = 2 * (X - X[0]) @ means.T - np.square(means).sum(axis=1)
    else:
        scores = trace.family.log_joint(X, trace.final)
    rows, first = np.arange(len(X)), scores.argmax(axis=1)
    top = scores[rows, first]
    scores[rows, first] = -np.inf
    second = scores.argmax(axis=1)
    losses = np.bincount(first, top - scores[rows, second], scores.shape[1])
    return first, second, losses.astype(float)


def _best_cut(points: Floats, unit: Floats | None, hard: bool) -> Halves | None:
    """K-means gains by distance alone; a Gaussian gains from a gap in any direction."""
    cuts = halves_of(points, unit)
    return max(
        cuts, key=lambda cut: (0, cut.saving) if hard else (cut.apart, cut.explained), default=None
    )
