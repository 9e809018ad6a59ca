"""Cross-validated log-likelihood: each fold is scored by a fit that never saw it."""

from dataclasses import replace

import numpy as np

from mixviz.analysis.choosing.sweep import Recipe, Sweep
from mixviz.analysis.soundness import Judge
from mixviz.arrays import Floats
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress, part_of

MOST_ROWS = 10_000


def with_held_out(
    swept: Sweep, recipe: Recipe, X: Floats, folds: int, progress: Progress | None = None
) -> Sweep:
    """Add "held_out", the mean log density of unseen points."""
    rows = np.random.default_rng(recipe.seed).permutation(len(X))[:MOST_ROWS]
    parts = np.array_split(rows, min(folds, len(rows)))
    totals, hurried = np.zeros(len(swept.ks)), recipe.hurried()
    for fold, unseen in enumerate(parts):
        seen = X[np.setdiff1d(rows, unseen)]
        distinct = count_distinct(seen, swept.ks[-1]) if len(seen) else 0
        for index, k in enumerate(swept.ks):
            if k > distinct or np.isnan(swept.value("bic", k)):
                totals[index] = np.nan
                continue
            done = fold * len(totals) + index
            report = part_of(progress, done, done + 1, len(parts) * len(totals))
            rough = k in swept.glanced
            params = (hurried.glance(seen, k) if rough else hurried.fit(seen, k, report)).final
            gain = Judge(recipe.family, seen).verdict(params).rounding_gain / len(seen)
            totals[index] += (recipe.family.log_density(X[unseen], params) - gain).sum()
    sampled = [f"Held-out scores use {len(rows):,} sampled rows."] * (len(rows) < len(X))
    columns = swept.columns | {"held_out": totals / len(rows)}
    return replace(swept, columns=columns, notes=(*swept.notes, *sampled))
