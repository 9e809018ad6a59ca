"""The scene of `/`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import WeightedRunLayers

DATA = DataSpec(source="blobs")
MODEL = ModelSpec(method="kmeans", k=3, start="random", seed=0)


class Options(WeightedRunLayers):
    """The player's layers."""

    cells: bool = True
    trails: bool = True
    arrows: bool = True
    switched: bool = True
    contours: bool = False
    bound: bool = False
    diagnosis: bool = True
