"""The scene of `/families`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import PageOptions

DATA = DataSpec(source="outliers")
MODEL = ModelSpec(method="gmm", k=3, start="best")


class Options(PageOptions):
    pass
