"""The real microphone code and listener, over a fake PortAudio and on a fake clock."""

import sys

import numpy as np
import pytest

from laughline.audio import routing
from laughline.audio.devices import InputDevice, MicrophoneError, choose, list_microphones
from laughline.audio.microphone import LONG_BLOCK_S, QUICK_BLOCK_S, Microphone
from laughline.data.records import Coverage
from laughline.device.clock import Clock
from laughline.device.listener.listener import Listener
from laughline.device.listener.requests import answer
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline
from tests.support.commands import wait_for
from tests.support.portaudio import FakePortAudio, faint_tone
from tests.support.rig import FOUR_LAUGHS
from tests.support.sounds import noise


@pytest.fixture
def portaudio(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := FakePortAudio())
    monkeypatch.setattr("laughline.audio.microphone._RETRY_S", 0.01)
    monkeypatch.setattr(routing, "ROOT", tmp_path / "root")
    monkeypatch.setattr(routing, "server_route", lambda: None)
    return fake


class Home:
    def __init__(self, portaudio, state_dir, name, channel):
        self.portaudio, self.seconds, self.microphone = portaudio, 0.0, Microphone(name, channel)
        clock = Clock(read=lambda: (1.8e9 + self.seconds, self.seconds), synchronised=lambda: True)
        self.listener = Listener(Settings(state_dir=str(state_dir)), Pipeline(None), self.microphone, clock)
        self.listener.tick()

    def run(self, seconds):
        """Return the listener's condition after this long."""
        for _ in range(round(seconds * 2)):
            wait_for(lambda: self.microphone.is_open or self.microphone.fault)
            self.portaudio.deliver(0.5)
            self.seconds += 0.5
            self.listener.tick()
        return self.listener.condition

    def total(self, field, **key):
        rows = [row for row in self.listener.writer.tally.records.values() if isinstance(row, Coverage)]
        return sum(getattr(row, field) for row in rows if all(getattr(row, k) == v for k, v in key.items()))


@pytest.fixture
def home(portaudio, tmp_path):
    homes = []
    yield lambda name="usb", channel=None: homes.append(Home(portaudio, tmp_path, name, channel)) or homes[-1]
    assert all(home.microphone.close(30) for home in homes)


def one_reading(portaudio, name=None):
    microphone = Microphone(name)
    microphone.want(True)
    wait_for(lambda: microphone.is_open)
    portaudio.deliver(1.5)
    samples, stream = microphone.read().samples, portaudio.stream
    assert microphone.close(30)
    return microphone.name, samples, stream


@pytest.mark.parametrize(("rate", "channels"), [(48_000, 1), (16_000, 2), (44_100, 4)])
def test_any_rate_and_channel_count_becomes_16_khz_mono_with_no_offset(portaudio, rate, channels):
    portaudio.plug("USB Audio", rate, channels, sound=lambda *where: faint_tone(*where) - 0.05)
    _, samples, _ = one_reading(portaudio)
    assert np.abs(np.fft.rfft(samples[:16_000])).argmax() == 1000
    assert abs(samples.mean()) < 1e-5


def playing(*channels):
    return lambda frames, *_: np.column_stack([np.take(each, frames, mode="wrap") for each in channels])


STATIC, ROOM = noise(40, -14, seed=1).clip(-1, 1), noise(40, -66)
PLAYBACK = np.concatenate([np.zeros(32_000), FOUR_LAUGHS, np.zeros(160_000)])
LAUGHING = ROOM[: len(PLAYBACK)] + PLAYBACK


@pytest.mark.parametrize(
    ("channels", "setting", "laughs"),
    [((STATIC, LAUGHING), None, 4), ((PLAYBACK, ROOM), None, 0), ((ROOM, PLAYBACK), 2, 4)],
    ids=["static first", "playback first", "as set"],
)
def test_laughs_are_counted_on_the_rooms_channel_alone(portaudio, home, channels, setting, laughs):
    portaudio.plug("USB Audio", channels=2, sound=playing(*channels))
    device = home(channel=setting)
    assert device.run(33).reason == "listening"
    assert device.total("laughs") == laughs


def test_a_channel_that_the_microphone_lacks_is_named(portaudio, home):
    portaudio.plug("USB Audio", channels=2)
    assert "`channel` is 3, but 'USB Audio' has only 2" in home(channel=3).run(1).detail


def test_a_replugged_microphone_is_found_at_its_new_index_and_no_other_is_used(portaudio, home):
    usb = portaudio.plug("USB Audio", 48_000)
    device = home()
    assert device.run(2).reason == "listening"
    portaudio.plug("USB Webcam")
    portaudio.plugged.remove(usb)
    assert "'USB Audio' is not connected" in device.run(10).detail
    portaudio.plug("USB Audio", 48_000)
    wait_for(lambda: device.microphone.is_open)
    assert device.run(2).reason == "listening"
    assert set(portaudio.opened) == {"USB Audio"}
    assert device.total("seconds", microphone="USB Audio", reason="microphone_dead") == pytest.approx(10)


def test_an_overflow_is_counted_and_listening_goes_on(portaudio, home):
    portaudio.plug("USB Audio")
    device = home()
    device.run(2)
    portaudio.overflow = True
    device.run(0.5)
    portaudio.overflow = False
    device.run(2)
    assert (device.total("overruns"), device.total("seconds", reason="listening")) == (1, pytest.approx(4))


def test_blocks_are_short_only_while_someone_watches(portaudio, home):
    portaudio.plug("USB Audio")
    device = home()
    device.run(2)
    assert portaudio.stream.block_s == LONG_BLOCK_S
    answer(device.listener, {"command": "monitor"})
    device.run(1)
    assert portaudio.stream.block_s == QUICK_BLOCK_S
    device.run(5)
    assert portaudio.stream.block_s == LONG_BLOCK_S
    assert (device.total("overruns"), device.total("seconds", reason="listening")) == (0, pytest.approx(8))


def test_an_ambiguous_name_is_refused_and_an_exact_one_wins():
    devices = [
        InputDevice(name, index, 1, 48_000, False) for index, name in enumerate(["USB", "USB 2", "USB 22"])
    ]
    assert choose(devices, "usb (hw:3,0)").index == 0
    with pytest.raises(MicrophoneError, match="USB 2, USB 22"):
        choose(devices, "b 2")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def in_sockets(*ports):
    for card, port in enumerate(ports):
        (interface := routing.ROOT / f"sys/devices/usb1/{port}/{port}:1.0").mkdir(parents=True, exist_ok=True)
        link(routing.ROOT / f"sys/class/sound/card{card}/device", interface)


def test_two_microphones_of_one_name_are_told_apart_by_their_sockets(portaudio):
    portaudio.plug("USB Audio")
    second = portaudio.plug("USB Audio", 48_000)
    in_sockets("1-1.2", "1-1.3")
    assert [device.name for device in list_microphones()] == ["USB Audio @ 1-1.2", "USB Audio @ 1-1.3"]
    with pytest.raises(MicrophoneError, match="several"):
        choose(list_microphones(), "USB Audio")
    assert choose(list_microphones(), "USB Audio (hw:1,0)").index == 1

    del portaudio.plugged[0]
    in_sockets("1-1.3")
    name, _, stream = one_reading(portaudio, "USB Audio @ 1-1.3")
    assert (name, stream.device) == ("USB Audio @ 1-1.3", second)
    with pytest.raises(MicrophoneError, match="not connected"):
        choose(list_microphones(), "USB Audio @ 1-1.2")


@pytest.mark.parametrize(
    ("alias", "card", "series"), [("default", 1, "Webcam"), ("default", 2, "Array"), ("lounge", 2, "lounge")]
)
def test_an_alias_is_opened_in_its_cards_format_and_default_takes_its_name(portaudio, alias, card, series):
    portaudio.plug(alias, 44_100, 128, is_alias=True)
    portaudio.plug("Webcam")
    portaudio.plug("Array")
    link(routing.ROOT / "proc/self/fd/7", f"/dev/snd/pcmC{card}D0c")
    (stated := routing.ROOT / f"proc/asound/card{card}/pcm0c/sub0").mkdir(parents=True)
    (stated / "hw_params").write_text("format: S16_LE\nsubformat: STD\nchannels: 6\nrate: 32000 (32000/1)\n")
    name, _, stream = one_reading(portaudio, alias)
    assert (name, stream.rate, stream.channels) == (series, 32_000, 6)
