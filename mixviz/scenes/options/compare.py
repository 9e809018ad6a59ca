"""The scene of `/compare`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import PageOptions

DATA = DataSpec(source="elongated")
MODEL = ModelSpec(method="kmeans", k=3, start="best")


class Options(PageOptions):
    pass
