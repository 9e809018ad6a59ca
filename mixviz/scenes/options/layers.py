"""The switches of the player's layers that several pages have. A field is named as its layer."""

from mixviz.scenes.options import PageOptions


class RunLayers(PageOptions):
    ellipses: bool = True
    uncertainty: bool = False
    truth: bool = False


class WeightedRunLayers(RunLayers):
    weights: bool = True
