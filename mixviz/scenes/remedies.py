"""The change to a model that answers a diagnosis."""

from typing import Any, NamedTuple

from mixviz.analysis.diagnosis.finding import Fault, Finding, part
from mixviz.arrays import Floats
from mixviz.engine.events import Stop
from mixviz.engine.trace import Trace
from mixviz.scenes.model_spec import MAX_BRANCHES, MAX_ITERATIONS, Branch, ModelSpec

_DEFAULT = ModelSpec()


class Remedy(NamedTuple):
    label: str
    changes: dict[str, Any]  # By field of the model.


# Its changes take work to find: see `best_known`.
SEARCH = Remedy("Search for the best fit", {})


def remedy_for(finding: Finding, trace: Trace, model: ModelSpec) -> Remedy | None:
    """The most direct remedy that the model does not have already."""
    fault, name = finding.fault, part(trace.family)
    if fault is Fault.REMOTE:
        return None

    def going_on(label: str, component: int, position: Floats) -> Remedy:
        branch = Branch(iteration=len(trace) - 1, component=component, position=position.tolist())
        return Remedy(label, {"branches": (*model.branches, branch)})

    if finding.move and len(model.branches) < MAX_BRANCHES:
        return going_on(f"Move {name} {finding.move.component + 1} and go on", *finding.move)
    if trace.stop is Stop.ABANDONED:
        # A branch that moves nothing continues this very run.
        return going_on("Go on to the end", 0, trace.means[-1, 0])
    if fault is Fault.LIMIT and model.max_iter < MAX_ITERATIONS:
        most = min(max(5 * model.max_iter, _DEFAULT.max_iter), MAX_ITERATIONS)
        return Remedy(f"Allow {most:,} iterations", {"max_iter": most})
    if fault is Fault.PLATEAU and model.tol > _DEFAULT.tol:
        return Remedy("Tighten the tolerance", {"tol": _DEFAULT.tol})
    if fault in (Fault.COLLAPSED, Fault.FLOOR) and model.remedy != "prior":
        return Remedy("Add a prior on the covariances", {"remedy": "prior"})
    if fault is Fault.NOT_ROUND:
        changes = {"method": "gmm", "covariance": "full", "start": "best", "branches": ()}
        return Remedy("Fit a GMM with full covariances", changes)
    if fault is not Fault.OUTDONE and model.start == "best" and model.k > 1:
        return Remedy(f"Lower K to {model.k - 1}", {"k": model.k - 1})
    return SEARCH
