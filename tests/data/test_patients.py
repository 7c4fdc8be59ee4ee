from datetime import date

import pytest

from laughline.data.errors import InputError
from laughline.data.patients import Patient, Rating, checked_patient, checked_rating, folded_code

DAY = date(2026, 3, 1)


@pytest.mark.parametrize(
    ("stated", "label"),
    [
        ((), "UPDRS"),
        (("UPDRS", "total"), "UPDRS total"),
        (("MDS-UPDRS", "III", "OFF"), "MDS-UPDRS part III, OFF"),
        (("", "", "ON"), "UPDRS, ON"),
    ],
)
def test_a_label_says_what_was_rated(stated, label):
    assert checked_rating(Rating(DAY, 30, *stated)).label == label


@pytest.mark.parametrize("wrong", [{"updrs": float("nan")}, {"scale": "HY"}, {"part": "V"}, {"state": "on"}])
def test_an_impossible_rating_is_refused(wrong):
    with pytest.raises(InputError, match="and this is"):
        checked_rating(Rating(DAY, 30)._replace(**wrong))


def test_a_patient_is_given_the_usual_spellings():
    assert checked_patient(Patient(" P  1", 1950, "F", "Controls")) == Patient(
        "P 1", 1950, "female", "control"
    )


def test_codes_are_compared_without_case_width_or_spacing():
    assert folded_code(" Ｐ  1") == folded_code("p 1") != folded_code("p1")
