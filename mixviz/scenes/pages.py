"""The table of pages. A page's id names its script in pages/ and its module in options/."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

FURTHER = "Go further"


@dataclass(frozen=True)
class Page:
    address: str
    title: str
    question: str
    menu: str = ""


PAGES = {
    "steps": Page("", "Step by step", "How do K-means and EM move, step by step?"),
    "compare": Page("compare", "Compare", "Where do K-means and GMM differ?"),
    "minima": Page("minima", "Local minima", "Where do different seeds end up?"),
    "choose_k": Page("choose-k", "Choose K", "How many clusters?"),
    "lessons": Page("lessons", "Lessons", "What do I show in class?"),
    "data": Page("data", "Data", "What am I clustering?"),
    "density": Page("density", "Density", "How likely is each place?", FURTHER),
    "hierarchy": Page("hierarchy", "Hierarchy", "Which clusters merge, and when?", FURTHER),
    "bayesian": Page("bayesian", "Bayesian mixtures", "What does a prior change?", FURTHER),
    "families": Page("families", "Other families", "What if clusters are not Gaussian?", FURTHER),
}


def options_module(page: str) -> ModuleType:
    return import_module(f"mixviz.scenes.options.{page}")
