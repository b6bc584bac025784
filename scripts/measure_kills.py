#!/usr/bin/env python3
"""Kill runs on a copy of a project at random moments, and check what each leaves.

usage: measure_kills.py MSMIGRATE PROJECT FROM TO [KILLS]

A third of the kills are aimed at the whole run, a third at the time from the start of its record on, and a third at
the time in which it replaces files. After every second kill the command is run again before `undo`.
Exits 1 if a file is torn, a second run ends unlike an unharmed one, or one `undo` does not give the original tree.
"""

from __future__ import annotations

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

Tree = dict[Path, tuple[int, bytes]]
RECORD = ".msmigrate"


def snapshot(project: Path) -> Tree:
    files = (file for file in project.rglob("*") if file.is_file() and RECORD not in file.parts)
    return {file.relative_to(project): (file.stat().st_mode, file.read_bytes()) for file in files}


def start(command: list[str], project: Path, has_begun: Callable[[], bool]) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not has_begun():
        time.sleep(0.00005)
    return process


def require(condition: bool, fault: str) -> None:
    if not condition:
        sys.exit(f"failed: {fault}")


def measure(program: str, project: Path, releases: list[str], kills: int) -> None:
    command = [program, "--from", releases[0], "--to", releases[1], "--format", "json"]

    def run(arguments: list[str]) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(arguments, cwd=project, capture_output=True, check=False)

    def undo() -> None:
        result = run([program, "undo"])
        require(result.returncode == 0 or b"nothing to undo" in result.stderr, f"undo said {result.stderr!r}")
        require(snapshot(project) == old and not (project / RECORD).exists(), "undo did not give the original tree")

    old = snapshot(project)
    changed = [Path(name) for name in json.loads(run(command).stdout)["changed_files"]]
    require(len(changed) > 1, "the run must change several files")
    new = snapshot(project)
    undo()

    def phase(name: str) -> Callable[[], bool]:
        first = project / changed[0]
        inode = first.stat().st_ino
        if name == "files":
            return lambda: first.stat().st_ino != inode
        return lambda: name == "run" or (project / RECORD).exists()

    seconds = {}
    for name in ("run", "record", "files"):
        process = start(command, project, phase(name))
        began = time.monotonic()
        process.wait()
        seconds[name] = time.monotonic() - began
        undo()

    chance = random.Random(0)
    states: Counter[str] = Counter()
    while sum(states.values()) < kills:
        done = sum(states.values())
        name = list(seconds)[done % 3]
        process = start(command, project, phase(name))
        time.sleep(chance.uniform(0, seconds[name]))
        process.kill()
        if process.wait() >= 0:
            # It had ended by itself, which does not count.
            seconds[name] *= 0.9
            undo()
            continue
        left = snapshot(project)
        require(all(left.get(file) in (old[file], new[file]) for file in old), "a file is torn")
        written = sum(left[file] == new[file] for file in changed)
        if written:
            states["all files replaced" if written == len(changed) else "some files replaced"] += 1
        else:
            states["recording or drafting" if (project / RECORD).exists() else "nothing on disk yet"] += 1
        if done % 2:
            require(run(command).returncode in (0, 1) and snapshot(project) == new, "a second run ended differently")
        undo()
    print(f"{kills} kills of a run that changes {len(changed)} of {len(old)} files; none torn, each undone")
    for state, count in states.most_common():
        print(f"{count:5}  {state}")


def main() -> None:
    if len(sys.argv) not in (5, 6):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "project"
        shutil.copytree(sys.argv[2], project, symlinks=True, ignore=shutil.ignore_patterns(".git", RECORD))
        kills = int(sys.argv[5]) if len(sys.argv) == 6 else 200
        measure(str(Path(sys.argv[1]).resolve()), project, sys.argv[3:5], kills)


if __name__ == "__main__":
    main()
