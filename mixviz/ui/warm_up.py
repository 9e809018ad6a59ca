"""Loads what a page's first visitor would otherwise wait for, once the kernels are ready."""

from importlib import import_module

from mixviz.analysis import warm_up as kernels

# Streamlit compiles a pattern of every emoji at the first label that is not ASCII.
_SLOW_IMPORTS = ("streamlit.emojis", "mixviz.figures.compare.film", "mixviz.figures.minima.gallery")


def warm_up() -> None:
    kernels.warm_up()
    for module in _SLOW_IMPORTS:
        import_module(module)
