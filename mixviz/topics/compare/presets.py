"""The comparisons that are one click away. Each keeps the data, K and seed."""

from dataclasses import dataclass
from typing import Any

from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.scene import Scene
from mixviz.topics.compare.sides import Pair

OPENING_SOFTNESS = 0.4


@dataclass(frozen=True)
class Preset:
    title: str
    left: ModelSpec
    right: ModelSpec
    shared_start: bool = False
    soft: bool = False  # Whether the right side is EM with Σ = εI.

    def changes(self, scene: Scene) -> dict[str, Any]:
        """The edit that turns `scene` into this comparison."""
        kept = {"k": scene.model.k, "seed": scene.model.seed}
        detail = "tables" if scene.options.detail == "epsilon" else scene.options.detail
        return {
            "model": self.left.model_copy(update=kept),
            "options.right": self.right.model_copy(update=kept),
            "options.shared_start": self.shared_start,
            "options.left_softness": None,
            "options.right_softness": OPENING_SOFTNESS if self.soft else None,
            "options.detail": "epsilon" if self.soft else detail,
        }

    def shown_by(self, scene: Scene) -> bool:
        pair = Pair.of(scene)
        kinds = [_kind(self.left), "soft" if self.soft else _kind(self.right)]
        if [side.kind for side in pair.sides] != kinds or pair.shared_start != self.shared_start:
            return False
        return self.shared_start or all(
            (side.model.start, side.model.tol) == (model.start, model.tol)
            for side, model in zip(pair.sides, (self.left, self.right), strict=True)
        )


def _kind(model: ModelSpec) -> str:
    return model.covariance if model.method == "gmm" else model.method


_KMEANS, _GMM = ModelSpec(start="best"), ModelSpec(method="gmm", start="best")

PRESETS = {
    "best": Preset("Best fits", _KMEANS, _GMM),
    # scikit-learn's defaults for a mixture.
    "early": Preset("Stopped early", _KMEANS, ModelSpec(method="gmm", start="kmeans", tol=1e-3)),
    "shared": Preset("Shared start", ModelSpec(), _GMM, shared_start=True),
    "tied": Preset("Tied or full", ModelSpec(method="gmm", covariance="tied", start="best"), _GMM),
    "epsilon": Preset("ε dial", ModelSpec(), _KMEANS, shared_start=True, soft=True),
}
