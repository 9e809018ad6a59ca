"""The controls and the fit that several topics share."""

from mixviz.engine.trace import Trace
from mixviz.scenes.options.density import MOST_DRAWS, mixture_of
from mixviz.ui import state, widgets
from mixviz.ui.widgets import controls

_SIZES = (1, 2, 3, 5, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, MOST_DRAWS)


def mixture_controls() -> None:
    controls.model_controls(without={"method", "start", "seed", "remedy", "tol", "max_iter"})


def mixture() -> Trace:
    """The best mixture found for all the chosen columns."""
    return state.run(mixture_of(state.scene().model)).trace


def draw_controls() -> None:
    with controls.main():
        widgets.select_slider("Points drawn", "options.draws", _SIZES)
    with controls.advanced():
        widgets.number("Seed of the draws", "options.draw_seed")
