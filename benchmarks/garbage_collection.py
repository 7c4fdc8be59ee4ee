"""What a short command saves by pausing the garbage collector while it imports.

    python -m benchmarks.garbage_collection

The pause is worth its lines only while it saves a tenth of the CPU time of a command that people wait for.
"""

import resource
import subprocess
import sys
from tempfile import TemporaryDirectory

import numpy as np

from laughline.sample import SAMPLE_FILE

PAUSED = "from laughline.cli.main import main; main()"
RUNNING = f"import gc; gc.disable = lambda: None; {PAUSED}"
REPEATS = 11


def cpu_seconds(program, arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    with TemporaryDirectory() as state:
        for command in (["status"], ["scan", SAMPLE_FILE]):
            arguments = [*command, "--state-dir", state]
            times = [[cpu_seconds(each, arguments) for each in (PAUSED, RUNNING)] for _ in range(REPEATS)]
            paused, running = np.median(times, axis=0)
            print(f"{command[0]:8}{paused:.3f} s against {running:.3f} s: {1 - paused / running:.0%} saved")


if __name__ == "__main__":
    main()
