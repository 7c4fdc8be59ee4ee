"""How soon a flatter voice is flagged, from real speech among other talkers and a television.

    python -m benchmarks.change_speech [--years 10] [--seed 2]

Each older person whom the voice model never heard is enrolled from one text. Their reading of another goes
through measured rooms and the listener's pipeline, in turn with other talkers and a television: once as it
is, and once with its pitch range narrowed by a fifth. Praat resynthesises both, so only the range differs.
A day draws 20 of these scenes. Nobody has recorded months of one voice, so each day is also moved by as much
as people differ between two texts, with neighbouring days correlated. All other measures are simulated.
"""

import argparse
from datetime import date
from itertools import product

import numpy as np
import parselmouth
from parselmouth.praat import call

from laughline.analysis.daily import daily_means
from laughline.analysis.trends import Series, changes, follow_all
from laughline.audio import SAMPLE_RATE
from laughline.data.records import MIN_EVENTS, DailyStats, key_fields
from laughline.data.sounds import SPEECH
from laughline.data.voices import VoicePrint, pack
from laughline.features.speech.meter import SpeechMeter
from laughline.pipeline import Pipeline
from laughline_export.augment import active_rms, add_noise, apply_impulse_response, colour
from laughline_export.voiceprint.corpus import read_programmes, read_rooms
from tests.support.environment import shared_folder
from tests.support.series import DAYS, START, Scenario, flags_in_a_year, person, pool, wobble
from tests.support.voices import elders, sound, voice_of

TALK = pool("microphone", "speech")
NARROWED, SCENES, SCENES_A_DAY, TURNS, OTHERS_S = 0.8, 4, 20, 3, 10
SPREAD = SPEECH.watched.index("f0_sd_semitones")


def with_pitch_range(samples, factor):
    voice = parselmouth.Sound(samples.astype(float), SAMPLE_RATE)
    return call(voice, "Change gender", 65, 500, 1, 0, factor, 1).values[0].astype(np.float32)


def scene(talk, others, programme, rooms, rng):
    """The resident, someone else and the television take turns. In half the scenes it also plays softly."""

    def placed(samples, length=OTHERS_S * SAMPLE_RATE):
        start = rng.integers(max(1, len(samples) - length))
        heard = apply_impulse_response(np.resize(samples[start:], length), rooms[rng.integers(len(rooms))])
        return heard * np.float32(0.03 / active_rms(heard))

    parts = []
    for turn in np.array_split(talk[: len(talk) // SAMPLE_RATE * SAMPLE_RATE], TURNS):
        other = sound(others[rng.integers(len(others))][0])
        for part in (placed(turn, len(turn)), placed(other), placed(programme)):
            parts += [part, np.zeros(round(rng.uniform(0.2, 2) * SAMPLE_RATE), np.float32)]
    heard = np.concatenate(parts)
    return add_noise(heard + 0.1 * rng.integers(2) * placed(programme, len(heard)), rng, snr_db=25)


def heard_in(samples, voice):
    """Return the (samples, measures) that the listener takes for the resident's."""
    pipeline, consent = Pipeline(None), {"everyday_speech": True, "refreshed": 0}
    pipeline.recognise([VoicePrint(pseudonym="p", model=voice.model, speech=pack(voice.speech), **consent)])
    found = [each.measures for each in pipeline.push(samples) + pipeline.flush() if each.subject]
    return np.array([[each[name] for name in SPEECH.watched] for each in found if each], float).reshape(
        -1, len(SPEECH.watched)
    )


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
                scenes.append(heard_in(colour(samples, np.random.default_rng([seed, i])), voice))
            versions.append(scenes)
        residents.append(versions)
    return residents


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
    options = parser.parse_args()
    report(hear_residents(options.seed), day_to_day_sd(), options.years, options.seed)


def report(residents, sd, years, seed):
    pooled = [[np.concatenate(scenes)[:, SPREAD] for scenes in versions] for versions in residents]
    falls = [1 - after.mean() / before.mean() for before, after in pooled if len(before) and len(after)]
    print(f"{len(residents)} residents, of whom {len(falls)} were measured before and after.")
    print(f"Their pitch spread fell by {np.median(falls):.0%} (median). Days vary by {sd:.1%} (SD).")
    # Two short texts differ by chance as well, so the SD between them may overstate that between days.
    for day_sd, correlation in product((sd, sd / 2), (0.3, 0.5)):
        scenario, rng = (
            Scenario(correlation=correlation, laughs_a_day=18, is_resident=True),
            np.random.default_rng(seed),
        )
        false_flags, days = measure(residents, scenario, day_sd, years, rng)
        found = ", ".join(f"{np.mean(days <= limit):.0%} in {limit} days" for limit in (21, 42))
        print(
            f"SD {day_sd:.1%}, correlation {correlation}: {false_flags:.2f} false flags a year; {found}",
            flush=True,
        )


if __name__ == "__main__":
    main()
