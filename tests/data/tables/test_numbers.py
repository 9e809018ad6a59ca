import numpy as np
import pytest

from mixviz.data.tables import read_table
from mixviz.errors import InputError

NAN = np.nan


def column(cells, **keywords):
    lines = "".join(f"row;{cell}\n" for cell in cells)
    return read_table(f"name;x\n{lines}".encode(), **keywords)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1e3", "-2.5E-2", "+.5", " 7 "], [1000, -0.025, 0.5, 7]),
        (["1,234.5", "12,345,678", "12,34,567", "9"], [1234.5, 12345678, 1234567, 9]),
        (["1.234,5", "1.000", "0,5"], [1234.5, 1000, 0.5]),
        (["1\xa0234,5", "2\u202f345", "3 456"], [1234.5, 2345, 3456]),
        (["1'234.5", "2’345"], [1234.5, 2345]),
        (["−1.5", "(2.5)", "3.5-", "−1e−2", "1e−2"], [-1.5, -2.5, -3.5, -0.01, 0.01]),
        (["１２．５", "3.5"], [12.5, 3.5]),
        (["$1,000.50", "-$2", "$-3", "($4)", "5"], [1000.5, -2, -3, -4, 5]),
        (["1,5 €", "2 €", "£3"], [1.5, 2, NAN]),
        (["12%", "5.5 %", "0.5"], [12, 5.5, NAN]),
        (["2 kg", "3kg", "300 g"], [2, 3, NAN]),
        (["2 m²", "3.5 m²"], [2, 3.5]),
        (["1", "n/a", "#DIV/0!", "-", "", "NULL", "?"], [1, *[NAN] * 6]),
        (["1", "2", "inf", "1e999"], [1, 2, NAN, NAN]),
        (
            ["1.5", "2.5", "3.5", "4.5", "<0.1", "10²", "1 2", "0x10"],
            [1.5, 2.5, 3.5, 4.5, *[NAN] * 4],
        ),
        (["1.5", "2.5", "3,5"], [1.5, 2.5, NAN]),
        (["1,234E+02", "2,500E-01"], [123.4, 0.25]),
        (["3.333", "1.8"], [3.333, 1.8]),
        (["1,234", "0,125"], [1.234, 0.125]),
    ],
)
def test_spellings(cells, values):
    np.testing.assert_array_equal(column(cells).frame["x"], values)


@pytest.mark.parametrize(
    "cells",
    [["2024-01-05", "2024-01-06"], ["01.02.2024", "02.02.2024"], ["12:30"], ["a", "b", "3"]],
)
def test_dates_and_words_stay_text(cells):
    assert column(cells).frame["x"].tolist() == cells


@pytest.mark.parametrize(("cell", "other"), [("1,234", "."), ("1.234", ",")])
def test_an_ambiguous_mark_is_asked_about(cell, other):
    with pytest.raises(InputError, match=f"“{cell}” in line 3.*Set the decimal mark"):
        column(["5", cell])
    assert column(["5", cell], decimal=cell[1]).frame["x"].tolist() == [5, 1.234]
    assert column(["5", cell], decimal=other).frame["x"].tolist() == [5, 1234]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x,y\n1.234,5\n2.345,6", 1.234),
        ("x y\n1.234 5\n2.345 6", 1.234),
        ("x;y\n1.234;5,5\n2.345;6", 1234),
        ("x;y\n1,234;5,5\n2,345;6", 1.234),
        ('x,y\n"1,234",5\n950,6', 1234),
        ("x;y\n" + "1,234;5\n" * 777 + "1,5;5\n" + "1,234;5\n" * 300, 1.234),
    ],
    ids=range(6),
)
def test_evidence_elsewhere_settles_a_mark(text, value):
    assert read_table(text.encode()).frame["x"][0] == value


def test_a_mostly_missing_column_is_still_typed_by_its_cells():
    assert column([""] * 501 + ["2.5"] + [""] * 400).frame["x"].sum() == 2.5
    assert column([""] * 501 + ["word"] + [""] * 400).frame["x"].dropna().tolist() == ["word"]


def test_cells_stay_as_written():
    table = read_table(b"id;long;share;x\n007;12345678901234567890;5%;1,5\n010;1;6%;oops\n1;1;7%;2")
    assert table.cells.to_pydict() == {
        "id": ["007", "010", "1"],
        "long": ["12345678901234567890", "1", "1"],
        "share": ["5%", "6%", "7%"],
        "x": ["1,5", "oops", "2"],
    }
    assert table.verbatim == {"id", "long", "share"}


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_surprises_deep_in_a_wide_table_stay_in_their_own_columns(marks):
    values = np.random.default_rng(0).normal(0, 50, (400, 300)).round(2)
    values[:, 7] = np.arange(400)
    cells = np.char.replace(np.char.mod("%g", values), ".", marks[1]).astype(object)
    for place, cell in {(90, 3): "", (91, 4): "NA", (92, 5): "inf", (399, 299): "oops"}.items():
        cells[place], values[place] = cell, NAN
    lines = [[f"v{j}" for j in range(300)], *cells]
    table = read_table("\n".join(map(marks[0].join, lines)).encode())
    np.testing.assert_array_equal(table.frame, values)
    assert list(table.frame.select_dtypes(int)) == ["v7"]
    assert [note.split("; ")[1] for note in table.notes if note.startswith("Left")] == [
        "the first is “inf” in line 94.",
        "the first is “oops” in line 401.",
    ]
