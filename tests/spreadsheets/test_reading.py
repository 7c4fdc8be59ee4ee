import re
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laughline.data.errors import InputError
from laughline.spreadsheets import reading as table_files
from laughline.spreadsheets.reading import MissingColumnsError, name_rows, read_table


def table_of(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return read_table(path, ["subject", "age"])


@pytest.mark.parametrize(
    "text",
    [
        "subject,age\n007,71.5\nJosé,60\n",
        "\ufeffSubject #;AGE \r\n007;71,5\r\nJosé;60\r\n;\r\n",
        "Cohort, 2024; draft\n\nage\tsubject\tnote\n7.15e1\t007\n\n60.0\t José \tx\n",
        'sep=,\rsubject, age,\r"007", "71,5",\r   \rJosé, 60,',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = table_of(tmp_path, text)
    assert table.text("subject") == ["007", "José"]
    assert table.numbers("age").tolist() == [71.5, 60]


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Cohort"], [], [None, "Subject", "Age"], [None, 7.0, 71.5], [], [None, "b", "60,5"]]:
        sheet.append(row)
    book.save(path := tmp_path / "t.XLSX")
    table = read_table(path, ["subject", "age"])
    assert (table.rows, table.text("subject")) == ([4, 6], ["7", "b"])
    assert table.numbers("age").tolist() == [71.5, 60.5]


def with_results(book, path, results):
    """Save a workbook with results for its formulas, as a spreadsheet program would and openpyxl cannot."""
    book.save(path)
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    for cell, (kind, result) in results.items():
        stored = rf'<c r="{cell}" t="{kind}">\1<v>{result}</v></c>'
        parts[sheet] = re.sub(rf'<c r="{cell}">(<f>.*?</f>).*?</c>', stored, parts[sheet])
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def test_a_formula_gives_its_stored_result_and_needs_none_in_an_unused_column(tmp_path):
    book = openpyxl.Workbook()
    for row in [["subject", "age", "spare"], ["a", 5], ["b", "=60+11", "=1+1"], [], ["c", '=""']]:
        book.active.append(row)
    table = read_table(with_results(book, tmp_path / "t.xlsx", {"B3": ("n", 71), "B5": ("str", "")}), ["age"])
    assert table.text("age", optional=True) == ["5", "71", ""]
    with pytest.raises(InputError, match="cell C3 holds a formula with no stored result"):
        table.text("spare", optional=True)


def test_a_visible_sheet_comes_before_a_hidden_one(tmp_path):
    book = openpyxl.Workbook()
    for sheet, age in ((book.create_sheet("Old", 0), 1), (book["Sheet"], 2)):
        sheet.append(["age"])
        sheet.append([age])
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    assert read_table(path, ["age"]).text("age") == ["2"]


def test_the_limit_of_size_holds_for_a_workbook_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_MEGABYTES", 1)
    with ZipFile(path := tmp_path / "t.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2**21))
    with pytest.raises(InputError, match="unpacked, it is larger than the limit of 1 MB"):
        read_table(path, ["age"])


@pytest.mark.parametrize(
    "label", ["Total", "TOTAL: 2", "Total 2 patients", "Subtotal (men)", "Mean", "n = 2"]
)
def test_a_row_of_totals_is_left_out_and_a_like_code_is_kept(tmp_path, label):
    table = table_of(tmp_path, f"subject,age\nTotal-1,60\nMean 2,70\n{label},65\n")
    assert table.text("subject") == ["Total-1", "Mean 2"]
    assert table.unused(["subject", "age"]) == ["The totals in row 4 of t.csv are not used."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("subject,age\n", "no rows under the header"),
        ("subject,age\na,71,5\n", "row 2: more cells than the header"),
        ("subject,age\na,1\n\nb,about 60\n", r"row 4: `age` must be a number \(found 'about 60'\)"),
        ("subject,age\na,inf\n", "must be a number"),
        ("subject,age\na,\n", "row 2: `age` is empty"),
        ("subject,age,\na,1\nSubject,Age,sex\n", "rows 1 and 3: each looks like a header"),
        ("subject,age,Age\na,1,2\n", "2 columns named `age`"),
        ("subject;age\na;1,234\nb;1.5\n", "row 2.*ambiguous"),
    ],
)
def test_a_fault_is_named_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, text).numbers("age")


def test_other_faults_say_what_to_do(tmp_path):
    with pytest.raises(MissingColumnsError, match=r"missing: `age`$"):
        table_of(tmp_path, "subject;years\na;1\n")
    with pytest.raises(InputError, match="CSV UTF-8"):
        table_of(tmp_path, "subject,age\nJosé,1\n", "cp1252")
    (path := tmp_path / "t.xlsx").write_text("subject,age")
    with pytest.raises(InputError, match="not an xlsx workbook"):
        read_table(path, ["age"])


def test_gaps_in_an_optional_column_are_nan(tmp_path):
    table = table_of(tmp_path, "subject,age\na,N/A\nb,\nc,3\n")
    np.testing.assert_array_equal(table.numbers("age", optional=True), [np.nan, np.nan, 3])
    assert np.isnan(table.numbers("updrs", optional=True)).all()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_a_decimal_comma_keeps_every_digit(tmp_path_factory, values):
    text = "subject;age\n" + "".join(f"a;{value!r}\n".replace(".", ",") for value in values)
    assert table_of(tmp_path_factory.mktemp("t"), text).numbers("age").tolist() == values


def test_long_lists_of_rows_are_cut_short():
    assert name_rows([9, 2, 4]) == "rows 2, 4 and 9"
    assert name_rows(range(1, 101)) == "rows 1, 2, 3, 4, 5, 6, 7, 8 and 92 more"
