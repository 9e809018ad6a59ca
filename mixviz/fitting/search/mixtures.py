"""The search for a mixture: race many starts, then race split-and-merge moves from the leader."""

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.params import Params, batch_of, join
from mixviz.engine.trace import Trace
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.hartigan import transfers
from mixviz.fitting.search.initialisation import initialisations
from mixviz.fitting.search.split_merge import proposals, relaxations

# Small problems get more starts, since each costs little: this many point-component scores a step.
_SCORES = 100_000
_FEWEST_STARTS, _MOST_STARTS = 12, 96
# Points × parameters past which a step is so slow that half as many starts must do.
_HEAVY = 10_000_000
# With fewer points than this for each entry of the covariances, EM seldom moves a point.
_CRAMPED = 3
# A move must gain this much log-likelihood for the search to try more; less is no evidence.
_WORTHWHILE = 3.0
# A gain this large shows that the starts missed something, so one round may then fail.
_DECISIVE = 10.0


def best_mixtures(halving: SuccessiveHalving, k: int, known: Params | None) -> list[Trace]:
    """The best few runs found, best first. `known` replaces the first starts."""
    X, rank = halving.X, halving.scorer.rank
    if k == 1:
        return halving.run(halving.family.start_at(X, X[None, :1].copy()), 3)
    count = _how_many(halving, k)
    legs = [(8, count // 3), (14, max(2, count // 10)), (30, 3)]
    field = halving.race(batch_of(known) if known else initialisations(halving, k, count), legs)
    # Too few rows for so many large components: no move would make the fit sound.
    if rank(field[0])[0] > k / 2 and count < _FEWEST_STARTS:
        return field
    second_chance = False
    for _ in range(2 * k):
        flaws, loss = rank(field[0])
        starts = halving.stepped(_moves(halving, field, count))
        field = halving.leaders(field + halving.race(starts, legs, field[0]), 3)
        gained = rank(field[0]) <= (flaws, loss - _WORTHWHILE)
        if not (gained or second_chance):
            break
        second_chance = rank(field[0])[1] < loss - _DECISIVE
    return field


def quick_mixture(family: Family, X: Floats, k: int, rng: np.random.Generator) -> Params:
    """One short race of starts and one of moves, where many rough fits are wanted."""
    halving = SuccessiveHalving(family, X, rng, None)
    field = halving.race(initialisations(halving, k, 24), [(10, 4), (40, 1)])
    field += halving.race(proposals(halving, field[0].final, 12), [(10, 2), (30, 1)])
    return halving.leaders(field, 1)[0].final


def survivors(halving: SuccessiveHalving, k: int) -> list[Trace]:
    """The best of fresh starts that all run long, for when the leaders of races turn out unsound.

    A run on its way to collapse gains fast, so in a race it pushes the sound ones out.
    """
    return halving.race(initialisations(halving, k, min(_how_many(halving, k), 30)), [(100, 3)])


def _moves(halving: SuccessiveHalving, field: list[Trace], count: int) -> Params:
    (n, d), k = halving.X.shape, field[0].means.shape[1]
    moves = [proposals(halving, field[0].final, count * 2 // 3)]
    if d > 2 and n < _CRAMPED * k * d * d and count >= _FEWEST_STARTS:
        for trace in field:
            moves += relaxations(halving, trace.final) + transfers(halving, trace.final)
    return join(moves)


def _how_many(halving: SuccessiveHalving, k: int) -> int:
    n, d = halving.X.shape
    if n * halving.family.n_parameters(k, d) > _HEAVY:
        return _FEWEST_STARTS // 2
    return int(np.clip(_SCORES // (n * k), _FEWEST_STARTS, _MOST_STARTS))
