"""Which laughs are fit to score, the setting that each was heard in, and copies of one in other settings."""

import zlib
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.problems import LAUGH_SETTINGS, LaughSetting, laugh_problem, laugh_setting
from laughline.detect.levels import levels_db, sounding_db
from laughline.detect.measures import LaughMeasures
from laughline.detect.trim import trim
from laughline.features.cepstra import Features, cepstral_features
from laughline.features.echo import echo_cues, is_far
from laughline.features.prosody import prosody
from laughline.features.rooms import room_response, through, with_noise
from laughline.features.settings import CepstralSettings
from laughline.features.signals import Signal
from laughline.screening.inputs import LAUGH_SOUND_NAMES

_NOISY_SNR_DB, _QUIET_SNR_DB = (15.0, 25.0), (30.0, 45.0)
# Whether each copy is far, and its noise. Three are far in noise, a living room's usual setting.
_COPY_PLAN = (
    (True, _NOISY_SNR_DB),
    (False, _NOISY_SNR_DB),
    (True, _QUIET_SNR_DB),
    (True, _NOISY_SNR_DB),
    (True, _QUIET_SNR_DB),
    (True, _NOISY_SNR_DB),
    (False, _QUIET_SNR_DB),
)
ROOM_COPIES = len(_COPY_PLAN)
_GAIN_DB = (-18.0, 3.0)
_PADDING_SAMPLES = (SAMPLE_RATE // 5, SAMPLE_RATE // 2)  # for the noise floor, and for the echo
_STORED_DECIMALS = 4  # a copy is random, so more would only lengthen a device's messages


def find_problem(measures: LaughMeasures) -> str | None:
    return laugh_problem(measures.duration_s, measures.level_db, measures.clipped_share)


class LaughInputs(NamedTuple):
    """One laugh, or one copy of it, as a model reads it."""

    setting: LaughSetting
    values: Features  # the cepstral moments, and then LAUGH_SOUND_NAMES


class LaughSound(NamedTuple):
    """What is taken from a laugh's audio besides its measures and its cepstral moments."""

    is_far: bool
    values: Signal  # LAUGH_SOUND_NAMES
    copies: Sequence[LaughInputs | None] = ()  # in other rooms, for a study

    def inputs(self, level_db: float, cepstral: Features) -> LaughInputs:
        return LaughInputs(laugh_setting(self.is_far, level_db), np.concatenate([cepstral, self.values]))


def describe(laugh: Samples, *, for_study: bool = False) -> LaughSound:
    """Describe a trimmed laugh of at least MIN_DURATION_S. A study's copies have the default cepstra."""
    cues = echo_cues(laugh)
    sound = LaughSound(is_far(cues), np.concatenate([prosody(laugh, levels_db(laugh)), cues]))
    if not for_study:
        return sound
    rng = np.random.default_rng(zlib.crc32(laugh.tobytes()))
    return sound._replace(copies=room_copies(laugh, sound, CepstralSettings(), rng))


def room_copies(
    laugh: Samples,
    sound: LaughSound,
    settings: CepstralSettings,
    rng: np.random.Generator,
    count: int = ROOM_COPIES,
    responses: Sequence[Samples] = (),
) -> list[LaughInputs | None]:
    """Play a laugh in other rooms, and trim and measure it again. A copy that a device would refuse is None.

    With measured `responses`, half of the far rooms are those. A far laugh gets no second room's echo.
    """
    padded, copies = np.pad(laugh, _PADDING_SAMPLES), []
    for is_planned_far, snr_db in islice(cycle(_COPY_PLAN), count):
        far = is_planned_far and not sound.is_far
        is_measured = far and len(responses) > 0 and rng.random() < 0.5
        response = (
            responses[int(rng.integers(len(responses)))] if is_measured else room_response(rng, far=far)
        )
        copy = with_noise(through(padded, response, rng), rng, rng.uniform(*snr_db))
        copies.append(_measured(copy * np.float32(10 ** (rng.uniform(*_GAIN_DB) / 20)), settings))
    return copies


def _measured(recording: Samples, settings: CepstralSettings) -> LaughInputs | None:
    kept, floor_db = trim(recording)
    laugh = recording[kept]
    level_db = sounding_db(levels_db(laugh)) - floor_db
    if laugh_problem(len(laugh) / SAMPLE_RATE, level_db, clipped_share=0):
        return None
    return describe(laugh).inputs(level_db, cepstral_features([laugh], settings))


def study_features(sound: LaughSound, level_db: float) -> dict[str, Features]:
    """Return what a study keeps besides the cepstral moments, so that training needs no audio.

    Each value opens with its setting's place in LAUGH_SETTINGS.
    """
    named = {"sound": sound.inputs(level_db, np.empty(0))}
    named |= {f"copy_{number}": copy for number, copy in enumerate(sound.copies) if copy}
    return {
        name: np.array([list(LAUGH_SETTINGS).index(each.setting), *each.values]).round(_STORED_DECIMALS)
        for name, each in named.items()
    }


def read_study_features(
    stored: Mapping[str, Sequence[float]],
) -> tuple[LaughInputs | None, list[LaughInputs | None]]:
    """Return a laugh's setting and LAUGH_SOUND_NAMES, and its copies. What is absent or unsound is None."""
    width = len(CepstralSettings().names) + len(LAUGH_SOUND_NAMES)
    copies = [_stored(stored.get(f"copy_{number}", ()), width) for number in range(ROOM_COPIES)]
    return _stored(stored.get("sound", ()), len(LAUGH_SOUND_NAMES)), copies


def _stored(values: Sequence[float], width: int) -> LaughInputs | None:
    if len(values) != 1 + width or values[0] not in range(len(LAUGH_SETTINGS)):
        return None
    return LaughInputs(list(LAUGH_SETTINGS)[int(values[0])], np.array(values[1:]))
