import datetime
import io
import zipfile

import numpy as np
import psutil
import pytest

from mixviz.data.tables import read_table, workbook
from mixviz.errors import InputError
from tests.data.tables.workbooks import TABLE, rezipped, xls, xlsx


def test_titles_units_offsets_and_totals():
    rows = [["Survey"], [], TABLE[0], ["mm", "kg"], *TABLE[1:], [], ["Total", 18]]
    table = read_table(xlsx({"Data": rows}, at=(2, 3)))
    assert table.frame.to_dict("list") == {"x": [1.234, 2.345, 3.456], "y": [5, 6, 7]}
    assert (table.format, table.settings.header_row) == ("excel", 5)


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen():
    data = xlsx({"Empty": [], "Cover": [["Year", 2024]], "One": TABLE, "Two": [["z"], [9]]})
    table = read_table(data)
    assert (table.settings.sheet, table.sheets) == ("One", ("Empty", "Cover", "One", "Two"))
    assert read_table(data, sheet="Two").frame.to_dict("list") == {"z": [9]}
    with pytest.raises(InputError, match="is empty"):
        read_table(data, sheet="Empty")
    with pytest.raises(InputError, match=r"no sheet 'Three'.*“Two”"):
        read_table(data, sheet="Three")


def test_stored_numbers_are_exact_whatever_the_text_beside_them():
    cells = [1.234, "2,5", 1 / 3, "oops", 1e-300, "1.000"]
    table = read_table(xlsx({"Data": [["x", "y"], *([cell, 1] for cell in cells)]}))
    np.testing.assert_array_equal(table.frame["x"], [1.234, 2.5, 1 / 3, np.nan, 1e-300, 1000])
    assert "“oops” in row 5" in table.notes[-1]


def test_errors_dates_and_ids():
    def divide_by_zero(book, sheet):
        sheet.write_formula(2, 3, "=1/0", None, "#DIV/0!")

    day = datetime.date(2024, 1, 5)
    rows = [["id", "day", "ok", "x"], ["007", day, True, 123456789012], ["010", day, False]]
    table = read_table(xlsx({"Data": rows}, finish=divide_by_zero))
    assert table.cells.to_pydict() == {
        "id": ["007", "010"],
        "day": ["2024-01-05"] * 2,
        "ok": ["True", "False"],
        "x": ["123456789012", "#DIV/0!"],
    }
    np.testing.assert_array_equal(table.frame["x"], [123456789012, np.nan])


def test_an_xls_workbook_is_read():
    cells = {(i, j): cell for i, row in enumerate(TABLE) for j, cell in enumerate(row)}
    assert read_table(xls(cells)).frame.to_dict("list") == {
        "x": [1.234, 2.345, 3.456],
        "y": [5, 6, 7],
    }


def with_cell_at(address):
    return xlsx({"Data": TABLE}, finish=lambda _, sheet: sheet.write(address, 1))


LONG = "x" * 8_000
BOMBS = {
    "far cell": lambda: with_cell_at("S1000000"),
    "farthest cell": lambda: with_cell_at("XFD1048576"),
    "address spelt oddly": lambda: rezipped(
        with_cell_at("S1000000"), lambda part: part.replace(b'r="S1', b'r = "s1')
    ),
    "repeated text": lambda: xlsx({"Data": [[LONG * 4] * 150] * 150}),
    "far cell in xls": lambda: xls({(0, 0): 1, (65_535, 255): 2}),
    "repeated text in xls": lambda: xls({divmod(i, 250): LONG for i in range(150_000)}),
}


@pytest.mark.parametrize("make", BOMBS.values(), ids=BOMBS)
def test_a_small_workbook_cannot_take_much_memory(make, monkeypatch):
    monkeypatch.setattr(workbook, "workbook_memory", lambda size: 100 * 2**20)
    others = psutil.Process().children()
    with pytest.raises(InputError, match=r"100 MB of memory.*cells far from.*long text"):
        read_table(make())
    assert set(psutil.Process().children()) <= set(others)


def test_the_limits_refuse_a_far_cell_but_not_far_formatting_or_a_long_text():
    def formatting(book, sheet):
        sheet.write_blank(999_999, 999, None, book.add_format({"bold": True}))

    with pytest.raises(InputError, match=r"25\d MB of memory"):
        read_table(with_cell_at("S1000000"))
    with pytest.raises(InputError, match="reaches row 5 and column 16,384"):
        read_table(with_cell_at("XFD5"))
    assert read_table(xlsx({"Data": TABLE}, finish=formatting)).frame.shape == (3, 2)
    assert len(read_table(xlsx({"Data": [["a", "b"], *[[LONG, 1]] * 2_000]})).frame) == 2_000


def test_processor_time_is_bounded(monkeypatch):
    monkeypatch.setattr(workbook, "workbook_seconds", lambda size: 0)
    with pytest.raises(InputError, match="0 seconds"):
        read_table(with_cell_at("B1000000"))


def test_empty_rows_before_a_far_cell_are_counted_and_left_out():
    table = read_table(xlsx({"Data": TABLE}, finish=lambda _, sheet: sheet.write(9_999, 7, 1)))
    assert table.frame.shape == (4, 3)
    assert "Skipped 9,995 empty rows, starting at row 5." in table.notes


def test_other_archives_are_named():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.csv", "x\n1")
    with pytest.raises(InputError, match="zip archive"):
        read_table(file)


def test_damage_gives_a_message_or_the_right_table():
    data = xlsx({"Data": TABLE})
    for broken in (data[: len(data) // 2], workbook.XLS + bytes(600)):
        with pytest.raises(InputError, match="damaged"):
            read_table(broken)
    for at in range(4, len(data), 211):
        try:
            table = read_table(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        except InputError:
            continue
        assert table.frame["y"].tolist() == [5, 6, 7]
