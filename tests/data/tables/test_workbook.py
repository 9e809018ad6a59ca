import datetime
import io
import zipfile

import numpy as np
import pytest
import xlsxwriter

from mixviz.data.tables import archive, read_table, workbook
from mixviz.errors import InputError

TABLE = [["x", "y"], [1.234, 5], [2.345, 6], [3.456, 7]]


def xlsx(sheets, at=(0, 0), finish=lambda book, sheet: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(at[0] + i, at[1], row)
        finish(book, sheet)
    return file.getvalue()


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


def test_a_stray_far_cell_is_refused_but_far_formatting_is_not():
    def stray(book, sheet):
        sheet.write(999_999, 999, 1)

    def formatting(book, sheet):
        sheet.write_blank(999_999, 999, None, book.add_format({"bold": True}))

    with pytest.raises(InputError, match="reaches row 1,000,000 and column 1,000"):
        read_table(xlsx({"Data": TABLE}, finish=stray))
    assert read_table(xlsx({"Data": TABLE}, finish=formatting)).frame.shape == (3, 2)


def test_unpacked_size_is_bounded(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="Unpacked, the workbook is over the limit"):
        read_table(xlsx({"Data": TABLE}))


def test_a_shared_text_counts_once_for_each_cell_that_holds_it():
    long = "x" * 30_000
    assert len(read_table(xlsx({"Data": [[long, "a"], *[["short", 1]] * 500]})).frame) == 500
    with pytest.raises(InputError, match="Unpacked, the workbook is over the limit"):
        read_table(xlsx({"Data": [[long] * 200] * 200}))


def test_empty_rows_before_a_stray_cell_are_counted_and_left_out():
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
    for at in range(4, len(data), 53):
        try:
            table = read_table(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        except InputError:
            continue
        assert table.frame["y"].tolist() == [5, 6, 7]
