"""The real process, on the virtual microphone."""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest

from laughline.audio.files import read_file
from laughline.device.listener import household
from laughline.sample import SAMPLE_FILE
from tests.support.commands import LAUGHLINE, laughline, wait_for
from tests.support.environment import missing, program
from tests.support.listening import listening
from tests.support.microphone import VirtualMicrophone
from tests.support.rig import FOUR_LAUGHS, ONE_LAUGH
from tests.support.sounds import noise


@pytest.fixture
def listener(microphone, tmp_path):
    microphone.play(noise(300, -66))
    with listening(tmp_path / "state", microphone.environment) as listener:
        listener.wait_until("listening")
        yield listener


def test_laughs_amid_speech_are_counted_and_nothing_else_is_kept(listener, microphone, shared):
    speech = read_file(shared / "data/laughs/test/librispeech/4088.opus")[:128_000]
    microphone.play(np.concatenate([speech, FOUR_LAUGHS])).wait()
    wait_for(lambda: listener.status().laughs >= 4)
    listener.stop()

    status = json.loads(laughline("status", "--json", "--state-dir", listener.state_dir).stdout)
    assert (status["state"], status["laughs"], status["overruns"]) == ("not_running", 4, 0)
    assert status["listening_seconds"] > 30
    assert [path.name for path in listener.state_dir.iterdir()] == ["laughline.db"]
    assert (listener.state_dir / "laughline.db").stat().st_size < 100_000
    assert not re.search(r"\d", listener.log), "a log line with a number in it might tell of a laugh"
    assert_only_aggregates(listener.state_dir / "laughline.db")


def assert_only_aggregates(database):
    with sqlite3.connect(database) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in connection.execute(f"SELECT * FROM {table}"):
                assert table in ("device", "hours", "days", "models")
                assert all(
                    len(value) < 1000 if isinstance(value, str) else not isinstance(value, bytes)
                    for value in row
                )


def test_the_listener_opens_no_network_socket_and_writes_only_its_state(microphone, tmp_path):
    if subprocess.run([program("unshare"), "-rn", "true"]).returncode:
        missing("network namespaces are not allowed here")
    state = tmp_path / "state"
    strace = [program("strace"), "-ff", "--seccomp-bpf", "-e", "%network,%file", "-o", tmp_path / "trace"]
    # Nothing but the way to the microphone: `CI` alone would hide onnxruntime's telemetry.
    environment = microphone.variables | {"PYTHONDONTWRITEBYTECODE": "1"}
    microphone.play(noise(300, -66))
    with listening(state, environment, wrapper=[program("unshare"), "-rn", *strace]) as listener:
        listener.wait_until("listening", 30)
        microphone.play(ONE_LAUGH).wait()
        wait_for(lambda: listener.status().laughs)
        tracer = listener.process.pid
        os.kill(int(Path(f"/proc/{tracer}/task/{tracer}/children").read_text()), signal.SIGTERM)
        assert listener.process.wait(15) == 0

    calls = "".join(trace.read_text() for trace in tmp_path.glob("trace.*"))
    assert set(re.findall(r"socket(?:pair)?\((\w+)", calls)) == {"AF_UNIX"}
    changing = r"O_WRONLY|O_RDWR|O_CREAT|\b(mkdir|rename|link|symlink|mknod|creat|truncate)(at2?)?\("
    done = [line for line in calls.splitlines() if re.search(changing, line) and "= -1" not in line]
    paths = {re.search(r'"(.*?)"', line)[1] for line in done}
    assert str(state / "laughline.db") in paths
    # As PortAudio looks for sound servers, their client libraries make scratch files.
    # The unit forbids those.
    scratch = ("/dev/shm/jack_db-", f"{microphone.home}/pulse", f"{microphone.home}/.config")
    assert {
        path for path in paths if not path.startswith((str(state), "/dev/null", "/dev/snd/", *scratch))
    } == set()
    assert all(not path.stat().st_mode & 0o007 for path in [state, *state.iterdir()])


def test_mute_closes_the_stream_before_it_returns_and_holds_through_a_restart(listener, microphone):
    assert not (listener.state_dir / "control.sock").stat().st_mode & 0o007
    assert microphone.is_open
    assert household.mute(listener.settings).state == "muted"
    wait_for(lambda: not microphone.is_open, 1)
    listener.stop()
    with listening(listener.state_dir, microphone.environment) as restarted:
        restarted.wait_until("muted")
        microphone.play(ONE_LAUGH).wait()
        assert not microphone.is_open
        assert "Unmuted" in laughline("unmute", "--state-dir", listener.state_dir).stdout
        restarted.wait_until("listening")
        assert restarted.status().laughs == 0


def test_a_second_listener_is_refused(listener, microphone):
    second = laughline("listen", "--state-dir", listener.state_dir, env=microphone.environment, status=1)
    assert "another listener" in second.stderr
    assert listener.status().state == "listening"


def test_a_deleted_socket_is_made_again(listener):
    (listener.state_dir / "control.sock").unlink()
    assert listener.status().state != "not_running"
    listener.wait_until("listening")


def test_a_bad_request_gets_an_error_and_the_listener_carries_on(listener):
    for request in (b"\xff\n", b"[]\n", b'{"command": "mute", "seconds": "x"}\n', b'{"command": 1}\n'):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(listener.state_dir / "control.sock"))
            client.sendall(request)
            assert "error" in json.loads(client.recv(4096))
    assert listener.status().state == "listening"


def test_it_recovers_when_the_sound_server_dies(listener, microphone):
    microphone.stop()
    listener.wait_until("microphone_dead")
    assert listener.status().state == "deaf"
    microphone.start()
    microphone.play(noise(60, -66))
    listener.wait_until("listening")
    microphone.play(ONE_LAUGH).wait()
    wait_for(lambda: listener.status().laughs == 1)
    assert listener.status().coverage_seconds["microphone_dead"] > 2


def test_it_recovers_from_a_frozen_sound_server_and_can_stop_during_one(listener, microphone):
    microphone.server.send_signal(signal.SIGSTOP)
    listener.wait_until("microphone_dead")
    wait_for(lambda: listener.status().coverage_seconds.get("microphone_dead", 0) > 8)
    microphone.server.send_signal(signal.SIGCONT)
    listener.wait_until("listening")
    assert listener.status().coverage_seconds["microphone_dead"] > 5
    microphone.server.send_signal(signal.SIGSTOP)
    listener.wait_until("microphone_dead")
    listener.stop()


def test_it_waits_for_a_microphone_that_is_absent_at_start_and_calls_zeros_dead(tmp_path):
    with VirtualMicrophone(rate=48_000, channels=2) as microphone:
        microphone.stop()
        with listening(tmp_path / "state", microphone.environment, "--device", "DEFAULT") as listener:
            assert "not connected" in listener.wait_until("microphone_dead").detail
            microphone.start()
            wait_for(lambda: "only zeros" in listener.status().listener.detail)
            microphone.play(noise(60, -66))
            listener.wait_until("listening")
            microphone.play(ONE_LAUGH).wait()
            wait_for(lambda: listener.status().laughs == 1)


def test_audio_lost_while_the_process_is_starved_is_an_overrun(microphone, tmp_path):
    microphone.play(noise(300, -66))
    # It needs a process group of its own. If the test runner's group is orphaned while a member is stopped,
    # the kernel sends SIGHUP, on which the listener exits.
    with listening(tmp_path / "state", microphone.environment, process_group=0) as listener:
        listener.wait_until("listening")
        listener.process.send_signal(signal.SIGSTOP)
        microphone.play(noise(16, -66)).wait()  # more than the ring buffer holds
        listener.process.send_signal(signal.SIGCONT)
        listener.wait_until("listening")
        status = listener.status()
    assert status.overruns >= 1
    assert status.coverage_seconds["overrun"] > 3


def test_the_room_is_heard_beside_a_static_channel_and_an_offset_at_48_khz(tmp_path):
    with VirtualMicrophone(rate=48_000, channels=2) as microphone:
        microphone.play(np.column_stack([noise(120, -14, seed=1), noise(120, -66) + 0.1]))
        with listening(tmp_path / "state", microphone.environment) as listener:
            listener.wait_until("listening")
            assert "2ch 48000Hz" in microphone.recordings
            microphone.play(np.column_stack([0 * ONE_LAUGH, ONE_LAUGH])).wait()
            wait_for(lambda: listener.status().laughs == 1)


def test_the_series_changes_with_the_microphone_behind_default(listener, microphone):
    assert listener.status().listener.microphone == "mic.monitor"
    microphone.add_default("other")
    wait_for(lambda: listener.status().listener.microphone == "other.monitor")
    microphone.play(noise(60, -66), "other")
    microphone.play(np.concatenate([noise(2, -66), ONE_LAUGH]), "other").wait()
    wait_for(lambda: listener.status().laughs == 1)
    listener.stop()
    with sqlite3.connect(listener.state_dir / "laughline.db") as connection:
        assert connection.execute("SELECT DISTINCT microphone FROM days").fetchall() == [("other.monitor",)]


def test_behind_a_noise_gate_silence_is_listening_and_doctor_warns(microphone, tmp_path):
    with listening(tmp_path / "state", microphone.environment) as listener:
        listener.wait_until("microphone_dead")
        microphone.play(ONE_LAUGH).wait()
        wait_for(lambda: listener.status().laughs == 1)
        wait_for(lambda: listener.status().coverage_seconds.get("microphone_dead", 0) < 0.01)  # it has closed
        (settings := tmp_path / "settings.toml").write_text("trust_clock = true")
        report = laughline("doctor", "--state-dir", listener.state_dir, "--settings", settings).stdout
        assert re.search(r"warning +microphone +a noise gate", report)
        assert listener.status().coverage_seconds.get("microphone_dead", 0) == pytest.approx(0, abs=0.01)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", disk]).returncode:
        missing("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_nothing_and_mute_still_works(microphone, small_disk):
    microphone.play(noise(300, -66))
    with listening(small_disk, microphone.environment) as listener:
        listener.wait_until("listening")
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(2**21))
        microphone.play(ONE_LAUGH).wait()
        wait_for(lambda: listener.status().listener.unsaved_laughs == 1)
        assert "held in memory" in listener.status().problems[0]
        assert household.mute(listener.settings).state == "muted"
        (small_disk / "filler").unlink()
        wait_for(lambda: "writing again" in listener.log, 15)
        listener.stop()
    assert listener.status().laughs == 1
    assert listener.status().listener.mute is not None


def test_a_disk_that_is_read_only_at_start_is_written_later(microphone, small_disk, tmp_path):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    microphone.play(noise(300, -66))
    command = [*LAUGHLINE, "listen", "--state-dir", small_disk]
    with subprocess.Popen(command, env=microphone.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = iter(process.stderr)
            assert any("held in memory" in line for line in log)
            assert any("listening to" in line for line in log)
            microphone.play(ONE_LAUGH).wait()
            subprocess.run(["mount", "-o", "remount,rw", small_disk], check=True)
            assert any("writing again" in line for line in log)
        finally:
            process.terminate()
    assert json.loads(laughline("status", "--json", "--state-dir", small_disk).stdout)["laughs"] == 1


def test_systemd_is_told_of_readiness_and_progress(microphone, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address := str(microphone.home / "notify"))
        manager.settimeout(20)
        with listening(tmp_path / "state", microphone.environment | {"NOTIFY_SOCKET": address}) as listener:
            assert b"READY=1" in manager.recv(999)
            assert b"WATCHDOG=1" in manager.recv(999)
            listener.stop()


def test_monitor_and_doctor_see_through_the_running_listener(listener, microphone):
    command = [*LAUGHLINE, "monitor", "--state-dir", listener.state_dir]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as monitor:
        try:
            assert re.search(r"level +-\d+ dBFS +floor +-\d+ dBFS", monitor.stdout.readline())
            microphone.play(ONE_LAUGH)
            assert any("accepted: a laugh" in monitor.stdout.readline() for _ in range(20))
        finally:
            monitor.send_signal(signal.SIGINT)
    (settings := listener.state_dir.with_name("settings.toml")).write_text("trust_clock = true")
    report = laughline("doctor", "--json", "--state-dir", listener.state_dir, "--settings", settings).stdout
    assert [finding["result"] for finding in json.loads(report)] == ["ok"] * 8


def test_monitor_shows_a_level_at_a_walk_up_kiosk_whose_microphone_is_closed(microphone, tmp_path):
    (settings := tmp_path / "settings.toml").write_text("[kiosk]\nwalk_up = true")
    microphone.play(noise(300, -66))
    with listening(tmp_path / "state", microphone.environment, "--settings", settings) as listener:
        wait_for(lambda: listener.status().listener.reason == "ambient_off")
        command = [*LAUGHLINE, "monitor", "--state-dir", listener.state_dir, "--settings", settings]
        with subprocess.Popen(
            command, env=microphone.environment, stdout=subprocess.PIPE, text=True
        ) as monitor:
            try:
                assert any("dBFS" in monitor.stdout.readline() for _ in range(20))
            finally:
                monitor.send_signal(signal.SIGINT)


def test_doctor_names_each_failure_and_stores_nothing(microphone, tmp_path):
    report = laughline(
        "doctor", "--state-dir", tmp_path / "state", env=microphone.environment, status=1
    ).stdout
    assert re.search(r"failed +service +not running; run", report)
    assert re.search(r"failed +microphone +the microphone gives only zeros; check", report)
    assert not (tmp_path / "state").exists()
    assert "default" in laughline("devices", env=microphone.environment).stdout


def test_erase_works_on_a_full_disk(small_disk):
    laughline("listen", "--input", SAMPLE_FILE, "--state-dir", small_disk)
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(2**21))
    laughline("erase", "--yes", "--state-dir", small_disk)
    assert [path.name for path in small_disk.iterdir()] == ["filler"]


def test_the_listener_loads_no_decoder_and_no_training_library(listener):
    libraries = Path(f"/proc/{listener.process.pid}/maps").read_text()
    assert "libportaudio" in libraries
    assert not re.findall(r"libavcodec|/scipy/|/sklearn/|/pandas/", libraries)
