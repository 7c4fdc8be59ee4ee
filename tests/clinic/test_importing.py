from datetime import date, datetime

import openpyxl
import pytest

from laughline.data.errors import InputError
from laughline.data.patients import Patient
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.importing import import_patients
from laughline_clinic.register.patients import changing, list_patients, ratings_of

HEADER = "code,birth year,sex,diagnosis,updrs,updrs date\n"
RIGHT = [
    (Patient("007", 1950, "female", "pd"), [(date(2026, 3, 1), 31.5), (date(2026, 3, 25), 33)]),
    (Patient("P2", None, "male", "essential tremor"), []),
]


def imported(tmp_path, content, name="patients.csv"):
    if content is not None:
        (tmp_path / name).write_text(content)
    with open_clinic(str(tmp_path / "clinic.db")) as clinic, changing(clinic, "test") as register:
        said = import_patients(register, tmp_path / name)
        return said, [
            (each, ratings_of(register.connection, each.code)) for each in list_patients(register.connection)
        ]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "007,1950,female,pd,31.5,2026-03-01\n007,,,,33,2026-03-25\nP2,,male,essential tremor,,\n",
        "\ufeffOur pilot;;\n\nPatient ID;DOB;Gender;Group;UPDRS-III;Date\n"
        "007;04.05.1950;F;Parkinson's;31,5;1.3.2026\n"
        ";;;;;\n007;;f;PD;33;25.03.2026\nP2;n/a;M;essential tremor;;\n",
        HEADER + "007,1950,f,pd,31.5,3/1/2026\n007,,,,33,3/25/2026\nP2,,m,essential tremor,,\n",
        HEADER + '007,1950,f,pd,31.5,1 Mar 2026\n007,,,,33,"March 25, 2026"\nP2,,m,essential tremor,,\n',
    ],
)
def test_a_spreadsheet_as_people_type_it_gives_the_same_register(tmp_path, content):
    for _ in range(2):
        assert imported(tmp_path, content) == ("Read 2 patients and 2 UPDRS scores.", RIGHT)


def test_a_workbook_is_read_and_an_unused_column_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        [*HEADER.strip().split(","), "Phone"],
        ["007", 1950, "f", "pd", 31.5, datetime(2026, 3, 1), 555],  # noqa: DTZ001
        ["007", None, None, None, 33, date(2026, 3, 25)],
        ["P2", None, "m", "essential tremor"],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    said, register = imported(tmp_path, None, "a.xlsx")
    assert (register, "phone" in said.lower()) == (RIGHT, True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,,,,30,03/04/2026", "day or month first"),
        ("B,,,,30,", "needed beside"),
        ("B,50,,,,", "four digits"),
        ("B,,2,,,", "row 3: sex is"),
        ("a,1951,,,,", "differs from that in row 2"),
    ],
)
def test_a_doubtful_row_is_named_and_nothing_is_imported(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        imported(tmp_path, f"{HEADER}A,1950,,,,\n{row}\n")
    assert [each.code for each, _ in imported(tmp_path, "code\nZ\n")[1]] == ["Z"]
