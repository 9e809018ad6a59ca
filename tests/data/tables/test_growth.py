"""Inputs that would take far too long if some pattern or loop grew with their square."""

import pytest

from mixviz.data.tables import read_table
from mixviz.errors import InputError

GAP = " " * 120_000
ACCENTS = "a" + "\u0301\u0316" * 60_000
SHAPES = {
    "wide gaps": ("a b\n" + f"1{GAP}2\n" * 3, (3, 2)),
    "gap inside a cell": ("a,b\n" + f"1{GAP}x,2\n" * 3, (3, 2)),
    "gaps around a currency": ("a,b\n" + f"(${GAP[::2]}1{GAP[::2]}$x,2\n" * 3, (3, 2)),
    "blank first lines": (f"{GAP}\n" * 8 + "a,b\n1,2\n", (1, 2)),
    "tabs after sep=": ("sep=," + "\t" * 130_000 + "x\n\na,b\n1,2\n", (1, 2)),
    "accents in cells and names": (f"{ACCENTS},b\n" + f"{ACCENTS},1\n" * 20, (20, 2)),
    "a long line among aligned ones": (
        "a b c\n" + "1 2 3\n" * 190 + "4 5\n" + "7 8 9" + GAP * 8,
        (192, 3),
    ),
}


@pytest.mark.parametrize(("text", "shape"), SHAPES.values(), ids=SHAPES)
def test_long_runs_are_read(text, shape):
    assert read_table(text.encode()).frame.shape == shape


@pytest.mark.parametrize("separator", ", ")
def test_a_small_file_is_not_filled_up_to_millions_of_cells(separator):
    wide = separator.join("1" * 1_900) + "\n"
    with pytest.raises(InputError, match="Most lines are far shorter"):
        read_table((wide * 3 + "\n" * 15_000 + wide * 3 + "1\n").encode(), separator=separator)
