"""Enrols each person in turn as the device does, and scores their other sounds and everyone else's."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect.enrolment import Enroller, EnrolmentEncoder
from laughline.detect.speaker import Embedding, VoiceEncoder
from laughline.features.speech.meter import SpeechMeter
from laughline.models.model import Model
from laughline_export.augment import add_noise, apply_impulse_response, colour, reverberate
from laughline_export.voiceprint.corpus import BURSTS, Speaker
from laughline_export.voiceprint.places import telephone_band

# A recording's own microphone is a clue to its speaker only in the first. In the second, every sound has
# another room and microphone. In the third, everyone shares a microphone, and enrols from afar too.
AS_RECORDED, ELSEWHERE, ONE_MICROPHONE = SETTINGS = ("as recorded", "across a room", "one microphone")
TELEPHONE = "telephone band"  # the second again, from 300 to 3,400 Hz, and for speech alone
TELEVISION = "against a television"
OTHER_LAUGHS = "against other collections"
STRETCH_S = 8
_SCENE_SAMPLES = 60 * SAMPLE_RATE
_STRETCHES, _ENROLMENT_S = 4, 40  # at most, of each person
_SNR_DB = 20
_NOTHING_FOUND = -1  # the lowest possible score
_HIGH_VOICE_HZ = 165  # most of the corpora do not give a person's sex

# One sound's stretches or laughs, each with its weight. The encoder's embedding follows the network's.
Heard = list[tuple[float, Embedding]]
Compare = Callable[[Embedding, Embedding], float]  # a print, and what was heard
Hear = Callable[[Samples, bool, bool], Heard]  # a sound, whether it is a laugh, and whether it enrols


class VoiceTrial(NamedTuple):
    """One person in one setting."""

    corpus: str
    is_high: bool  # speech is set against voices in the same range of pitch, which stands for the same sex
    enrolments: list[Heard]  # the i-th is to be tested on the i-th of `tests`, or the only one on all
    tests: list[Heard]
    reading: Embedding | None = None  # the speech of the tests, as a guided check would hear it


class TrialScores(NamedTuple):
    """One corpus's scores. Each row is a score and its share of a sound."""

    own: NDArray[np.float64]
    others: NDArray[np.float64]  # with a third column, which numbers the pairs of a print and another person
    people: int
    own_readings: list[float]  # the likeness of each print to a whole reading
    other_readings: list[float]

    def kept(self, threshold: float) -> float:
        return float(np.average(self.own[:, 0] >= threshold, weights=self.own[:, 1]))

    def mistaken(self, threshold: float) -> float:
        return float(np.average(self.others[:, 0] >= threshold, weights=self.others[:, 1]))

    def mistaken_by_pair(self, threshold: float) -> NDArray[np.float64]:
        scores, shares, pairs = self.others.T
        _, pair = np.unique(pairs, return_inverse=True)
        return np.asarray(np.bincount(pair, shares * (scores >= threshold)) / np.bincount(pair, shares))


def hearing(detector: Model, voice: Model) -> Hear:
    listening, enrolling = VoiceEncoder(voice), EnrolmentEncoder(voice)

    def hear(samples: Samples, is_laugh: bool, enrols: bool) -> Heard:
        enroller = Enroller(detector, enrolling if enrols else listening, trusts_recordings=enrols)
        enroller.takes = "laugh" if is_laugh else "speech"
        enroller.push(samples)
        enroller.flush()
        if is_laugh:
            return [(1.0, laugh) for laugh in enroller.laughs]
        if enrols:
            heard = enroller.voice()
            return [(1.0, np.array(heard.speech + heard.encoder_speech, np.float32))] if heard else []
        return [
            (
                each.seconds,
                each.embedding if each.encoded is None else np.append(each.embedding, each.encoded),
            )
            for each in enroller.stretches
        ]

    return hear


def speech_comparisons(encoder: VoiceEncoder) -> tuple[Compare, Compare]:
    """Return how the device scores a stretch for a print, and how it scores a whole reading."""
    size, backend = encoder.size, encoder.speech_backend
    if backend is None:
        return _dot, _cosine

    def stretch(stored: Embedding, heard: Embedding) -> float:
        return backend.score(_dot(stored[:size], heard[:size]), stored[size:], heard[size:])

    def reading(stored: Embedding, heard: Embedding) -> float:
        return (_cosine(stored[:size], heard[:size]) + _cosine(stored[size:], heard[size:])) / 2

    return stretch, reading


def _dot(one: Embedding, other: Embedding) -> float:
    return float(one @ other)


def _cosine(one: Embedding, other: Embedding) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))


def run_trials(
    speakers: Sequence[Speaker], rooms: Sequence[Samples], hear: Hear, rng: Generator
) -> dict[str, list[VoiceTrial]]:
    trials: dict[str, list[VoiceTrial]] = defaultdict(list)
    microphone = int(rng.integers(2**32))
    for speaker in speakers:
        is_laugh = speaker.corpus == BURSTS
        enrolments, tests = _laughs(speaker) if is_laugh else _speech(speaker)
        is_high = is_laugh or _pitch_hz(tests[0]) > _HIGH_VOICE_HZ
        for setting in SETTINGS if is_laugh else (*SETTINGS, TELEPHONE):
            near, far = _channels(setting, microphone, rooms, rng)
            enrolled = [hear(near(sound), is_laugh, True) for sound in enrolments]
            if is_laugh:  # each laugh is tested on a print of the others
                enrolled = [_all_except(enrolled, j) for j in range(len(enrolled))]
            heard = [hear(far(sound), is_laugh, False) for sound in tests]
            has_check = setting in (AS_RECORDED, ELSEWHERE) and not is_laugh
            check = hear(near(np.concatenate(tests)), False, True) if has_check else []
            reading = _print(check) if check else None
            trials[setting].append(VoiceTrial(speaker.corpus, is_high, enrolled, heard, reading))
    return trials


def hear_television(
    programmes: Sequence[Samples], rooms: Sequence[Samples], hear: Hear, rng: Generator
) -> dict[bool, list[Heard]]:
    """Return each stretch and each laugh that the device finds across a room, by whether it is a laugh."""
    _, far = _channels(ELSEWHERE, 0, rooms, rng)
    scenes = [
        far(each) for whole in programmes for each in np.array_split(whole, len(whole) // _SCENE_SAMPLES)
    ]
    return {kind: [[row] for each in scenes for row in hear(each, kind, False)] for kind in (False, True)}


def hear_laughs(
    laughs: Sequence[Samples], setting: str, rooms: Sequence[Samples], hear: Hear, rng: Generator
) -> list[Heard]:
    _, far = _channels(setting, 0, rooms, rng)
    return [hear(far(np.pad(sound, SAMPLE_RATE)), True, False) for sound in laughs]


def score(
    trials: Sequence[VoiceTrial],
    *,
    strangers: Sequence[Heard] | None = None,
    normalise: Callable[[Embedding], Embedding] = np.asarray,
    compare: Compare = _dot,
    compare_readings: Compare = _cosine,
) -> TrialScores:
    """Score the people of one corpus against each other, or else against `strangers`.

    A laugh that the detector missed is no event. Speech in which no talk was found is lost.
    """
    own, others, own_readings, other_readings, people = [], [], [], [], set()
    for i, trial in enumerate(trials):
        is_laugh = trial.corpus == BURSTS
        rivals = [each for each in trials if each.is_high == trial.is_high and each is not trial]
        by_person = [each.tests for each in rivals] if strangers is None else [strangers]
        foreign = [
            (share, normalise(embedding), i * len(trials) + rival)
            for rival, sounds in enumerate(by_person)
            for sound in sounds
            for share, embedding in _shares(sound)
        ]
        for j, enrolment in enumerate(trial.enrolments):
            if not enrolment:
                continue
            vector = normalise(_print(enrolment))
            for sound in trial.tests[j : j + 1] if is_laugh else trial.tests:
                own += [(compare(vector, normalise(embedding)), share) for share, embedding in _shares(sound)]
                if not sound and not is_laugh:
                    own.append((_NOTHING_FOUND, 1))
            others += [(compare(vector, embedding), share, pair) for share, embedding, pair in foreign]
            if trial.reading is not None:
                own_readings.append(compare_readings(vector, trial.reading))
            other_readings += [
                compare_readings(vector, each.reading) for each in rivals if each.reading is not None
            ]
            people.add(i)
    rows = np.array(own, float).reshape(-1, 2), np.array(others, float).reshape(-1, 3)
    return TrialScores(*rows, len(people), own_readings, other_readings)


def _print(enrolment: Heard) -> Embedding:
    return np.asarray(np.mean([embedding for _, embedding in enrolment], axis=0))


def _shares(sound: Heard) -> Iterator[tuple[float, Embedding]]:
    total = sum(weight for weight, _ in sound)
    return ((weight / total, embedding) for weight, embedding in sound)


def _all_except(sounds: list[Heard], left_out: int) -> Heard:
    return [row for i, sound in enumerate(sounds) if i != left_out for row in sound]


def _speech(speaker: Speaker) -> tuple[list[Samples], list[Samples]]:
    """Enrol from the end of a person's recordings, and test on the start: another text, if they read two."""
    samples, size = np.concatenate(speaker.sounds), STRETCH_S * SAMPLE_RATE
    stretches = int(np.clip(len(samples) // size // 2, 1, _STRETCHES))
    rest = samples[stretches * size :][-_ENROLMENT_S * SAMPLE_RATE :]
    enrolments = [rest] if len(rest) >= size else []
    return enrolments, np.array_split(samples[: stretches * size], stretches)


def _laughs(speaker: Speaker) -> tuple[list[Samples], list[Samples]]:
    padded = [np.pad(sound, SAMPLE_RATE) for sound in speaker.sounds]
    return padded, padded


def _pitch_hz(samples: Samples) -> float:
    meter = SpeechMeter()
    meter.push(samples)
    return meter.result().measures["f0_hz"] or 0


def _channels(
    setting: str, microphone: int, rooms: Sequence[Samples], rng: Generator
) -> tuple[Callable[[Samples], Samples], Callable[[Samples], Samples]]:
    """Return how a sound reaches the device at enrolment, and afterwards."""

    def recorded(samples: Samples, snr_db: float) -> Samples:
        heard = colour(samples, default_rng(microphone) if setting == ONE_MICROPHONE else rng)
        heard = add_noise(heard, rng, snr_db=snr_db)
        return telephone_band(heard) if setting == TELEPHONE else heard

    def far(places: Sequence[Samples]) -> Callable[[Samples], Samples]:
        return lambda sound: recorded(
            apply_impulse_response(sound, places[int(rng.integers(len(places)))]), _SNR_DB
        )

    def at_arms_length(samples: Samples) -> Samples:
        return recorded(reverberate(samples, rng, direct_db=12), 35)

    if setting == AS_RECORDED:
        return np.asarray, np.asarray
    if setting in (ELSEWHERE, TELEPHONE):
        return at_arms_length, far(rooms)
    return far(rooms[::2]), far(rooms[1::2])  # other places in the same homes
