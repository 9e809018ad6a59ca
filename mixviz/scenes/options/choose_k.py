"""The scene of `/choose-k`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import PageOptions

DATA = DataSpec(source="faithful")
MODEL = ModelSpec(method="gmm", k=2, start="best")


class Options(PageOptions):
    pass
