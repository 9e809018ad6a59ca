"""The search for a mixture: select among many starts, then among moves from the best."""

from mixviz.engine.params import Params, join
from mixviz.engine.trace import Trace
from mixviz.fitting.search.halving import SuccessiveHalving
from mixviz.fitting.search.hartigan import escapes
from mixviz.fitting.search.initialisation import initialisations
from mixviz.fitting.search.moves import moves

# Moves go on while a pass gains this much log-likelihood, or ELBO.
_WORTHWHILE = 1.0


def best_mixtures(halving: SuccessiveHalving, k: int, starts: Params | None = None) -> list[Trace]:
    """The best few runs found, best first. `starts` replace the usual ones."""
    X, rank, count = halving.X, halving.scorer.rank, halving.n_starts(k)
    if k == 1:
        return halving.run(halving.family.start_at(X, X[None, :1].copy()), 3)
    found = halving.select(starts or initialisations(halving, k))
    for _ in range(halving.budget.passes):
        n_degenerate, loss = rank(found[0])
        proposed = [
            moves(halving, found[0].final, count * 2 // 3),
            *escapes(halving, found[0].final),
        ]
        found = halving.select(halving.stepped(join(proposed)), found)
        if rank(found[0]) > (n_degenerate, loss - _WORTHWHILE):
            break
    return found
