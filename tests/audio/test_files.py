import os
import struct
import subprocess
import threading
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest

from laughline.audio.files import read_file, read_recording, stream_file
from laughline.data.errors import InputError
from laughline.sample import SAMPLE_FILE
from tests.support.commands import LAUGHLINE, laughline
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


def with_field(path, offset, value):
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, offset, value)
    path.write_bytes(data)
    return path


@pytest.fixture
def wav(tmp_path):
    return write_audio(tmp_path / "a.wav", tone(16_000))


def through_pipe(path):
    os.mkfifo(pipe := path.with_name("pipe"))
    threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()], daemon=True).start()
    return pipe


@pytest.mark.parametrize("route", [str, through_pipe])
@pytest.mark.parametrize("stated_bytes", [0, 32_000, 96_000 + 44])
def test_a_wav_whose_header_has_the_wrong_length_is_read_whole(wav, stated_bytes, route):
    whole = read_file(wav)
    with_field(wav, wav.read_bytes().index(b"data") + 4, stated_bytes)
    np.testing.assert_array_equal(read_file(route(wav)), whole)


@pytest.mark.parametrize("tag", [b"LIST\x88\x13\0\0", b"id3 \x88\x13\0\0", b"ID3\3\0\0\0\0", b"TAGA song"])
def test_a_tag_after_a_wavs_audio_is_not_sound(wav, tag):
    wav.write_bytes(wav.read_bytes() + tag + b"\xe9" * 5000)
    assert len(read_file(wav)) == 48_000


def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path):
    path = write_audio(tmp_path / "a.flac", tone(16_000), codec="flac")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9vf"))
    assert len(read_file(path)) == 48_000


def test_wav_files_joined_byte_by_byte_are_refused(wav):
    wav.write_bytes(wav.read_bytes() * 2)
    with pytest.raises(InputError, match="joined"):
        read_file(wav)


def test_an_aiff_whose_header_states_too_little_is_refused(tmp_path):
    path = write_audio(tmp_path / "a.aiff", tone(16_000), codec="pcm_s16be")
    assert len(read_file(path)) == 48_000
    path.write_bytes(path.read_bytes() + path.read_bytes()[-32_000:])
    with pytest.raises(InputError, match="states less"):
        read_file(path)


@pytest.mark.parametrize("rate", [0, 1, 4_000_000_000])
def test_an_impossible_rate_is_named(wav, rate):
    with pytest.raises(InputError, match=f"a.wav: a sample rate of {rate} Hz"):
        read_file(with_field(wav, 24, rate))


def test_gsm_with_a_padding_byte_is_read(tmp_path):
    layout = struct.pack("<HHIIHHHH", 0x31, 1, 8000, 1625, 65, 0, 2, 320)
    body = b"WAVEfmt \x14\0\0\0" + layout + b"data" + struct.pack("<I", 65 * 25 + 1) + bytes(65 * 25 + 1)
    (tmp_path / "a.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert len(read_file(tmp_path / "a.wav")) == 16_000


def test_amr_is_read_unless_its_pauses_were_suppressed(tmp_path):
    speech, pause = b"\x3c" + bytes(31), b"\x44" + bytes(5) + b"\x7c" * 7
    (path := tmp_path / "a.amr").write_bytes(b"#!AMR\n" + speech * 50)
    assert len(read_file(path)) == 16_000
    path.write_bytes(path.read_bytes() + pause)
    with pytest.raises(InputError, match="silence suppression"):
        read_file(path)


def test_the_default_track_is_the_one_that_is_read(tmp_path):
    with av.open(str(path := tmp_path / "a.m4a"), "w") as container:
        tracks = [container.add_stream("aac", rate=16_000, layout="mono") for _ in range(2)]
        tracks[1].disposition = av.stream.Disposition.default.value
        for gain, track in enumerate(tracks):
            frame = av.AudioFrame.from_ndarray(np.float32(gain * tone(16_000).T.copy()), "fltp", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux([*track.encode(frame), *track.encode(None)])
    assert read_file(path).std() == pytest.approx(0.5 / np.sqrt(2), rel=0.07)


def test_recordings_of_different_formats_that_were_joined_are_read_at_their_own_rates(tmp_path):
    path = tmp_path / "a.mp3"
    formats = [(44_100, 2), (22_050, 1)]
    path.write_bytes(
        b"".join([write_audio(path, tone(*f), f[0], "libmp3lame").read_bytes() for f in formats])
    )
    samples, _, rate, _ = read_recording(path)
    assert (len(samples) / 16_000, rate) == (pytest.approx(6, abs=0.2), 22_050)
    for start in (16_000, 64_000):
        assert np.abs(np.fft.rfft(samples[start : start + 16_000])).argmax() == 440


@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS)
def test_a_pipe_gives_what_its_file_does(tmp_path, name, codec, rate):
    path = write_audio(tmp_path / name, tone(rate), rate, codec)
    named, piped = read_recording(path), read_recording(through_pipe(path))
    np.testing.assert_allclose(piped.samples[:47_000], named.samples[:47_000], atol=1e-6)
    assert (piped.rate, piped.is_lossy) == (rate, not codec.startswith(("pcm", "flac")))


def test_a_dash_is_standard_input():
    result = subprocess.run([*LAUGHLINE, "scan", "-"], input=SAMPLE_FILE.read_bytes(), capture_output=True)
    assert b"-: 4 laughs" in result.stdout


def test_an_offset_is_removed(tmp_path):
    faint = noise(10, -60)
    path = write_audio(tmp_path / "a.wav", faint - 0.05, codec="pcm_f32le")
    np.testing.assert_allclose(read_file(path), faint, atol=2e-5)


def test_a_file_that_is_replayed_under_several_names_counts_once(tmp_path):
    (copy := tmp_path / "copy.flac").write_bytes(SAMPLE_FILE.read_bytes())
    (link := tmp_path / "link.flac").symlink_to(copy)
    other = write_audio(tmp_path / "other.wav", noise(1))
    result = laughline(
        "listen", "--state-dir", tmp_path / "state", "--input", SAMPLE_FILE, copy, other, link, copy
    )
    assert (result.stdout.count("s, replayed"), result.stderr.count("counts once")) == (2, 3)


def test_reading_starts_no_thread_that_would_hang_a_forked_process():
    before = set(Path("/proc/self/task").iterdir())
    for _ in stream_file(SAMPLE_FILE):
        assert set(Path("/proc/self/task").iterdir()) <= before
