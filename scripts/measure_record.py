#!/usr/bin/env python3
"""Time corpus/training plainly and under `record`, by turns, in both modes. Exits 1 if recording takes over twice as long.

usage: measure_record.py MSMIGRATE PYTHON_WITH_MINDSPORE
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "corpus/training"
ROUNDS = 3


def clocks() -> tuple[float, float]:
    times = os.times()
    return time.monotonic(), times.children_user + times.children_system


def seconds(command: list[str], folder: Path) -> list[float]:
    """Elapsed, and of CPU time."""
    before = clocks()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return [end - start for start, end in zip(before, clocks())]


def main(msmigrate: str, python: str) -> int:
    worst = 0.0
    with tempfile.TemporaryDirectory() as work:
        copy = shutil.copytree(PROJECT, Path(work, "training"))
        for mode, options in (("PyNative", []), ("graph", ["--graph"])):
            plain = [python, "train.py", *options]
            recorded = [msmigrate, "record", "--out", "run.rec", "--", *plain]
            rounds = [(seconds(plain, copy), seconds(recorded, copy)) for _ in range(ROUNDS)]
            for index, clock in enumerate(("elapsed", "CPU")):
                without, within = (statistics.median(times[index] for times in side) for side in zip(*rounds))
                print(f"{mode}, {clock}: {without:.1f} s plain, {within:.1f} s recorded, {within / without:.2f} times")
                worst = max(worst, within / without)
    return 0 if worst <= 2 else 1


if __name__ == "__main__":
    sys.exit(main(*map(os.path.abspath, sys.argv[1:])) if len(sys.argv) == 3 else __doc__)
