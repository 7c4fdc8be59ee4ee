"""A stand-in for sounddevice, for the faults that a virtual microphone cannot have."""

import threading
import time
from types import SimpleNamespace

import numpy as np


class PortAudioError(Exception):
    pass


class FakePortAudio:
    """`plugged` is what is connected. As in PortAudio, the list changes only at initialisation."""

    PortAudioError = PortAudioError

    def __init__(self):
        self.plugged, self.opened, self.overflow = [], [], False
        self.default = SimpleNamespace(device=[0, 0])
        self._initialized, self._listed = 0, []

    def plug(self, name, rate=16_000, channels=1):
        self.plugged.append({"name": name, "default_samplerate": rate, "max_input_channels": channels})
        return self.plugged[-1]

    def _terminate(self):
        self._initialized = 0

    def _initialize(self):
        self._initialized, self._listed = 1, list(self.plugged)

    def query_devices(self):
        return [
            device | {"index": index, "name": f"{device['name']} (hw:{index},0)"}
            for index, device in enumerate(self._listed)
        ]

    def InputStream(self, *, device, samplerate, channels, blocksize, callback, **_):  # noqa: N802
        found, closed = self._listed[device], threading.Event()
        if (samplerate, channels) != (found["default_samplerate"], found["max_input_channels"]):
            raise PortAudioError("Invalid sample rate")
        self.opened.append(found["name"])

        def deliver():
            rng, started, frames = np.random.default_rng(0), time.monotonic(), 0
            while not closed.wait(started + (frames + blocksize) / samplerate - time.monotonic()):
                tone = 0.002 * np.sin(2 * np.pi * 1000 * (frames + np.arange(blocksize)) / samplerate)
                block = (tone[:, None] + rng.normal(0, 1e-4, (blocksize, channels))).astype(np.float32)
                if any(found is device for device in self.plugged):
                    callback(block, blocksize, None, SimpleNamespace(input_overflow=self.overflow))
                frames += blocksize

        return SimpleNamespace(start=threading.Thread(target=deliver, daemon=True).start, close=closed.set)
