#!/usr/bin/env python3
"""Migrate corpus/behaviour with one rule switched off at a time, and see whether `verify` names the cell that it harms.

usage: measure_verify.py MSMIGRATE PYTHON_WITH_2.0 PYTHON_WITH_2.10
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "corpus/behaviour"
# Each rule, with the class of the cell that needs it.
RULES = {
    "integer-division": "Halves",
    "tensor-sum-type": "Lengths",
    "tensor-cumprod-type": "Strides",
    "transpose-two-axes": "Projection",
    "tensor-trace-type": "Diagonal",
    "is-close-nan": "Repeats",
    "clamp-integers": "Window",
    "range-type": "Positions",
    "optimizer-step-count": "Descent",
    "graph-add-in-place": "Offset",
}


def run(command: list[str], folder: Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{command} failed:\n{result.stderr}")
    return result.stdout


def differences(msmigrate: str, python: str, recorded: Path, ignored: str | None) -> dict[str, list[str]]:
    """The classes of the cells that differ, each with the rules that `verify` names for it."""
    copy = shutil.copytree(recorded, recorded.with_name(ignored or "all"))
    options = ["--ignore", ignored] if ignored else []
    run([msmigrate, "--from", "2.0", "--to", "2.10", "--recording", "run.rec", *options], copy)
    result = json.loads(run([msmigrate, "verify", "run.rec", "--format", "json", "--", python, "main.py"], copy))
    return {one["class"]: [rule["rule"] for rule in one["rules"]] for one in result["differences"]}


def main(msmigrate: str, old_python: str, new_python: str) -> int:
    with tempfile.TemporaryDirectory() as work:
        recorded = shutil.copytree(PROJECT, Path(work, "recorded"))
        run([msmigrate, "record", "--out", "run.rec", "--", old_python, "main.py"], recorded)
        if found := differences(msmigrate, new_python, recorded, None):
            sys.exit(f"with all rules these differ: {found}")
        traced = explained = 0
        for rule, cell in RULES.items():
            found = differences(msmigrate, new_python, recorded, rule)
            traced += list(found) == [cell]
            explained += rule in found.get(cell, [])
            print(f"without {rule}: {found}", flush=True)
    print(f"of {len(RULES)} harms, {traced} are traced to their cell alone, and {explained} to their rule")
    return 0 if traced == len(RULES) else 1


if __name__ == "__main__":
    sys.exit(main(*map(os.path.abspath, sys.argv[1:])) if len(sys.argv) == 4 else __doc__)
