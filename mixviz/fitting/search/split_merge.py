"""Split-and-merge moves: free a component where two overlap, and spend it where one fits badly."""

from dataclasses import replace

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.params import Params, batch_of, join, overwrite, reorder, take
from mixviz.fitting.search.halving import SuccessiveHalving


def proposals(halving: SuccessiveHalving, params: Params, count: int) -> Params:
    """Up to `count` starts that each merge one pair and split one component, likeliest first."""
    family, X = halving.family, halving.X
    k = len(params["weights"])
    resp = family.responsibilities(X, params)
    labels = resp.argmax(axis=1)
    density = family.log_density(X, params)

    # Every component is split at once, in each of several ways, to see which splits pay where.
    doubled = [trace.final for trace in halving.run(_splits(halving, params, labels, density), 6)]
    gains = np.array(
        [np.bincount(labels, family.log_density(X, split) - density, k) for split in doubled]
    )
    for way, split in enumerate(doubled):
        collapsed = family.collapsed(split)
        if collapsed.any():
            collapsed &= ~halving.scorer.assess(split).outliers
        gains[way, collapsed.reshape(2, k).any(axis=0)] = -np.inf
    splits, merges = np.argsort(-gains, axis=None)[: 2 * count], _merges(resp)[:count]
    ranks = np.outer(np.arange(len(splits)) + 1, np.arange(len(merges)) + 1)
    chosen, merge = np.divmod(np.argsort(ranks, axis=None, kind="stable")[:count], len(merges))
    ways, parents = np.divmod(splits[chosen], k)
    halves = take(join([batch_of(split) for split in doubled]), ways)
    return _moved(params, halves, parents, *np.array(merges)[merge].T)


def growths(halving: SuccessiveHalving, params: Params, count: int) -> Params:
    """`count` starts with one more component, each of which splits a large one untried."""
    family, X, rng = halving.family, halving.X, halving.rng
    k, chances = len(params["weights"]), np.square(params["weights"])
    splits = _splits(halving, params, family.labels(X, params), family.log_density(X, params))
    starts = []
    for index, parent in enumerate(rng.choice(k, count, p=chances / chances.sum())):
        doubled = take(splits, index % len(splits["weights"]))
        start = take(params, [*range(k), parent])
        overwrite(start, [parent, k], take(doubled, [parent, parent + k]))
        starts.append(batch_of(start))
    return join(starts)


def relaxations(halving: SuccessiveHalving, params: Params) -> list[Params]:
    """The same full mixture with blunter covariances, from which EM may settle better.

    With few points for each parameter, a covariance is shaped by its own members so closely that
    no point ever leaves it.
    """
    family = halving.family
    if not isinstance(family, Gaussian) or family.covariance != "full":
        return []
    own = batch_of(params)
    blunted = []
    for kind in ("tied", "diag"):
        simpler = replace(halving, family=replace(family, covariance=kind))
        plain = simpler.stepped(own)
        blunted += [take(simpler.run(plain, 12)[0].params, [-1])]
        for share in (0.1, 0.4):
            mixed = (1 - share) * own["covariances"] + share * plain["covariances"]
            blunted.append(own | {"covariances": mixed})
    return blunted


def _merges(resp: Floats) -> list[tuple[int, int]]:
    """Pairs (drop, keep): by turns those that overlap most, and the smallest with its neighbour."""
    shared = resp.T @ resp
    lengths = np.sqrt(shared.diagonal()) + 1e-150
    overlap = shared / lengths / lengths[:, None]
    np.fill_diagonal(overlap, -1)
    sizes = shared.sum(axis=1)
    smallest_first = np.argsort(sizes)
    drops, keeps = smallest_first[np.array(np.triu_indices(len(sizes), 1))]
    closest = np.argsort(-overlap[drops, keeps])[: len(sizes)]
    by_overlap = list(zip(drops[closest].tolist(), keeps[closest].tolist(), strict=True))
    by_size = [(drop, int(overlap[drop].argmax())) for drop in smallest_first.tolist()]
    return list(
        dict.fromkeys(pair for both in zip(by_overlap, by_size, strict=False) for pair in both)
    )


def _moved(params: Params, doubled: Params, parent: Ints, drop: Ints, keep: Ints) -> Params:
    """A batch that each merge `drop` into `keep`, and put `parent`'s halves there and in `drop`."""
    runs, k = np.arange(len(parent)), len(params["weights"])
    pairs = np.array([keep, drop])
    totals = params["weights"][pairs].sum(axis=0)
    shares = params["weights"][pairs] / totals
    merged = {n: np.einsum("pr,pr...->r...", shares, values[pairs]) for n, values in params.items()}
    merged["weights"] = totals
    if "covariances" in params:
        gaps = params["means"][keep] - params["means"][drop]
        merged["covariances"] += np.einsum("r,ra,rb->rab", shares.prod(axis=0), gaps, gaps)
    moved = take(batch_of(params), np.zeros_like(runs))
    overwrite(moved, (runs, keep), merged)
    # If one of the pair is split, its halves take both places, and the neighbours close in.
    overwrite(moved, (runs, parent), take(doubled, (runs, parent)))
    overwrite(
        moved, (runs, np.where(parent == drop, keep, drop)), take(doubled, (runs, parent + k))
    )
    moved["weights"] /= moved["weights"].sum(axis=1, keepdims=True)
    return moved


def _splits(halving: SuccessiveHalving, params: Params, labels: Ints, density: Floats) -> Params:
    """A batch of mixtures of 2k components, in which j and j + k are the halves of j."""
    family, X, rng = halving.family, halving.X, halving.rng
    k = len(params["weights"])
    anywhere, worst = (X[_first_member(labels, keys, k)] for keys in (rng.random(len(X)), density))
    if "covariances" not in params:
        elsewhere = X[_first_member(labels, rng.random(len(X)), k)]
        halves = [(anywhere, elsewhere), (anywhere, worst), (elsewhere, worst)]
        splits = family.start_at(X, np.array([np.concatenate(pair) for pair in halves]))
        splits["weights"][:] = np.tile(params["weights"], 2) / 2
        return splits

    steps = _axes(params["covariances"], params["weights"], rng)
    twins = take(reorder(batch_of(params), np.tile(np.arange(k), 2)), [0] * (len(steps) + 3))
    twins["weights"] /= 2
    weights, means, covariances = (twins[name] for name in ("weights", "means", "covariances"))
    # Side by side, along each axis, keeping the pair's mean and covariance.
    both = 0.8 * np.concatenate([steps, -steps], axis=1)
    means[:-3] += both
    covariances[:-3] -= both[..., None] * both[..., None, :]
    # One inside the other; a narrow one at any point; a narrow one at the worst-fitted point.
    covariances[-3, :k] *= 1.7
    covariances[-3:, k:] *= np.array([0.3, 0.1, 0.2]).reshape(3, 1, 1, 1)
    means[-2, k:], means[-1, k:] = anywhere, worst
    weights[-2:] *= np.repeat([1.7, 0.3], k)
    return twins


def _axes(covariances: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """One standard deviation along each component's longest, shortest and a random direction."""
    k, d, _ = covariances.shape
    units = np.sqrt(weights @ covariances.diagonal(axis1=1, axis2=2)) + 1e-150
    values, vectors = np.linalg.eigh(covariances / np.outer(units, units))
    roots = vectors * np.sqrt(np.maximum(values, 0))[:, None]
    if d == 1:
        return roots[None, :, :, 0] * units
    direction = rng.standard_normal((k, d, 1))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    return (
        np.array([roots[..., -1], roots[..., 0], (roots @ vectors.mT @ direction)[..., 0]]) * units
    )


def _first_member(labels: Ints, keys: Floats, k: int) -> Ints:
    """The row with the lowest key in each cluster, or row 0 for a cluster with none."""
    lowest = np.full(k, np.inf)
    np.minimum.at(lowest, labels, keys)
    found = np.flatnonzero(keys == lowest[labels])
    rows = np.zeros(k, np.intp)
    rows[labels[found]] = found
    return rows
