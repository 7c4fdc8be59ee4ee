import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline_export.papers.updrs.sections import verdict
from laughline_export.papers.updrs.study import run_study
from laughline_export.papers.updrs.visits import Visits, read_visits
from tests.export.cohorts import run, vowel_rows, write_manifest


def study(voice_of, people=20, visits=4):
    """Everyone starts at their own UPDRS and worsens; `voice_of` makes their voice from that."""
    rng = np.random.default_rng(0)
    times = np.tile(np.arange(visits, dtype=float), people)
    updrs = rng.normal(30, 10, people).repeat(visits) + 2 * times + rng.normal(0, 3, len(times))
    fingerprint = rng.standard_normal((people, 4)).repeat(visits, axis=0)
    voice = voice_of(updrs[:, None], fingerprint) + rng.normal(0, 0.1, fingerprint.shape)
    subjects = np.arange(people).repeat(visits).astype(str)
    return run_study(Visits("made up", subjects, times, voice, {"total": updrs}, []))["total"]


def test_a_voice_that_follows_updrs_beats_every_baseline():
    found = study(lambda updrs, fingerprint: updrs + fingerprint)
    assert found["beats_baselines"]
    assert found["errors"]["first_visit_and_voice"]["mae"] < 1


def test_a_voice_that_only_identifies_its_owner_does_not_though_everyone_worsens():
    found = study(lambda _, fingerprint: fingerprint)
    assert not found["beats_baselines"]
    assert found["gains"]["voice"]["mean"]["gain_interval"][0] < 0
    assert found["errors"]["first_visit_and_drift"]["mae"] < found["errors"]["first_visit"]["mae"]
    assert "does not beat" in verdict("total", found)


def test_with_one_visit_each_nothing_is_claimed_to_beat_the_first_visit():
    found = study(lambda updrs, fingerprint: updrs + fingerprint, visits=1)
    assert not found["beats_baselines"]
    assert "could not be tested" in verdict("total", found)


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="too few people: 3"):
        study(lambda updrs, fingerprint: fingerprint, people=3)


def test_the_telemonitoring_table_is_read_whole(shared):
    visits = read_visits(shared / "data/tables/parkinsons_updrs.data")
    assert (visits.voice.shape, len(set(visits.subjects))) == ((5875, 16), 42)
    assert (visits.targets["total"] > visits.targets["motor"]).all()


def test_a_manifest_is_ordered_by_its_dates_and_an_ambiguous_one_is_refused(tmp_path):
    rows = vowel_rows(tmp_path, people=6, takes=2)
    for n, row in enumerate(rows):  # the later visit is listed first, and is 4 points worse
        row += [10 * (n // 2) + 4, "2024-06-01"] if n % 2 == 0 else [10 * (n // 2), "2024/01/15"]
    manifest = write_manifest(tmp_path, [[*row, "stand-in"] for row in rows], "UPDRS", "Date", "label_origin")
    errors = run("study", "updrs", manifest, "--out", tmp_path, "--jobs", 1)["total"]["errors"]
    assert (errors["first_visit"]["mae"], errors["mean"]["mae"]) == pytest.approx((4, 18))
    assert "carried forward" in (tmp_path / "report.html").read_text()
    assert "With stand-in labels" in (tmp_path / "report.html").read_text()
    rows[0][-1] = "01/02/2024"
    with pytest.raises(InputError, match="row 2: `date` must be written year first"):
        read_visits(write_manifest(tmp_path, rows, "UPDRS", "Date"))
