"""The scene of `/bayesian`."""

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import PageOptions

DATA = DataSpec(source="blobs")
MODEL = ModelSpec(method="gmm", k=8)


class Options(PageOptions):
    pass
