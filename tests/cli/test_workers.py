import json
import os
import signal
import subprocess
import sys

import pytest

from laughline.audio.folders import with_folders_opened
from laughline.data.errors import InputError
from tests.support.commands import laughline, wait_for
from tests.support.sounds import noise, write_audio

several_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")

# Each of two workers prints its process id, and then waits for a signal.
STUCK = """
import os, signal, sys
from pathlib import Path
from laughline.cli.progress import each_file
def work(path, _):
    os.write(1, b"%d\\n" % os.getpid())
    signal.pause()
list(each_file([Path("a"), Path("b")], work, parallel=True))
"""


def test_a_folder_gives_what_its_recordings_give_one_by_one_and_a_bad_one_is_named(tmp_path):
    (tmp_path / "under").mkdir()
    paths = [write_audio(tmp_path / name, noise(n, seed=n)) for n, name in [(9, "a.WAV"), (1, "under/b.wav")]]
    for name in ("._a.wav", "notes.txt", "empty.wav"):
        (tmp_path / name).touch()
    result = laughline("features", tmp_path, "--json", status=1)
    assert result.stderr == f"laughline: {tmp_path / 'empty.wav'}: the file is empty\n"
    assert result.stdout == "".join(laughline("features", path, "--json").stdout for path in paths)


def test_a_folder_with_no_recordings_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no recordings"):
        with_folders_opened([tmp_path])


def test_standard_input_is_read_beside_a_file(tmp_path):
    with (path := write_audio(tmp_path / "a.wav", noise(1))).open("rb") as piped:
        first, second = laughline("features", path, "-", "--json", stdin=piped).stdout.splitlines()
    assert json.loads(first)["features"] == json.loads(second)["features"]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state[:1] not in ("", "Z")


@several_cores
@pytest.mark.parametrize("ended", ["interrupted", "killed", "a worker killed"])
def test_files_are_worked_on_at_once_and_no_worker_outlives_the_command(ended):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + STUCK
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as command:
        workers = {int(command.stdout.readline()) for _ in range(2)}
        assert len(workers - {command.pid}) == 2
        target = min(workers) if ended == "a worker killed" else command.pid
        os.kill(target, signal.SIGINT if ended == "interrupted" else signal.SIGKILL)
        assert ("a worker was killed" in command.communicate(timeout=60)[1]) == (ended == "a worker killed")
    wait_for(lambda: not any(map(is_running, workers)))


def test_stopping_while_workers_send_large_results_does_not_hang():
    code = """
from laughline.host.workers import forked
for _ in range(30):
    with forked(bytes, 2) as submit:
        assert len([submit(2_000_000) for _ in range(50)][0].result()) == 2_000_000
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
