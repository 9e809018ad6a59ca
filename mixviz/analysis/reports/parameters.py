"""A fit as JSON."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from mixviz.data.space import Space
from mixviz.engine.trace import Trace


def parameters_json(space: Space, trace: Trace, settings: dict[str, Any]) -> str:
    """The final parameters in original units, and as fitted where the columns were changed."""
    params = trace.final
    document = {
        **settings,
        "columns": space.columns,
        "rows": len(space.X),
        "objective": {"name": trace.family.objective_name, "value": _finite(trace.fit[-1])},
        "iterations": len(trace) - 1,
        "stopped": trace.stop.value,
    }
    if space.steps:
        steps = [{"step": type(step).__name__.lower(), **asdict(step)} for step in space.steps]
        document |= {"weights": params["weights"], "means": space.to_original(params["means"])}
        document["as_fitted"] = {"steps": steps, "columns": space.names, **params}
    else:
        document |= params
    return json.dumps(document, indent=2, ensure_ascii=False, default=np.ndarray.tolist) + "\n"


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
