"""Tells from their signals which channels hold sound: one may be static, silent, inverted, or a playback."""

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples

Decibels = NDArray[np.floating]

_ANALYSIS_RATE = 8000  # samples are skipped down to this; aliasing does no harm to a level
_FRAME_SAMPLES = 256
_WINDOW_FRAMES = 300  # 10 s
_FLOOR_SHARE = 0.2  # of the window's frames are under the floor, so a fade-in is not the floor
_SOUND_RISE_DB = 10.0  # static and hum stay within 3 dB of their floor
_SOUND_MIN_DB = -70.0
_SILENT_DB = -92.0  # zeros, or the rounding noise of 16-bit audio
_STATIC_DB = -35.0  # no room that a laugh can be heard in is steadily this loud
_INVERTED_CORRELATION = -0.3
_SETTLING_S = 1.0  # a converter may start with zeros on every channel
_MEMORY_S = 3600.0  # for how long a microphone's channel is judged by what it once did


class ChannelLevels:
    """Each channel's levels over the last seconds, in dBFS, without DC and rumble."""

    def __init__(self, rate: float, channels: int) -> None:
        self.covariance = np.zeros((channels, channels))  # since the start
        self.floor_db = np.full(channels, -np.inf)
        self.has_sound = np.zeros(channels, bool)  # in the last push: something stood out from the floor
        self._stride = max(1, int(rate // _ANALYSIS_RATE))
        self._spare = np.empty((channels, 0), np.float32)
        self._levels_db: Decibels = np.empty((channels, 0), np.float32)

    def push(self, chunk: Samples) -> Decibels:
        """Take (frames, channels) samples, and return the (channels, frames) levels that they complete."""
        samples = np.hstack([self._spare, np.stack([channel[:: self._stride] for channel in chunk.T])])
        count = max(0, samples.shape[1] - 1) // _FRAME_SAMPLES
        self._spare = samples[:, count * _FRAME_SAMPLES :].copy()
        if not count:
            return self._levels_db[:, :0]
        slopes = np.diff(samples[:, : count * _FRAME_SAMPLES + 1])
        self.covariance += slopes @ slopes.T
        frames = slopes.reshape(len(slopes), count, _FRAME_SAMPLES)
        new: Decibels = 10 * np.log10(np.vecdot(frames, frames) / (2 * _FRAME_SAMPLES) + 1e-12)
        self._levels_db = np.hstack([self._levels_db[:, -_WINDOW_FRAMES:], new])
        levels = self._levels_db
        self.floor_db = np.sort(levels)[:, int(_FLOOR_SHARE * levels.shape[1])]
        recent = levels[:, -count - 2 :]
        thirds = [recent[:, 2:], recent[:, 1:-1], recent[:, :-2]]
        held = np.min(thirds, axis=0)  # a click is shorter
        peak_db = held.max(axis=1, initial=-np.inf)
        self.has_sound = peak_db > np.maximum(self.floor_db + _SOUND_RISE_DB, _SOUND_MIN_DB)
        return new


class ChannelMixer:
    """Averages a recording's channels that have held sound, in phase. Each may be another person's."""

    def __init__(self, rate: float, channels: int) -> None:
        self.channels = channels
        self._levels = ChannelLevels(rate, channels)
        self._had_sound = np.zeros(channels, bool)

    def mix(self, chunk: Samples) -> Samples:
        self._levels.push(chunk)
        self._had_sound |= self._levels.has_sound
        covariance = self._levels.covariance
        power = covariance.diagonal()
        used = self._had_sound if self._had_sound.any() else power >= 1e-4 * power.max()
        first = used.argmax()
        is_inverted = covariance[first] < _INVERTED_CORRELATION * np.sqrt(power * power[first])
        weights = np.where(used, np.where(is_inverted, -1, 1), 0) / used.sum()
        mono: Samples = chunk @ weights.astype(np.float32)
        return mono


class ChannelSelector:
    """Picks the channel of a microphone that hears the room, and stays with it.

    A playback channel gives itself away by falling silent while another channel has the room's noise.
    """

    def __init__(self, rate: float, channels: int) -> None:
        self.channel = 0
        self._rate, self._levels = rate, ChannelLevels(rate, channels)
        self._seconds = 0.0
        self._last_sound_s, self._last_silent_s = np.full((2, channels), -np.inf)

    def select(self, chunk: Samples) -> int:
        self._seconds += len(chunk) / self._rate
        if not (levels_db := self._levels.push(chunk)).size:
            return self.channel
        is_silent = levels_db.max(axis=1) < _SILENT_DB
        if self._seconds > _SETTLING_S or not is_silent.all():
            self._last_silent_s[is_silent] = self._seconds
        is_live = (self._last_silent_s < self._seconds - _MEMORY_S) & ~is_silent
        self._last_sound_s[self._levels.has_sound & is_live] = self._seconds
        if np.isfinite(self._last_sound_s).any():
            fit = is_live & (self._last_sound_s > self._seconds - _MEMORY_S)
        else:  # nothing has been heard yet
            is_quiet = is_live & (self._levels.floor_db < _STATIC_DB)
            fit = is_quiet if is_quiet.any() else is_live
        if fit.any() and not fit[self.channel]:
            self.channel = int(fit.argmax())
        return self.channel
