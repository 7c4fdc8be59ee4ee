from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from laughline.data.period import Period, local_day, local_days


# Santiago, Havana and Beirut change their clocks at midnight, and Apia left out 30 December 2011.
@pytest.mark.parametrize(
    "name", ["America/Santiago", "America/Havana", "Asia/Beirut", "Asia/Kathmandu", "Pacific/Apia"]
)
def test_many_times_get_the_days_that_each_would_get_alone(name):
    zone, times = ZoneInfo(name), list(range(1_320_000_000, 1_355_000_000, 1800))
    times += np.random.default_rng(0).choice(times, 500).tolist()
    assert list(local_days(times, zone)) == [local_day(at, zone) for at in times]


def test_a_period_has_the_first_day_of_each_month_that_starts_in_it():
    starts = Period(date(2025, 11, 2), date(2026, 2, 1)).month_starts()
    assert starts == [date(2025, 12, 1), date(2026, 1, 1), date(2026, 2, 1)]
