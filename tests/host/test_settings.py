import zoneinfo
from datetime import datetime, time

import pytest

from laughline.data.errors import InputError
from laughline.host.settings import load_settings


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "settings.toml").write_text(text, encoding)
    return load_settings(tmp_path / "settings.toml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('microfone = "USB"', "microfone"),
        ("[kiosk]\nheadfones = true", "headfones"),
        ("retention_days = 0", "retention_days"),
        ('retention_days = "a year"', "retention_days"),
        ('time_zone = "Mars/Olympus"', "time_zone"),
        ('time_zone = "Europe"', "time_zone"),
        ('quiet_hours = [{start = "25:00", end = "07:00"}]', r"quiet_hours\[0\].start"),
        ('quiet_hours = [{start = "7:00", end = "07:00"}]', "quiet_hours"),
        ('state_dir = ""', "state_dir"),
        ("microphone = USB", "line 1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, named):
    with pytest.raises(InputError, match=named):
        load(tmp_path, text)


@pytest.mark.parametrize("start", ['"22:00"', '"22:00:00"', "22:00:00"])
def test_quiet_hours_may_cross_midnight_in_a_file_saved_on_windows(tmp_path, start):
    (hours,) = load(
        tmp_path, f'[[quiet_hours]]\r\nstart = {start}\r\nend = "7:00"\r\n', "utf-8-sig"
    ).quiet_hours
    assert [time(hour) in hours for hour in (21, 22, 0, 6, 7)] == [False, True, True, True, False]


def test_an_old_zone_name_works_on_a_system_that_lacks_it(tmp_path):
    zoneinfo.reset_tzpath([])
    zoneinfo.ZoneInfo.clear_cache()
    try:
        zone = load(tmp_path, 'time_zone = "US/Eastern"').zone
    finally:
        zoneinfo.reset_tzpath()
    assert datetime(2026, 7, 1, tzinfo=zone).strftime("%z") == "-0400"
