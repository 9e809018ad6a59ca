"""The scene of `/minima`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import PageOptions

DATA = DataSpec(source="blobs")
MODEL = ModelSpec(method="kmeans", k=3, start="random")


class Options(PageOptions):
    pass
