import csv
import io
import time

from laughline.analysis.findings import Findings, Request
from laughline.data.period import ALL_TIME, DAY_S
from laughline.data.snapshot import gather
from laughline.reports.html.guided import guided_parts
from laughline.reports.tables import visit_rows
from tests.support.homes import NOW, check, home, save
from tests.support.in_process import run


def reading(day, text, language, spread):
    fields = {"kind": "reading", "text": text, "language": language, "medication": "over_6h"}
    return check(f"{text}{language}{day}", NOW - day * DAY_S, measures={"f0_sd_semitones": spread}, **fields)


def test_each_text_and_language_has_its_own_series_medication_table_and_row_of_a_visit():
    spoken = [("market", "en", 2), ("market", "es", 3), ("wind", "en", 4)]
    snapshot = gather(home(1).heartbeat, [reading(day, *each) for day in (1, 2, 3) for each in spoken])
    found = Findings(snapshot, Request(now=NOW))
    assert [(part.kind, part.by_medication[0][2][0]) for part in guided_parts(found)] == [
        ("Reading (market, en)", "2.00"),
        ("Reading (wind, en)", "4.00"),
        ("Reading (market, es)", "3.00"),
    ]
    assert len({trend.topic for trend in found.trends if trend.measure == "f0_sd_semitones"}) == 3
    rows = visit_rows(snapshot, ALL_TIME, None, [])
    assert [(row["text"], row["language"], row["reading_f0_sd_semitones"]) for row in rows] == 3 * spoken


def test_syllables_reach_the_page_and_the_exports(tmp_path):
    fields = {"kind": "syllables", "text": "pa-ta-ka", "measures": {"syllable_rate_hz": 6.25}}
    state = save(tmp_path / "s", *(check(str(day), time.time() - day * DAY_S, **fields) for day in range(9)))
    run("report", "--state-dir", state, "--out", tmp_path / "page.html")
    assert "Repeated syllables (pa-ta-ka)" in (tmp_path / "page.html").read_text()
    rows = csv.DictReader(io.StringIO(run("export", "--state-dir", state)))
    rates = {(row["text"], row["value"], row["unit"]) for row in rows if row["measure"] == "syllable_rate_hz"}
    assert rates == {("pa-ta-ka", "6.25", "Hz")}
    assert "Repetition rate" in run("export", "--state-dir", state, "--format", "fhir")
