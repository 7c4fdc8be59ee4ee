from pathlib import Path

from sqlalchemy import text

from laughline_clinic.register.patients import enrol
from tests.support.clinics import change


def patients_on_disk(office):
    with office.opened() as engine, engine.connect() as connection:
        if engine.name == "sqlite":
            return Path(office.settings.clinic_database).read_bytes()
        connection.execute(text("CHECKPOINT"))
        return connection.scalar(text("SELECT pg_read_binary_file(pg_relation_filepath('patients'))"))


def test_a_withdrawn_patients_details_are_off_the_disk_by_the_next_night(office):
    with office.opened() as engine:
        for number in (1, 2):
            change(engine, enrol, f"P-{number}", note=f"of patient {number}")
    assert b"of patient 1" in patients_on_disk(office)
    office.clinic("withdraw", "P-1", "--yes")
    office.clinic("nightly")
    held = patients_on_disk(office)
    assert (b"of patient 1" in held, b"of patient 2" in held) == (False, True)
