from datetime import date, datetime

import openpyxl
import pytest

from laughline.data.errors import InputError
from laughline.data.patients import Patient, Rating
from laughline_clinic.register.importing import MAX_ROWS, Imported, read_register

HEADER = "code,birth year,sex,diagnosis,updrs,updrs date\n"
DAY = date(2026, 3, 1)
PATIENTS = [Patient("007", 1950, "female", "pd"), Patient("P2", None, "male", "essential tremor")]
RATINGS = {"007": [Rating(DAY, 31.5), Rating(date(2026, 3, 25), 33)]}

TITLES = ["code", "birth year", "diagnosis"]
PEOPLE = [["P-1", 1951, "pd"], ["P-2", 1948, "Idiopathic Parkinson’s disease"]]
ENROLLED = [Patient("P-1", 1951, diagnosis="pd"), Patient("P-2", 1948, diagnosis="pd")]


@pytest.fixture
def read(tmp_path):
    """Read a register that is given as the text of a CSV file, or as a workbook."""

    def read(content):
        if isinstance(content, str):
            (path := tmp_path / "patients.csv").write_text(content)
        else:
            content.save(path := tmp_path / "patients.xlsx")
        return read_register(path)

    return read


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def dated(*dates):
    return "code,updrs,date\n" + "".join(f"P{row},30,{day}\n" for row, day in enumerate(dates, 2))


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "007,1950,female,pd,31.5,2026-03-01\n007,,,,33,2026-03-25\nP2,,male,essential tremor,,\n",
        "\ufeffOur pilot;;\n\nPatient ID;DOB;Gender;Group;UPDRS score;Date\n"
        "007;04.05.1950;F;Parkinson's;31,5;1.3.2026\n"
        ";;;;;\n007;;f;PD;33;25.03.2026\nP2;n/a;M;essential tremor;;\n",
        HEADER + "007,1950,f,pd,31.5,3/1/2026\n007,,,,33,3/25/2026\nP2,,m,essential tremor,,\n",
        HEADER + '007,1950,f,pd,31.5,1 Mar 2026\n007,,,,33,"March 25, 2026"\nP2,,m,essential tremor,,\n',
        HEADER + "007,,,,33,46106\nP2,,m,essential tremor,,\n" + HEADER + "007,1950,f,pd,31.5,20260301\n",
    ],
)
def test_a_spreadsheet_as_people_type_it_gives_the_same_register(read, content):
    assert read(content)[:2] == (PATIENTS, RATINGS)


def test_an_unused_column_and_a_diagnosis_in_free_text_are_named(read):
    book = workbook(
        [*HEADER.strip().split(","), "Phone"],
        ["007", 1950, "f", "pd", 31.5, datetime(2026, 3, 1), 555],  # noqa: DTZ001
        ["007", None, None, None, 33, date(2026, 3, 25)],
        ["P2", None, "m", "essential tremor"],
    )
    assert read(book) == Imported(
        PATIENTS,
        RATINGS,
        [
            "These columns of patients.xlsx are not used: `Phone`.",
            "The diagnosis of 1 patient is kept as free text, and counts as neither Parkinson's disease "
            "nor control: “essential tremor”.",
        ],
    )


def test_rows_of_one_code_in_any_letter_case_make_one_patient(read):
    content = "code,sex,note,updrs,date\nP  a,,tall,,\np A,f,deaf,30,2026-03-01\nP A,F,tall,30,2026-03-01\n"
    assert read(content) == (
        [Patient("P a", sex="female", note="tall; deaf")],
        {"P a": [Rating(DAY, 30)]},
        [],
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,,,,30,03/04/2026", "day or month first"),
        ("B,,,,30,31/02/2026", "must be a date"),
        ("B,,,,30,", "needed beside"),
        ("B,,,,300,2026-03-01", "between 0 and 272"),
        ("B,,,,30,2999-03-01", "still to come"),
        ("B,50,,,,", "four digits"),
        ("B,1850,,,,", "birth year lies between"),
        ("B,,2,,,", "sex is"),
        (",1950,,,,", "`code` is empty"),
        ("***,,,,,", "a letter or a digit"),
        ("a,1951,,,,", "birth year differs from that in row 2"),
        ("a,,,,21,2026-03-01", "score of 2026-03-01 differs from that in row 2"),
    ],
)
def test_a_doubtful_row_is_named_and_nothing_is_imported(read, row, cause):
    with pytest.raises(InputError, match=rf"patients.csv, row 3\b.*{cause}.*\. Nothing was imported$"):
        read(f"{HEADER}A,1950,,,20,2026-03-01\n{row}\n")


def test_the_limit_of_rows_is_exact(read):
    full = "Our pilot\ncode\n" + "".join(f"P{number}\n" for number in range(MAX_ROWS))
    assert len(read(full + "Total\n").patients) == MAX_ROWS
    with pytest.raises(InputError, match="limit of 20,000"):
        read(full + "Q\n")


def test_a_title_that_names_a_column_is_not_the_header(read):
    assert read(workbook(["Study ID:", "LAUGH-01"], [], TITLES, *PEOPLE)) == (ENROLLED, {}, [])


def test_a_row_of_totals_is_skipped_and_named(read):
    book = workbook(TITLES, *PEOPLE, [], ["Total: 2 patients", "=AVERAGE(B2:B3)"])
    assert read(book) == (ENROLLED, {}, ["The totals in row 5 of patients.xlsx are not used."])


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "XFD1"])
def test_a_coloured_cell_far_away_changes_nothing(read, cell):
    book = workbook(TITLES, *PEOPLE)
    book.active[cell].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
    assert read(book) == (ENROLLED, {}, [])


def test_another_sheet_is_named_unless_it_is_empty(read):
    book = workbook(TITLES, *PEOPLE)
    book.create_sheet("Blank")
    controls = book.create_sheet("Controls")
    for row in (TITLES, ["C-1", 1950, "Controls"]):
        controls.append(row)
    note = "Only the sheet `Sheet` of patients.xlsx is used, and not `Controls`."
    assert read(book) == (ENROLLED, {}, [note])


@pytest.mark.parametrize(
    ("number_format", "codes"),
    [
        ("000", ["007", "1008"]),
        ('"P-"000', ["P-007", "P-1008"]),
        (r"00\-000", ["00-007", "01-008"]),
        ("#,##0.00", ["7", "1008"]),
    ],
)
def test_codes_keep_the_zeros_that_are_shown(read, number_format, codes):
    book = workbook(["code"], [7], [1008])
    for cell in book.active["A"]:
        cell.number_format = number_format
    assert [patient.code for patient in read(book).patients] == codes


@pytest.mark.parametrize(("score", "cause"), [("=20+11", "a formula with no stored"), ("#REF!", "the error")])
def test_a_cell_with_no_value_is_named(read, score, cause):
    with pytest.raises(InputError, match=f"patients.xlsx: cell B2 holds {cause}.*Nothing was imported"):
        read(workbook(["code", "updrs", "updrs date"], ["P-1", score, "2026-03-02"]))


@pytest.mark.parametrize(
    ("title", "meaning"),
    [
        ("UPDRS", ("", "", "")),
        ("updrs total", ("UPDRS", "total", "")),
        ("Total MDS-UPDRS score", ("MDS-UPDRS", "total", "")),
        ("UPDRS-III", ("UPDRS", "III", "")),
        ("motor_UPDRS", ("UPDRS", "III", "")),
        ("updrs3_on", ("UPDRS", "III", "ON")),
        ("MDS-UPDRS Part II", ("MDS-UPDRS", "II", "")),
        ("MDS-UPDRS IV", ("MDS-UPDRS", "IV", "")),
        ("MDS-UPDRS part III total (OFF medication)", ("MDS-UPDRS", "III", "OFF")),
    ],
)
def test_a_title_gives_the_scale_the_part_and_the_state(read, title, meaning):
    imported = read(f"code,{title},date\nA,20,2026-03-01\n")
    assert (imported.ratings, imported.notes) == ({"A": [Rating(DAY, 20, *meaning)]}, [])


def test_each_column_of_scores_is_a_rating_and_a_single_item_is_none(read):
    imported = read(
        "code,updrs total,MDS-UPDRS part III,MDS-UPDRS 3.1,updrs date,MDS-UPDRS part III date\n"
        "A,62,31,2,2026-03-01,2026-03-02\n"
    )
    assert [(each.label, each.day.day, each.updrs) for each in imported.ratings["A"]] == [
        ("UPDRS total", 1, 62),
        ("MDS-UPDRS part III", 2, 31),
    ]
    assert imported.notes == ["These columns of patients.csv are not used: `MDS-UPDRS 3.1`."]


@pytest.mark.parametrize(
    "content",
    [
        "code,date,UPDRS III OFF,UPDRS III ON\nA,2026-03-01,40,25\n",
        "code,date,UPDRS III,Medication state\nA,2026-03-01,40,off\nA,2026-03-01,25,On\n",
    ],
)
def test_on_and_off_are_two_ratings_of_one_day(read, content):
    ratings = [Rating(DAY, 40, "UPDRS", "III", "OFF"), Rating(DAY, 25, "UPDRS", "III", "ON")]
    assert read(content)[1:] == ({"A": ratings}, [])


def test_a_state_that_is_an_address_is_unused(read):
    imported = read("code,date,updrs,state\nA,2026-03-01,40,Texas\n")
    assert imported[1:] == (
        {"A": [Rating(DAY, 40)]},
        ["These columns of patients.csv are not used: `state`."],
    )


def test_dates_that_show_their_order_decide_the_others(read):
    imported = read(dated("01/02/2026", "03/02/2026", "13/02/2026", "14/02/2026"))
    assert [own[0].day for own in imported.ratings.values()] == [date(2026, 2, day) for day in (1, 3, 13, 14)]
    assert imported.notes == []


@pytest.mark.parametrize(
    ("dates", "row"),
    [
        (["01/02/2026", "02/13/2026", "03/02/2026"], 3),
        (["01/02/2026", "13/02/2026", "14/02/2026", "02/15/2026"], 5),
        (["01/02/2026", "13/02/2026", "14/02/2026", "13/22/2026"], 5),
    ],
)
def test_one_slip_in_a_column_of_dates_is_named_alone(read, dates, row):
    with pytest.raises(InputError, match=f"row {row}: `updrs date`"):
        read(dated(*dates))


def test_a_date_that_one_other_decides_is_named(read):
    note = "The date 3/1/2026 was read with the month first, like the one in row 3."
    assert read(dated("3/1/2026", "3/25/2026")).notes == [note]
