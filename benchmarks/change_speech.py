"""How soon a flatter voice is flagged, from real speech among other talkers and a television.

    python -m benchmarks.change_speech [--years 10] [--seed 2] [--only flatter|radio]

Each older person whom the voice model never heard is enrolled from one text. Their reading of another goes
through measured rooms and the listener's pipeline, in turn with other talkers and a television: once as it
is, and once with its pitch range narrowed by a fifth. Praat resynthesises both, so only the range differs.
A day draws 20 of these scenes. Nobody has recorded months of one voice, so each day is also moved by as much
as people differ between two texts, with neighbouring days correlated. All other measures are simulated.

Then, in each of 20 homes, a radio talks 8 to 20 dB under the resident until it is switched off for good. The
voice stays as it was, so any flag on it is false.
"""

import argparse
from datetime import date
from functools import cache
from itertools import product

import numpy as np
import parselmouth
from parselmouth.praat import call

from benchmarks.tables import print_table
from laughline.analysis.daily import daily_means
from laughline.analysis.trends import Series, changes, follow_all
from laughline.audio import SAMPLE_RATE
from laughline.data.records import MIN_EVENTS, DailyStats, key_fields
from laughline.data.sounds import SPEECH
from laughline.data.voices import VoicePrint
from laughline.features.speech.meter import SpeechMeter
from laughline.models.registry import find_model
from laughline.pipeline import Pipeline
from laughline.screening.everyday import TalkSampler
from laughline_export.augment import active_rms, add_noise, apply_impulse_response, colour
from laughline_export.voiceprint.corpus import RADIO_SETS, read_programmes, read_rooms
from tests.support.environment import shared_folder
from tests.support.series import DAYS, START, Scenario, flags_in_a_year, person, pool, wobble
from tests.support.voices import elders, sound, voice_of

TALK = pool("microphone", "speech")
NARROWED, SCENES, SCENES_A_DAY, TURNS, OTHERS_S = 0.8, 4, 20, 3, 10
RADIO_HOMES, RADIO_UNDER_DB, RADIO_LEAD_S, RADIO_DAY_SD = 20, (8, 20), 30, 0.05
SPREAD = SPEECH.watched.index("f0_sd_semitones")


def with_pitch_range(samples, factor):
    voice = parselmouth.Sound(samples.astype(float), SAMPLE_RATE)
    return call(voice, "Change gender", 65, 500, 1, 0, factor, 1).values[0].astype(np.float32)


def from_afar(samples, length, rooms, rng):
    start = rng.integers(max(1, len(samples) - length))
    heard = apply_impulse_response(np.resize(samples[start:], length), rooms[rng.integers(len(rooms))])
    return heard * np.float32(0.03 / active_rms(heard))


def scene(talk, others, programme, rooms, rng):
    """The resident, someone else and the television take turns. In half the scenes it also plays softly."""

    def placed(samples, length=OTHERS_S * SAMPLE_RATE):
        return from_afar(samples, length, rooms, rng)

    parts = []
    for turn in np.array_split(talk[: len(talk) // SAMPLE_RATE * SAMPLE_RATE], TURNS):
        other = sound(others[rng.integers(len(others))][0])
        for part in (placed(turn, len(turn)), placed(other), placed(programme)):
            parts += [part, np.zeros(round(rng.uniform(0.2, 2) * SAMPLE_RATE), np.float32)]
    heard = np.concatenate(parts)
    return add_noise(heard + 0.1 * rng.integers(2) * placed(programme, len(heard)), rng, snr_db=25)


@cache
def models():
    return [find_model("detector"), find_model("voice")]


def heard_in(samples, voice):
    """Return the stretches that the listener takes for the resident's, and measures."""
    pipeline, consent = Pipeline(None, models()), {"everyday_speech": True, "refreshed": 0}
    pipeline.recognise([VoicePrint(pseudonym="p", model=voice.model, speech=voice.packed_speech, **consent)])
    return [each for each in pipeline.push(samples) + pipeline.flush() if each.subject and each.measures]


def table(measures):
    rows = [[each[name] for name in SPEECH.watched] for each in measures if each]
    return np.array(rows, float).reshape(-1, len(SPEECH.watched))


def hear_residents(seed):
    """Return each resident's scenes as they are, and narrowed."""
    people, programme, rooms = (
        elders(everyone=True),
        np.concatenate(read_programmes(shared_folder() / "data")),
        read_rooms(shared_folder() / "data", "test"),
    )
    residents = []
    for i, (reading, phrases) in enumerate(people):
        voice, others, versions = voice_of(sound(phrases)), people[:i] + people[i + 1 :], []
        for factor in (1, NARROWED):
            talk, scenes = with_pitch_range(sound(reading), factor), []
            for j in range(SCENES):
                samples = scene(talk, others, programme, rooms, np.random.default_rng([seed, i, j]))
                found = heard_in(colour(samples, np.random.default_rng([seed, i])), voice)
                scenes.append(table(each.measures for each in found))
            versions.append(scenes)
        residents.append(versions)
    return residents


def hear_radio_homes(seed):
    """Return each home's scenes with the radio on, and off.

    Both measure the same stretches. A home has so few that other ones would differ by their words alone.
    """
    data, people, homes = shared_folder() / "data", elders(everyone=True), []
    [radio], rooms = read_programmes(data, RADIO_SETS), read_rooms(data, "test")
    for i, under_db in enumerate(np.linspace(*RADIO_UNDER_DB, RADIO_HOMES)):
        reading, phrases = map(sound, people[i % len(people)])
        voice, rng, on, off = voice_of(phrases), np.random.default_rng([seed, i]), [], []
        for _ in range(SCENES):
            talk = np.pad(from_afar(reading, len(reading), rooms, rng), (RADIO_LEAD_S * SAMPLE_RATE, 0))
            talk = add_noise(talk, rng, snr_db=25)
            behind = from_afar(radio, len(talk), rooms, rng) * np.float32(10 ** (-under_db / 20))
            mixed, alone = (colour(each, np.random.default_rng([seed, i])) for each in (talk + behind, talk))
            found = heard_in(mixed, voice)
            spans = [slice(round(each.start * SAMPLE_RATE), round(each.end * SAMPLE_RATE)) for each in found]
            on.append(table(each.measures for each in found))
            off.append(table(TalkSampler().measure(alone[span]) for span in spans))
        homes.append([on, off])
    return homes


def day_to_day_sd():
    """Return the SD of one person's pitch spread between two texts, as a share of it."""

    def spread(path):
        meter = SpeechMeter()
        meter.push(sound(path))
        return meter.result().measures["f0_sd_semitones"]

    ratios = [spread(reading) / spread(phrases) for reading, phrases in elders(everyone=True)]
    return float(np.std(np.log(ratios), ddof=1) / np.sqrt(2))


def talk_series(versions, onset, factors, rng):
    days = []
    for day, factor in enumerate(factors):
        scenes = versions[int(day >= onset)]
        values = np.concatenate([scenes[i] for i in rng.integers(SCENES, size=SCENES_A_DAY)]) * factor
        for name, column in zip(SPEECH.watched, values.T, strict=True):
            if (n := len(known := column[~np.isnan(column)])) >= MIN_EVENTS:
                mean = known.sum() / n
                figures = {"n": n, "mean": mean, "squares": known @ known - n * mean**2, "histogram": ()}
                when = date.fromordinal(START + day)
                days.append(DailyStats(**key_fields(TALK), day=when, measure=name, **figures))
    return Series(TALK, SPEECH.watched, daily_means(days, SPEECH.watched))


def measure(residents, scenario, sd, years, rng):
    """Return the false flags a year over all of a person's measures, and the days until each shift's flag."""
    false_flags, delays = [], []
    for versions in residents * years:
        others, onset = person(scenario, rng), int(rng.integers(28, 300))
        factors = np.exp(sd * wobble(scenario, rng, (DAYS, len(SPEECH.watched)), scenario.correlation))
        false_flags.append(flags_in_a_year(follow_all([*others, talk_series(versions, DAYS, factors, rng)])))
        waits = [
            shift.flagged - START - onset + 1
            for trend, shift in changes(follow_all([*others, talk_series(versions, onset, factors, rng)]))
            if (trend.pool, trend.measure) == (TALK, SPEECH.watched[SPREAD]) and not shift.is_rise
        ]
        delays.append(min((wait for wait in waits if wait > 0), default=np.inf))
    return np.mean(false_flags), np.array(delays)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=int, default=10, help="for each resident")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--only", choices=("flatter", "radio"))
    options = parser.parse_args()
    if options.only != "radio":
        report(hear_residents(options.seed), day_to_day_sd(), options.years, options.seed)
    if options.only != "flatter":
        report_radio(hear_radio_homes(options.seed), options.seed)


def report_radio(homes, seed):
    """Days vary little here, since that is when a small bias is flagged."""
    scenario, rng, onset = Scenario(correlation=0.3), np.random.default_rng(seed), DAYS // 2
    fell = changed = 0
    for versions in homes:
        factors = np.exp(
            RADIO_DAY_SD * wobble(scenario, rng, (DAYS, len(SPEECH.watched)), scenario.correlation)
        )
        shifts = [
            (trend.measure, shift.is_rise)
            for trend, shift in changes(
                follow_all([*person(scenario, rng), talk_series(versions, onset, factors, rng)])
            )
            if trend.pool == TALK and 0 <= shift.flagged - START - onset < 42
        ]
        fell, changed = fell + ((SPEECH.watched[SPREAD], False) in shifts), changed + bool(shifts)
    measured = [len(np.concatenate(on)) for on, _ in homes]
    print_table(
        [f"of {len(homes)} homes whose radio is switched off", "homes"],
        [
            ("some talk was measured over the radio", np.count_nonzero(measured)),
            ("“pitch spread fell” within 42 days", fell),
            ("any measure of talk was flagged within 42 days", changed),
        ],
    )


def report(residents, sd, years, seed):
    pooled = [[np.concatenate(scenes)[:, SPREAD] for scenes in versions] for versions in residents]
    falls = [1 - after.mean() / before.mean() for before, after in pooled if len(before) and len(after)]
    rows = []
    # Two short texts differ by chance as well, so the SD between them may overstate that between days.
    for day_sd, correlation in product((sd, sd / 2), (0.3, 0.5)):
        scenario, rng = (
            Scenario(correlation=correlation, laughs_a_day=18, is_resident=True),
            np.random.default_rng(seed),
        )
        false_flags, days = measure(residents, scenario, day_sd, years, rng)
        found = [f"{np.mean(days <= limit):.0%}" for limit in (21, 42)]
        rows.append(
            (f"days vary by {day_sd:.0%}, and correlate by {correlation}", f"{false_flags:.2f}", *found)
        )
    heading = f"{len(falls)} of {len(residents)} people measured, a median fall of {np.median(falls):.0%}"
    print_table([heading, "false flags a year", "found in 21 days", "in 42 days"], rows)


if __name__ == "__main__":
    main()
