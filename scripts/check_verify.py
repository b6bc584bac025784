#!/usr/bin/env python3
"""Record corpus/training on MindSpore 2.0, and verify it on 2.10.

usage: check_verify.py MSMIGRATE PYTHON_WITH_2.0 PYTHON_WITH_2.10
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1] / "corpus/training"


class Upgrade:
    """A copy of the project, with a recording of `train.py` on the old release."""

    def __init__(self, folder: Path, *options: str) -> None:
        self.msmigrate, old, self.new = map(os.path.abspath, sys.argv[1:])
        self.folder = shutil.copytree(PROJECT, folder)
        self.script = ["train.py", *options]
        self.run(0, "record", "--out", "run.rec", "--", old, *self.script)

    def run(self, code: int, *arguments: str) -> str:
        command = [self.msmigrate, *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)
        require(result.returncode == code, f"{command} exits with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def migrate(self, *options: str) -> None:
        self.run(0, "--from", "2.0", "--to", "2.10", *options)

    def verify(self, code: int) -> Any:
        return json.loads(self.run(code, "verify", "run.rec", "--format", "json", "--", self.new, *self.script))


def require(condition: bool, message: object) -> None:
    if not condition:
        sys.exit(f"FAIL {message}")


def check_same(folder: Path, *options: str) -> None:
    upgrade = Upgrade(folder, *options)
    upgrade.migrate()
    result = upgrade.verify(0)
    compared = result["compared"]
    require(compared["calls"] > 0 and compared["gradients"] > 0 and compared["optimizer_steps"] == 3, compared)
    require((compared["compiled_calls"] > 0) == ("--graph" in options), compared)
    require(not result["notes"], result["notes"])
    print(f"ok   the same in {folder.name} mode: {compared}")


def check_division(folder: Path) -> None:
    upgrade = Upgrade(folder, "--positions", "int32")
    upgrade.migrate()
    differences = upgrade.verify(1)["differences"]
    places = [(one["class"], one["path"], one["line"]) for one in differences]
    require(places == [("Buckets", "model.py", 12)], differences)
    require([rule["rule"] for rule in differences[0]["rules"]] == ["integer-division"], differences)
    upgrade.migrate("--recording", "run.rec")
    upgrade.verify(0)
    print("ok   the division of integers is traced to its cell, repaired with the recording, and then the same")


def main() -> None:
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(2) as pool:
        checks = [
            pool.submit(check_division, Path(work, "division")),
            pool.submit(check_same, Path(work, "PyNative")),
            pool.submit(check_same, Path(work, "graph"), "--graph"),
        ]
        for check in checks:
            check.result()


if __name__ == "__main__":
    main() if len(sys.argv) == 4 else sys.exit(__doc__)
