"""Makes the voices that the corpus lacks out of those that it has."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_SAMPLES
from laughline.detect.levels import Levels, levels_db
from laughline.features.pitch import pitch_track
from laughline_export.augment import active_rms, at_speed

Stft = NDArray[np.complex64]

_FRAME, _HOP = 384, 96
_WINDOW = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
# Shorter than the period of any voice under 660 Hz, so the envelope has no harmonics.
_ENVELOPE_QUEFRENCIES = 24


def stft(samples: Samples) -> Stft:
    """Return (frames, bins) spectra that `istft` inverts."""
    padded = np.pad(samples, (_FRAME, _FRAME + -len(samples) % _HOP))
    spectra: Stft = fft.rfft(sliding_window_view(padded, _FRAME)[::_HOP] * _WINDOW)
    return spectra


def istft(spectra: Stft, length: int) -> Samples:
    frames = fft.irfft(spectra) * _WINDOW
    joined = np.zeros((len(frames) + _FRAME // _HOP - 1, _HOP), np.float32)
    for part in range(_FRAME // _HOP):
        joined[part : part + len(frames)] += frames[:, part * _HOP : (part + 1) * _HOP]
    return joined.ravel()[_FRAME : _FRAME + length] / np.float32(1.5)


def theatrical(samples: Samples, rng: Generator) -> Samples:
    """Swing the pitch and loudness about, as an actor does."""
    knots = np.linspace(0, len(samples), 2 + int(len(samples) / SAMPLE_RATE * rng.uniform(2, 6)))
    time = np.arange(len(samples))
    positions = np.cumsum(np.exp(np.interp(time, knots, rng.normal(0, rng.uniform(0.05, 0.2), len(knots)))))
    gain = 10 ** (np.interp(time, knots, rng.normal(0, 3, len(knots))) / 20)
    return np.asarray(np.interp(positions[positions < len(samples)], time, samples * gain), np.float32)


def revoiced(samples: Samples, rng: Generator, *, breath: float, formant_scale: float) -> Samples:
    """Move the formants apart from the pitch, and turn a share of the power into breath (1 is a whisper)."""
    spectra = stft(samples)
    envelope, bins = _envelope(spectra), np.arange(spectra.shape[1])
    moved = envelope[:, np.minimum(np.rint(bins / formant_scale).astype(int), bins[-1])]
    changed = spectra * (moved / envelope)
    if breath:
        noise = rng.standard_normal((len(spectra), 2 * len(bins)), np.float32).view(np.complex64)
        air = noise * moved * np.minimum(1, bins / 16).astype(np.float32)  # breath has little under 650 Hz
        air *= 2 * _norms(spectra) / _norms(air)
        changed = (1 - breath) ** 0.5 * changed + breath**0.5 * air
    return istft(changed, len(samples))


def weakened(samples: Samples, rng: Generator) -> Samples:
    """Make a voice as Parkinson's disease may: flatter in pitch and loudness, slower and breathier."""
    speed = rng.uniform(0.75, 1)
    flat = _flatter_in_level(_flatter_in_pitch(samples, rng.uniform(0.3, 1)), rng.uniform(0, 0.5))
    return revoiced(at_speed(flat, speed), rng, breath=rng.uniform(0.1, 0.7), formant_scale=1 / speed)


def softened(samples: Samples, rng: Generator) -> Samples:
    """Take away the treble, as a soft voice or a closed mouth does."""
    muffler = signal.butter(rng.integers(1, 3), rng.uniform(500, 2000), fs=SAMPLE_RATE)
    return np.asarray(signal.lfilter(*muffler, samples), np.float32)


def in_the_voice_of(speech: Samples, voice: Samples) -> Samples:
    """Give speech the pitch and strain of a held cry or shout, by cross-synthesis."""
    words, source = stft(speech), stft(np.resize(voice, len(speech)))
    crossed = source * (_envelope(words) / _envelope(source))
    return istft(crossed * (_norms(words) / _norms(crossed)), len(speech))


def without_pauses(samples: Samples, *, range_db: float) -> Samples:
    """Keep the slots within that range of the loudest, and those beside them."""
    levels = ndimage.maximum_filter1d(levels_db(samples), 3)
    slots = samples[: len(levels) * SLOT_SAMPLES].reshape(-1, SLOT_SAMPLES)
    return np.asarray(slots[levels > levels.max() - range_db].ravel())


def strained(samples: Samples, rng: Generator) -> Samples:
    """Weaken the fundamental and flatten the spectrum, as shouting does, and overload the microphone."""
    tilt = signal.butter(1, rng.uniform(200, 1200), "highpass", fs=SAMPLE_RATE)
    bright = signal.lfilter(*tilt, samples).astype(np.float32)
    return np.asarray(np.tanh(bright * np.float32(rng.uniform(0.05, 0.9) / (active_rms(bright) + 1e-9))))


def rasping(samples: Samples, rng: Generator) -> Samples:
    """Lower a sound, make it flutter as a tight throat does, and close the mouth on it."""
    samples = at_speed(samples, rng.uniform(0.65, 1))
    knots = np.arange(0, len(samples), SAMPLE_RATE / rng.uniform(60, 200))
    flutter = np.interp(np.arange(len(samples)), knots, rng.lognormal(0, rng.uniform(0.3, 1), len(knots)))
    muffler = signal.butter(1, rng.uniform(300, 2500), fs=SAMPLE_RATE)
    return np.asarray(signal.lfilter(*muffler, samples * flutter), np.float32)


def sustained(speech: Samples, length: int, rng: Generator) -> Samples:
    """Hold a speaker's loudest vowel, with a tremor of 3 to 8 Hz in pitch and loudness."""
    levels, slots = np.convolve(_vowel_levels(speech), np.ones(5), "valid"), rng.integers(2, 6)
    vowel = speech[int(levels.argmax()) * SLOT_SAMPLES :][: slots * SLOT_SAMPLES]
    vowel = vowel / np.sqrt(ndimage.uniform_filter1d(vowel**2, SLOT_SAMPLES).clip(0) + 1e-12)
    held = np.resize(np.r_[vowel, vowel[::-1]], 2 * length)
    wander = np.interp(np.arange(length), np.linspace(0, length, 12), rng.normal(1, 0.15, 12))
    tremor = np.sin(np.cumsum(wander) * 2 * np.pi * rng.uniform(3, 8) / SAMPLE_RATE)
    positions = np.cumsum(1 + rng.uniform(0, 0.09) * tremor)
    gain = 10 ** (rng.uniform(0, 7) * tremor / 20) * wander
    return np.asarray(np.interp(positions, np.arange(len(held)), held) * gain, np.float32)


def syllable_train(speech: Samples, length: int, rng: Generator) -> Samples:
    """Repeat a speaker's most abrupt syllable, with the closure of a plosive between: "pa-pa-pa"."""
    levels = _vowel_levels(speech)
    abruptness = 2 * np.minimum(levels[3:-2], levels[5:]) - levels[:-5]
    syllable = speech[(int(abruptness.argmax()) + 1) * SLOT_SAMPLES :]
    period, open_share = SAMPLE_RATE / rng.uniform(3, 7.5), rng.uniform(0.5, 0.9)
    notes = []
    for _ in range(int(length / period) + 1):
        size = int(period * rng.uniform(0.93, 1.07))
        note = at_speed(syllable[:size], rng.uniform(0.98, 1.02))[: int(size * open_share)]
        faded = note * np.minimum(1, np.arange(len(note))[::-1] / 400) * 10 ** (rng.normal(0, 1.5) / 20)
        notes.append(np.pad(faded, (0, size - len(note))))
    return np.concatenate(notes, dtype=np.float32)[:length]


def sniffs(rng: Generator) -> Samples:
    """Return one to four swells of noise through a nose's resonances."""
    swells = [
        np.pad(np.hanning(size) ** rng.uniform(0.4, 2), (0, int(rng.integers(300, 4000))))
        for size in (rng.uniform(1500, 6000) * rng.uniform(0.7, 1.3, rng.integers(1, 5))).astype(int)
    ]
    air = np.concatenate(swells) * rng.standard_normal(sum(map(len, swells)))
    peaks = [signal.iirpeak(hz, rng.uniform(2, 9), SAMPLE_RATE) for hz in rng.uniform(1300, 7000, 3)]
    return np.asarray(sum(signal.lfilter(*peak, air) * rng.uniform(0.2, 1) for peak in peaks), np.float32)


def _flatter_in_pitch(samples: Samples, share: float) -> Samples:
    """Take that share out of each note's distance from the median pitch, by resampling."""
    log_hz = np.log(pitch_track(samples))
    voiced = np.flatnonzero(~np.isnan(log_hz))
    if not len(voiced):
        return samples
    # The median filter and the limit keep the tracker's octave errors out.
    deviation = ndimage.median_filter(log_hz[voiced] - np.median(log_hz[voiced]), 5).clip(-0.35, 0.35)
    time = np.arange(len(samples))
    clock = np.cumsum(np.exp(share * np.interp(time, (voiced + 0.5) * SLOT_SAMPLES, deviation)))
    return np.asarray(np.interp(np.arange(clock[-1]), clock, samples), np.float32)


def _flatter_in_level(samples: Samples, share: float) -> Samples:
    """Take that share out of each note's distance in dB from the loudest, down to 20 dB under it."""
    power = ndimage.uniform_filter1d(samples**2, 6 * SLOT_SAMPLES)
    relative = np.maximum(power / (power.max() + 1e-12), 0.01)
    return np.asarray(samples * relative ** (-share / 2), np.float32)


def _vowel_levels(speech: Samples) -> Levels:
    """Return each slot's level in dB from -25 to 0, with the unvoiced ones at the bottom."""
    levels = levels_db(speech) - 30 * np.isnan(pitch_track(speech))
    return np.asarray(np.maximum(levels - levels.max(), -25), np.float32)


def _envelope(spectra: Stft) -> NDArray[np.float32]:
    cepstra = fft.irfft(np.log(np.abs(spectra) + 1e-6))
    cepstra[:, _ENVELOPE_QUEFRENCIES : 1 - _ENVELOPE_QUEFRENCIES] = 0
    return np.asarray(np.exp(fft.rfft(cepstra).real), np.float32)


def _norms(spectra: Stft) -> NDArray[np.float32]:
    return np.asarray(np.linalg.norm(spectra, axis=1, keepdims=True) + 1e-9, np.float32)
