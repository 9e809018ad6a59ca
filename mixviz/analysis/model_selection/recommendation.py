"""Which K to take, and how firmly."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mixviz.analysis.metrics.matching import match_labels
from mixviz.analysis.model_selection.scores import TITLES
from mixviz.analysis.model_selection.sweep import Sweep
from mixviz.arrays import Floats, Ints
from mixviz.fitting.outliers import place

# Kass and Raftery's (1995) words for a lead in BIC, and Kaufman and Rousseeuw's for a silhouette.
_EVIDENCE = ((10, "very strong"), (6, "strong"), (2, "moderate"), (-np.inf, "weak"))
_STRUCTURE = ((0.7, "strong"), (0.5, "reasonable"), (0.25, "weak"), (-np.inf, "no real"))
# At an elbow, J falls at least this many times faster before than after, on logarithmic axes.
_SHARP = 2.0
# An adjustment below this does not show in the digits given. Held-out scores are for one row.
_VISIBLE = {"bic": 0.05, "aic": 0.05, "icl": 0.05, "held_out": 0.005}
_SPELT = {"diag": "diagonal"}


class Recommendation(NamedTuple):
    k: int
    model: str  # The key of the winning sweep.
    headline: str
    reasons: str

    @property
    def sentence(self) -> str:
        return f"{self.headline} {self.reasons}"


def recommend(sweeps: Mapping[str, Sweep]) -> Recommendation:
    """From one sweep of K-means, or from sweeps of mixtures keyed by covariance type, or ""."""
    model, swept = next(iter(sweeps.items()))
    if swept.family.hard:
        k, reasons = _for_kmeans(swept)
        headline = f"Take K = {k}."
    else:
        model, k = best_of(sweeps, criterion(sweeps, "bic")) or (model, swept.ks[0])
        reasons = _for_mixtures(sweeps, model, k)
        headline = (
            f"Take K = {k}" + f" with {_SPELT.get(model, model)} covariance" * bool(model) + "."
        )
    reasons = _on_outliers(sweeps[model], k) + reasons
    if len(swept.ks) > 1 and (k == swept.ks[-1] or k == swept.ks[0] > 1):
        reasons.append("It lies at the edge of the range tried, so look beyond it.")
    return Recommendation(k, model, headline, " ".join(reasons))


def matched_order(swept: Sweep, k: int, X: Floats) -> Ints:
    """The clusters at `k`, in the order of their partners in the sweep's recommended fit."""
    best = recommend({"": swept}).k
    if k == best:
        return np.arange(k)
    labels, partners = (swept.family.labels(X, swept.traces[one].final) for one in (k, best))
    return np.argsort(match_labels(labels, partners, k, best))


def criterion(sweeps: Mapping[str, Sweep], score: str) -> str:
    """The column to rank by: the adjusted form of `score` if that differs, or else `score`."""
    adjusted = f"adjusted_{score}"
    differs = any(
        (np.abs(swept.ranked(adjusted) - swept.ranked(score)) >= _VISIBLE[score]).any()
        for swept in sweeps.values()
        if adjusted in swept.columns
    )
    return adjusted if differs else score


def best_of(sweeps: Mapping[str, Sweep], score: str) -> tuple[str, int] | None:
    """The sweep and K that a score prefers over all."""
    model = min(sweeps, key=lambda model: sweeps[model].losses(score).min())
    k = sweeps[model].best(score)
    return None if k is None else (model, k)


def elbow(swept: Sweep) -> int | None:
    """The K at which J stops falling steeply, if there is one."""
    # Of the K that differ only in what they spend on outliers, the last.
    clusters, places = np.unique(swept.clusters[::-1], return_index=True)
    ks, inertia = (swept.columns[name][::-1][places] for name in ("k", "inertia"))
    if len(ks) < 3 or inertia[0] <= 0:
        return None
    falls = -np.diff(np.log(inertia + 1e-12 * inertia[0])) / np.diff(np.log(clusters))
    # The small term keeps one flat step, far out, from passing for an elbow.
    bends = falls[:-1] / (falls[1:] + 0.05 * falls.max())
    return int(ks[1 + bends.argmax()]) if bends.max() > _SHARP else None


def _for_mixtures(sweeps: Mapping[str, Sweep], model: str, k: int) -> list[str]:
    swept, bic = sweeps[model], criterion(sweeps, "bic")
    if not swept.value("sound", k):
        return ["Trust it little: every fit has a collapsed or spurious component."]
    losses = np.min([other.losses(bic) for other in sweeps.values()], axis=0)
    losses[swept.ks.index(k)] = np.inf
    if np.isinf(losses).all():
        return ["No other K gave a non-degenerate fit to compare it with."]
    lead = losses.min() - swept.value(bic, k)
    others = [criterion(sweeps, score) for score in ("icl", "aic", "held_out")]
    choices = {
        _in_a_sentence(score): best[1]
        for score in others
        if score in swept.columns and (best := best_of(sweeps, score))
    }
    return [
        f"Its {_in_a_sentence(bic)} is {lead:,.1f} lower than the next best, "
        f"at K = {swept.ks[losses.argmin()]}: {_word(_EVIDENCE, lead)} evidence.",
        _agreement(k, choices),
    ]


def _in_a_sentence(score: str) -> str:
    return TITLES[score].replace("Held", "held").replace("Adjusted", "adjusted")


def _for_kmeans(swept: Sweep) -> tuple[int, list[str]]:
    bend, widest = elbow(swept), swept.best("silhouette")
    single = [k for k, clusters in zip(swept.ks, swept.clusters, strict=True) if clusters == 1]
    if widest is None:
        return max(single, default=swept.ks[0]), [
            "No K in this range can be scored against another."
        ]
    choices = {"the elbow": bend, "the silhouette": widest}
    choices |= {TITLES[s]: swept.best(s) for s in ("calinski_harabasz", "davies_bouldin", "dunn")}
    if bend is None and (k := swept.best("bic")) in single:
        return k, [
            "J has no elbow, and no split lowers BIC. "
            f"The silhouette, which cannot score one cluster, is highest at K = {widest}."
        ]
    # The silhouette likes to merge close neighbours, so the other two together overrule it.
    k = bend if bend and bend == swept.best("calinski_harabasz") else widest
    width = swept.value("silhouette", k)
    structure = _word(_STRUCTURE, width)
    opening = "Trust it little: its" if structure == _STRUCTURE[-1][1] else "Its"
    reason = f"{opening} mean silhouette of {width:.2f} shows {structure} structure"
    losses = swept.losses("silhouette")
    losses[swept.ks.index(k)] = np.inf
    if np.isfinite(losses).any():
        reason += f", against {-losses.min():.2f} at K = {swept.ks[losses.argmin()]}"
    return k, [f"{reason}.", _agreement(k, {name: c for name, c in choices.items() if c})]


def _on_outliers(swept: Sweep, k: int) -> list[str]:
    outliers, index = swept.outliers, swept.ks.index(k)
    taken, count = outliers.clusters[index], outliers.counts[index]
    if not count:
        return []
    holders = "One cluster holds" if taken == 1 else f"{taken} clusters hold"
    rows = "1 outlier, at" if count == 1 else f"{count:,} outliers, such as"
    example = place(outliers.examples[index], outliers.ordinary)
    return [f"{holders} only {rows} {example}, so the rest form {k - taken}."]


def _agreement(k: int, choices: Mapping[str, int]) -> str:
    """Such as "ICL agrees; AIC prefers K = 5."."""
    clauses = []
    for choice in sorted(set(choices.values()), key=lambda choice: (choice != k, choice)):
        *most, last = [name for name in choices if choices[name] == choice]
        names, ending = (f"{', '.join(most)} and {last}", "") if most else (last, "s")
        clauses.append(
            f"{names} agree{ending}" if choice == k else f"{names} prefer{ending} K = {choice}"
        )
    sentence = "; ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _word(scale: tuple[tuple[float, str], ...], value: float) -> str:
    return next(word for least, word in scale if value > least)
