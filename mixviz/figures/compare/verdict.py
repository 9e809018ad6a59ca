"""What a comparison shows, in Markdown that holds no users' text."""

import numpy as np

from mixviz.engine.events import Stop
from mixviz.engine.families.soft_kmeans import SoftKMeans
from mixviz.figures.film.wording import signed
from mixviz.scenes.compare.comparison import Comparison, score
from mixviz.scenes.compare.sides import Fit

RECOVERED, BROKEN = 0.9, 0.5
_SAMPLED = 20_000
# Centres this close, beside the spread of the data, look like one.
_MERGED = 0.01


def ari(value: float) -> str:
    """Two decimals, except that only a perfect score reads 1.00."""
    if 0.995 <= value < 1:
        return f"{min(value, 0.999):.3f}"
    return signed(f"{round(value, 2) + 0:.2f}".replace("-0.00", "0.00"))


def epsilon_text(value: float) -> str:
    return f"{value:,g}" if 1e-4 <= value < 1e6 else signed(f"{value:.0e}")


def headline(comparison: Comparison) -> str:
    """How each side does against the true labels, or failing those against the other."""
    names, scores = comparison.pair.names, comparison.scores
    if scores is None:
        level = _grade(comparison.agreement, "nearly the same", "partly the same", "different")
        level = "the same" if comparison.agreement == 1 else level
        between = f"**ARI {ari(comparison.agreement)}** between them"
        return f"{names[0]} and {names[1]} find {level} clusters: {between}."
    verbs = [_grade(value, "recovers", "partly finds", "misses") for value in scores]
    values = [f"**ARI {ari(value)}**" for value in scores]
    if verbs[0] == verbs[1]:
        verb = _grade(scores[0], "recover", "partly find", "miss")
        each = f"{values[0]} for {names[0]}, {values[1]} for {names[1]}"
        return f"Both {verb} the true clusters: {each}."
    high, low = (0, 1) if scores[0] > scores[1] else (1, 0)
    return (
        f"{names[high]} {verbs[high]} the true clusters ({values[high]}); "
        f"{names[low]} {verbs[low]} them ({values[low]})."
    )


def remark(comparison: Comparison) -> str:
    """How far the sides disagree, and whatever explains it."""
    n, count = len(comparison.dataset.rows), comparison.disputed
    dispute = f"They disagree on {count:,} of {n:,} points, which are ringed."
    sentences = [dispute if count else f"They agree on all {n:,} points."]
    for name, fit, whole in zip(
        comparison.pair.names, comparison.fits, comparison.unhurried, strict=True
    ):
        if whole:
            sentences.append(
                _stopped_early(name, fit, whole, score(comparison.dataset, whole.labels))
            )
        elif fit.trace.degenerate:
            sentences.append(f"{name} has a collapsed component.")
        elif fit.trace.stop is Stop.MAX_ITER:
            sentences.append(f"{name} reached its iteration limit.")
        if isinstance(fit.trace.family, SoftKMeans):
            sentences.append(_hardness(fit, fit.trace.family.epsilon))
    if comparison.scores is None:
        sentences.append("These data have no true labels to score them against.")
    return " ".join(sentences)


def _grade(value: float, high: str, middle: str, low: str) -> str:
    shown = round(value, 2)
    return high if shown >= RECOVERED else middle if shown > BROKEN else low


def _stopped_early(name: str, fit: Fit, whole: Fit, reached: float | None) -> str:
    end = "ends elsewhere" if reached is None else f"reaches ARI {ari(reached)}"
    steps = len(fit.trace) - 1
    return (
        f"{name} was stopped after {steps:,} update{'s' * (steps != 1)}; "
        f"left to run (dotted curve), it {end} after {len(whole.trace) - 1:,}."
    )


def _hardness(fit: Fit, epsilon: float) -> str:
    X, final = fit.space.X, fit.trace.final
    X = np.ascontiguousarray(X[:: -(-len(X) // _SAMPLED)])
    opening = f"At ε = {epsilon_text(epsilon)}"
    if fit.k > 1 and np.ptp(final["means"], axis=0).max() < _MERGED * X.std(axis=0).max():
        return f"{opening} all the centres merge, and share every point equally. Lower ε."
    share = fit.trace.family.responsibilities(X, final).max(axis=1).mean()
    return f"{opening} the average point belongs {share:.1%} to its nearest centre."
