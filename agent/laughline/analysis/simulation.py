"""Simulated homes, for the demonstration and the benchmarks. Nothing here comes from a real person."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.analysis.pools import AFTER, dose_of
from laughline.data.patients import Rating
from laughline.data.period import DAY_S, local_day, local_days
from laughline.data.records import HOUR_S, MIN_EVENTS, Coverage, DailyStats, EventCount, Reason
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.sounds import RATE, sound_named
from laughline.data.speech import KIOSK_TEXT
from laughline.data.treatments import Treatment
from laughline.data.visits import Medication, TaskResult

# The mean, its SD between days, and the SD between one day's laughs.
_LAUGHS = {
    "duration_s": (1.5, 0.1, 0.4),
    "bursts": (6.5, 0.4, 1.8),
    "burst_rate_hz": (4.8, 0.12, 0.6),
    "level_db": (28, 1.2, 5),
    "voiced_share": (0.5, 0.03, 0.12),
    "pitch_hz": (260, 9, 45),
}
_SECOND_MICROPHONE = {"level_db": 5, "voiced_share": 0.125}  # what it adds
_VOWELS = {
    "phonation_s": (7, 0.6),
    "f0_hz": (160, 5),
    "f0_sd_semitones": (0.35, 0.05),
    "jitter_local_percent": (0.6, 0.08),
    "shimmer_local_percent": (4, 0.4),
    "hnr_db": (20, 1.1),
    "cpps_db": (14, 0.7),
    "tremor_rate_hz": (5, 0.4),
    "tremor_depth_percent": (1, 0.12),
    "amplitude_tremor_percent": (5, 0.6),
}
_TALK = {
    "f0_sd_semitones": (2.7, 0.15, 0.5),
    "loudness_sd_db": (3.2, 0.15, 0.6),
    "pause_percent": (26, 2, 8),
    "pause_mean_s": (0.7, 0.04, 0.2),
    "speech_rate_hz": (3.4, 0.12, 0.5),
}
_DOSES: tuple[Medication, ...] = ("under_1h", "1_to_3h", "1_to_3h", "3_to_6h", "over_6h")
# What a dose adds to a measure, for whoever it helps.
_DOSE_EFFECTS = {
    ("vowel", "hnr_db"): 2.0,
    ("vowel", "jitter_local_percent"): -0.12,
    ("reading", "loudness_sd_db"): 0.3,
}
_DETECTOR = "simulated-detector"
_MODEL = ModelEvidence(
    "simulated-vowel-model",
    "vowel",
    "simulated-vowel-model",
    "simulated",
    0.5,
    {"summary": "Its scores are random numbers, drawn to show this page."},
    ["Trained on simulated labels: its scores say nothing about disease."],
)


@dataclass(frozen=True)
class Story:
    """What happens in one home. Days are counted back from now."""

    name: str
    days: int = 365
    time_zone: str = "Europe/Madrid"
    laughs_an_hour: float = 1.2
    shifts: dict[str, tuple[int, float]] = field(default_factory=dict)  # when, and by what factor
    outages: tuple[tuple[int, int, Reason], ...] = ()  # from, until and why
    new_microphone: int = -1
    untrusted_day: int = -1
    silent_days: int = 0
    check_every: int = 7
    has_print: bool = False  # so that the resident's own laughs and talk are counted too
    reads: bool = False  # at each check, as well as holding a vowel
    dose_helps: bool = False
    events: tuple[tuple[int, str, str], ...] = ()  # of treatment: when, its kind and a note
    motor_scores: tuple[tuple[int, int, int], ...] = ()  # when, and the score OFF and ON

    def treatments(self, today: date) -> list[Treatment]:
        return [Treatment(today - timedelta(ago), kind, note) for ago, kind, note in self.events]

    def ratings(self, today: date) -> list[Rating]:
        return [
            Rating(today - timedelta(ago), score, "MDS-UPDRS", "III", state)
            for ago, off, on in self.motor_scores
            for state, score in (("OFF", off), ("ON", on))
        ]


DEMONSTRATION = (
    Story(
        "home-01",
        days=240,
        shifts={RATE.name: (70, 0.55), "tremor_depth_percent": (100, 1.5)},
        outages=((150, 142, "muted"), (104, 99, "microphone_dead"), (24, 22, "not_running")),
        untrusted_day=21,
        check_every=3,
        reads=True,
        dose_helps=True,
        events=(
            (172, "illness", "A chest infection"),
            (40, "medication", "Levodopa raised to four doses a day"),
        ),
        motor_scores=((232, 28, 17), (160, 29, 17), (85, 35, 23), (12, 36, 21)),
    ),
    Story("home-02", days=200, silent_days=9),
    Story("home-03", days=180, outages=((6, 0, "microphone_dead"),), laughs_an_hour=0.9),
    Story("home-04", days=220, new_microphone=90, laughs_an_hour=1.6),
    Story("home-05", days=17),
    Story(
        "home-06",
        days=210,
        shifts={"f0_sd_semitones": (45, 0.8)},
        has_print=True,
        check_every=0,
        events=((14, "speech_therapy", "Twice a week"),),
        motor_scores=((200, 22, 14), (20, 27, 18)),
    ),
    Story("home-07", days=150, laughs_an_hour=0.6, check_every=0),
    Story("home-08", days=190, laughs_an_hour=2.0, outages=((20, 13, "muted"),)),
)


def demonstration(now: float) -> dict[str, DeviceSnapshot]:
    return {story.name: simulate(story, now=now, seed=i) for i, story in enumerate(DEMONSTRATION)}


def demonstration_findings(now: float) -> dict[str, Findings]:
    """Return each home's findings, with the treatments and ratings that a clinic would know of."""
    homes = {}
    for story, snapshot in zip(DEMONSTRATION, demonstration(now).values(), strict=True):
        today = local_day(now, snapshot.zone)
        request = Request(now=now, treatments=story.treatments(today), ratings=story.ratings(today))
        homes[story.name] = Findings(snapshot, request)
    return homes


def simulate(story: Story, *, now: float, seed: int) -> DeviceSnapshot:
    rng, zone, end = np.random.default_rng(seed), ZoneInfo(story.time_zone), now - story.silent_days * DAY_S
    start = int(now - story.days * DAY_S) // HOUR_S * HOUR_S
    hours = list(_hours(story, rng, range(start, int(end), HOUR_S), now, end))
    laughs: Counter[tuple[date, str]] = Counter()  # by day and microphone
    days_ago = {}
    for when, hour in zip(local_days((hour.hour for hour in hours), zone), hours, strict=True):
        laughs[when, hour.microphone] += hour.laughs
        days_ago[when, hour.microphone] = (now - hour.hour) / DAY_S
    days = [day for key, n in laughs.items() if n for day in _day(story, rng, *key, n, days_ago[key])]
    heartbeat = Heartbeat(
        store=rng.bytes(8).hex(),
        name=story.name,
        at=end,
        clock_trusted=True,
        time_zone=story.time_zone,
        first_heard=start,
        reason=hours[-1].reason,
        has_laugh_model=False,
        simulated=True,
        version="simulated",
        models={"detector": _DETECTOR, _MODEL.kind: _MODEL.id},
        check_every_days=max(story.check_every, 7),
    )
    snapshot = DeviceSnapshot(
        heartbeat=heartbeat,
        models=[_MODEL],
        checks=list(_checks(story, rng, now)),
        days=[day for day in days if day.may_leave(local_day(end, zone))],
        hours=hours,
    )
    if story.has_print:
        _add_resident(story, rng, snapshot, now)
    if story.reads:
        snapshot.checks.extend([_reading(rng, vowel) for vowel in snapshot.checks])
    if story.dose_helps:
        snapshot.checks[:] = map(_with_dose_effect, snapshot.checks)
    return snapshot


def _add_resident(story: Story, rng: np.random.Generator, snapshot: DeviceSnapshot, now: float) -> None:
    who = str(snapshot.checks[0].pseudonym) if snapshot.checks else rng.bytes(8).hex()
    totals: Counter[tuple[date, str, str]] = Counter()
    for hour in (hour for hour in snapshot.hours if hour.reason == "listening"):
        laughs, stretches = map(int, rng.poisson(np.array([0.6, 8]) * hour.seconds / HOUR_S))
        for kind, n, seconds in ("laugh", laughs, hour.seconds), ("speech", stretches, 12.0 * stretches):
            snapshot.events.append(EventCount(hour.hour, kind, who, hour.microphone, _DETECTOR, n, seconds))
            totals[local_day(hour.hour, snapshot.zone), hour.microphone, kind] += n
    for (day, microphone, kind), n in totals.items():
        if n >= MIN_EVENTS and day < local_day(snapshot.heartbeat.at, snapshot.zone):
            ago = (local_day(now, snapshot.zone) - day).days
            snapshot.days.extend(_day(story, rng, day, microphone, n, ago, kind, who))


def _factor(story: Story, measure: str, ago: float) -> float:
    since, factor = story.shifts.get(measure, (0, 1))
    return factor if ago <= since else 1


def _microphone(story: Story, ago: float) -> str:
    return "Simulated microphone " + ("B" if ago <= story.new_microphone else "A")


def _hours(
    story: Story, rng: np.random.Generator, starts: range, now: float, end: float
) -> Iterator[Coverage]:
    zone, moods = ZoneInfo(story.time_zone), rng.gamma(30, 1 / 30, story.days + 2)
    for start in starts:
        ago, seconds, chance = (now - start) / DAY_S, min(HOUR_S, end - start), rng.random()
        usual: Reason = "listening" if chance > 0.04 else "muted" if chance > 0.025 else "too_noisy"
        if not 7 <= datetime.fromtimestamp(start, zone).hour < 23:
            usual = "quiet_hours"
        reason = next((why for since, until, why in story.outages if until < ago <= since), usual)
        if reason != "not_running":
            usual_rate = story.laughs_an_hour * moods[int(ago)] * _factor(story, RATE.name, ago)
            rate = usual_rate if reason == "listening" else 0
            n, trusted = int(rng.poisson(rate * seconds / HOUR_S)), int(ago) != story.untrusted_day
            yield Coverage(start, reason, _microphone(story, ago), _DETECTOR, float(seconds), n, 0, trusted)


def _day(
    story: Story,
    rng: np.random.Generator,
    day: date,
    microphone: str,
    n: int,
    ago: float,
    kind: str = "laugh",
    who: str = "",
) -> Iterator[DailyStats]:
    for measure, (mean, between, within) in (_LAUGHS if kind == "laugh" else _TALK).items():
        gain = _SECOND_MICROPHONE.get(measure, 0) if microphone.endswith("B") else 0
        values = rng.normal(rng.normal(mean * _factor(story, measure, ago) + gain, between), within, n)
        edges = sound_named(kind).measures[measure].edges
        histogram = np.bincount(np.searchsorted(edges, values, "right"), minlength=len(edges) + 1)
        yield DailyStats(
            day=day,
            kind=kind,
            subject=who,
            source="microphone",
            microphone=microphone,
            detector=_DETECTOR,
            measure=measure,
            n=n,
            mean=float(values.mean()),
            squares=float(values.var() * n),
            histogram=tuple(histogram.tolist()),
        )


def _checks(story: Story, rng: np.random.Generator, now: float) -> Iterator[TaskResult]:
    pseudonym = rng.bytes(8).hex()
    if not story.check_every:
        return
    for ago in range(story.days - 1, story.silent_days, -story.check_every):
        if any(until < ago <= since for since, until, _ in story.outages):
            continue
        yield TaskResult(
            id=(key := rng.bytes(8).hex()),
            visit=key,
            pseudonym=pseudonym,
            at=int(now - ago * DAY_S - rng.integers(2 * HOUR_S)),
            clock_trusted=True,
            kind="vowel",
            microphone=_microphone(story, ago),
            medication=_DOSES[rng.integers(len(_DOSES))],
            n=3,
            measures={
                name: rng.normal(mean * _factor(story, name, ago), sd) for name, (mean, sd) in _VOWELS.items()
            },
            model=_MODEL.id,
            score=rng.beta(16, 26),
            score_n=3,
            score_sd=rng.uniform(0.01, 0.05),
        )


def _reading(rng: np.random.Generator, vowel: TaskResult) -> TaskResult:
    """Return the reading of a vowel's visit, which no model scores."""
    measures = {name: rng.normal(mean, sd) for name, (mean, sd, _) in _TALK.items()}
    unscored = replace(vowel, model=None, score=None, score_n=0, score_sd=None)
    return replace(
        unscored,
        id=rng.bytes(8).hex(),
        kind="reading",
        language="en",
        text=KIOSK_TEXT,
        n=1,
        measures=measures,
    )


def _with_dose_effect(check: TaskResult) -> TaskResult:
    if dose_of(check) != AFTER:
        return check
    effects = {name: _DOSE_EFFECTS.get((check.kind, name), 0) for name in check.measures}
    return replace(check, measures={name: value + effects[name] for name, value in check.measures.items()})
