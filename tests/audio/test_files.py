import tracemalloc

import numpy as np
import pytest

from laughline.audio.files import read_file, stream_file
from laughline.errors import InputError
from tests.support.sounds import noise, write_audio

FORMATS = [
    ("a.wav", "pcm_u8", 8000),
    ("B.WAV", "pcm_s16le", 16_000),
    ("risa: ñ 笑.wav", "pcm_s24le", 44_100),
    ("a.wav", "pcm_s32le", 96_000),
    ("a.wav", "pcm_f32le", 22_050),
    ("a.flac", "flac", 48_000),
    ("a.Mp3", "libmp3lame", 44_100),
    ("a.m4a", "aac", 44_100),
    ("a.ogg", "libopus", 48_000),
    ("a.webm", "libopus", 48_000),
]


def tone(rate, channels=1):
    return np.tile(0.5 * np.sin(2 * np.pi * 440 * np.arange(3 * rate) / rate)[:, None], channels)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS)
def test_every_format_gives_the_same_sound(tmp_path, name, codec, rate, channels):
    samples = read_file(write_audio(tmp_path / name, tone(rate, channels), rate, codec))
    assert len(samples) / 16_000 == pytest.approx(3, abs=0.05)
    second = samples[16_000:32_000]
    assert np.abs(np.fft.rfft(second)).argmax() == 440
    assert second.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.07)


@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS)
def test_a_truncated_file_is_named(tmp_path, name, codec, rate):
    path = write_audio(tmp_path / name, tone(rate), rate, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        read_file(path)


def test_a_wav_written_to_a_pipe_is_whole(tmp_path):
    path = write_audio(tmp_path / "a.wav", tone(16_000))
    data = path.read_bytes()
    at = data.index(b"data") + 4
    path.write_bytes(data[:at] + b"\xff" * 4 + data[at + 4 :])
    assert len(read_file(path)) == 48_000


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"name,age\n" * 99, "not audio"), (None, "No such")]
)
def test_a_file_that_is_not_audio_is_named(tmp_path, content, cause):
    path = tmp_path / "laugh.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"laugh.wav.*{cause}"):
        read_file(path)


def test_a_playlist_opens_no_other_file(tmp_path):
    write_audio(tmp_path / "a.wav", tone(16_000))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(InputError, match=r"list\.wav"):
        read_file(tmp_path / "list.wav")


@pytest.mark.parametrize("value", [np.nan, 1e25])
def test_samples_that_cannot_be_sound_are_refused(tmp_path, value):
    with pytest.raises(InputError, match="not numbers"):
        read_file(write_audio(tmp_path / "a.wav", np.full(999, value), codec="pcm_f32le"))


def test_a_long_file_is_streamed_and_is_not_read_whole(tmp_path):
    path = write_audio(tmp_path / "a.wav", noise(300))
    tracemalloc.start()
    assert sum(map(len, stream_file(path))) == 300 * 16_000
    assert tracemalloc.get_traced_memory()[1] < 2e6
    tracemalloc.stop()
    with pytest.raises(InputError, match="limit of 10 s"):
        read_file(path, max_seconds=10)


def test_padded_and_joined_mp3_files_are_read_whole(tmp_path):
    path = write_audio(tmp_path / "a.mp3", tone(44_100), 44_100, "libmp3lame")
    path.write_bytes(path.read_bytes() * 2 + bytes(4000))
    assert len(read_file(path)) / 16_000 == pytest.approx(6, abs=0.2)
