"""What a lesson's page computes, without the page: for its card's picture and for its claims."""

from dataclasses import dataclass
from functools import cached_property

from mixviz.data.dataset import Dataset
from mixviz.data.examples import EXAMPLES
from mixviz.data.view import View
from mixviz.engine.loop import FitOptions
from mixviz.engine.params import Params
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import canonical_order
from mixviz.scenes.edits import load_dataset
from mixviz.scenes.options.families import DIGITS_TOL
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import LAST_FRAME, Scene
from mixviz.topics.bayesian.chains import Chain
from mixviz.topics.bayesian.runs import gibbs_run, variational_run
from mixviz.topics.families.inputs import FamilyInput, family_input
from mixviz.topics.hierarchy.distances import measured
from mixviz.topics.hierarchy.tree import Tree, grow


@dataclass(frozen=True)
class Results:
    scene: Scene

    @cached_property
    def dataset(self) -> Dataset:
        if self.scene.page == "families":
            return self.subject.dataset
        return load_dataset(self.scene.data)

    @cached_property
    def view(self) -> View:
        data, model = self.scene.data, self.scene.model
        return View(self.dataset.space(model.distance_based), data.axes, data.transformed)

    @cached_property
    def run(self) -> Trace:
        """The run in the player; on `/compare` the left one, and on `/families` the digits'."""
        model, options, space = self.scene.model, self.scene.options, self.view.space
        if self.scene.page == "families":
            family, X = self.subject.family, self.subject.X
            trace = Specification(
                family, options.k, options.start, model.seed, FitOptions(DIGITS_TOL)
            ).fit(X)
            return trace.renumbered(canonical_order(trace.means[-1]))
        if self.scene.page != "bayesian":
            return run_model(space, model).trace
        if options.topic == "gibbs":
            return self.chain.relabelled if options.relabel else self.chain.trace
        k = options.components(model)
        return variational_run(space, model, k, options.weight_prior, options.concentration)

    @property
    def shown(self) -> Params:
        """The parameters in the scene's frame."""
        frame = self.scene.frame
        return self.run.final if frame == LAST_FRAME else self.run.at(frame // 2)

    @cached_property
    def chain(self) -> Chain:
        options = self.scene.options
        return gibbs_run(self.view.space, self.scene.model, options.sweeps, options.swaps)

    @cached_property
    def tree(self) -> Tree:
        options = self.scene.options
        return grow(measured(self.dataset, options.distance), options.linkage)

    @cached_property
    def subject(self) -> FamilyInput:
        options = self.scene.options
        example = EXAMPLES[options.example]
        source, prior = example.load(), options.concentration - 1
        return family_input(source, example.family, source.columns, pseudo_count=prior)
