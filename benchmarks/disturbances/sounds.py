"""What rooms, recorders and editors do to a recording. Each takes its samples and a random generator."""

import numpy as np
import soxr

from laughline.audio import SAMPLE_RATE
from laughline.features.vowel.track import track_pitch
from laughline_export.augment import active_rms, add_noise, apply_impulse_response
from laughline_export.speech.recordings import audio, manifest

FRAME = SAMPLE_RATE // 50


def under(voice, other, decibels):
    other = np.resize(other, len(voice))
    return voice + other * (active_rms(voice) / active_rms(other) * 10 ** (-decibels / 20))


def with_turn(samples, words, at):
    return np.insert(samples, int(at * len(samples)), words * (active_rms(samples) / active_rms(words)))


def octaves(samples):
    track = track_pitch(samples[: 10 * SAMPLE_RATE])
    return np.log2(np.median(track.f0_hz[track.voiced]))


def hum(length, rng, mains_hz, *, fall=2):
    """Return a transformer's hum, whose frequency wanders as a grid's does. It buzzes if `fall` is 1."""
    seconds = np.arange(length) / SAMPLE_RATE
    hz = mains_hz + rng.uniform(-0.05, 0.05) + 0.02 * np.sin(seconds / 10 + rng.uniform(0, 7))
    phase = 2 * np.pi * np.cumsum(hz) / SAMPLE_RATE % (2 * np.pi)
    gains = {k: (10 if k == 2 and fall == 2 else 1) / k**fall for k in range(1, 21)}
    return sum(gain * np.sin(k * phase.astype(np.float32) + k * k) for k, gain in gains.items())


def lost_samples(samples, rng):
    """Skip 2.5 ms, about five times a second."""
    starts = rng.integers(0, len(samples) - 40, 5 * len(samples) // SAMPLE_RATE)
    return np.delete(samples, starts[:, None] + np.arange(40))


def dropouts(samples, rng):
    """Put zeros in place of 20 ms, about twice a second, as a poor connection does."""
    starts = rng.integers(0, len(samples) - FRAME, 2 * len(samples) // SAMPLE_RATE)
    samples = samples.copy()
    samples[starts[:, None] + np.arange(FRAME)] = 0
    return samples


def pauses_cut(samples, _):
    """Shorten each silence to 0.1 s, as an editor's "truncate silence" does."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    is_loud = frames.std(axis=1) > active_rms(samples) / 10
    return frames[np.convolve(is_loud, np.ones(6), "same") > 0].ravel()


def disturbances(data):
    """Return each disturbance by its name."""
    radio = np.concatenate([audio(row) for row in manifest(data / "home", label="radio_speech")[:8]])
    television = np.concatenate([audio(row) for row in manifest(data / "home", label="tv_talk")[:60]])
    music = np.concatenate([audio(row) for row in manifest(data / "laughs", split="test", label="music")[:8]])
    dishes = np.concatenate([audio(row) for row in manifest(data / "home", label="household")[:60]])
    rooms = [audio(row) for row in manifest(data / "rooms", split="test")]
    comedy = np.concatenate([audio(row) for row in manifest(data / "home", label="standup")[::4]])
    helpers = [
        audio(row)[2 * SAMPLE_RATE : 10 * SAMPLE_RATE]
        for row in manifest(data / "italian", task="phrases", label="control")
    ]
    helpers_octaves = np.array(list(map(octaves, helpers)))

    def playing(sound, decibels):
        return lambda samples, rng: under(samples, np.roll(sound, rng.integers(len(sound))), decibels)

    def humming(mains_hz, decibels, fall=2):
        return lambda samples, rng: under(samples, hum(len(samples), rng, mains_hz, fall=fall), decibels)

    def echo(samples, rng):
        return apply_impulse_response(samples, rooms[rng.integers(len(rooms))])

    def helper(samples, rng, *, at):
        return with_turn(samples, helpers[rng.integers(10)], at)

    def helper_of_like_pitch(samples, rng):
        nearest = np.argsort(np.abs(helpers_octaves - octaves(samples)))[:4]
        return with_turn(samples, helpers[rng.choice(nearest)], rng.random())

    def noise_after_zeros(samples, rng):
        return np.pad(add_noise(samples, rng, snr_db=15), (SAMPLE_RATE // 4, 0))

    return {
        "as recorded": lambda samples, _: samples,
        "across a room": lambda samples, rng: add_noise(echo(samples, rng), rng, snr_db=20),
        "across a quiet room": echo,
        "50 Hz hum, 15 dB under": humming(50, 15),
        "60 Hz hum, 20 dB under": humming(60, 20),
        "50 Hz buzz, 20 dB under": humming(50, 20, fall=1),
        "radio, 6 dB under": playing(radio, 6),
        "radio, 12 dB under": playing(radio, 12),
        "radio, 15 dB under": playing(radio, 15),
        "television, 20 dB under": playing(television, 20),
        "comedy, 12 dB under": playing(comedy, 12),
        "music, 15 dB under": playing(music, 15),
        "dishes, 10 dB under": playing(dishes, 10),
        "a helper first": lambda samples, rng: helper(samples, rng, at=0),
        "a helper halfway": lambda samples, rng: helper(samples, rng, at=0.5),
        "a helper of like pitch": helper_of_like_pitch,
        "noise after zeros": noise_after_zeros,
        "lost samples": lost_samples,
        "dropouts": dropouts,
        "pauses cut": pauses_cut,
        "rate labelled double": lambda samples, _: soxr.resample(samples, 2 * SAMPLE_RATE, SAMPLE_RATE),
    }
