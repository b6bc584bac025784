#!/usr/bin/env python3
"""Check and measure `msmigrate batch` on git repositories made from small folders of the zoo. Needs Linux.

Usage: measure_batch.py MSMIGRATE ZOO [SIZE...]

Each list has one missing, one dirty and one empty repository. The first size is also killed half way and resumed.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FOLDERS = 48
MAX_BYTES = 20_000
COMMIT = ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Start"]


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"not true: {claim}")


def small_folders(zoo: Path) -> list[Path]:
    """The first folders by name that have little Python, and set a device in it."""
    found = []
    for folder in sorted({file.parent for file in zoo.rglob("*.py")}):
        files = list(folder.rglob("*.py"))
        if sum(file.stat().st_size for file in files) <= MAX_BYTES and any(
            b"device_target=" in file.read_bytes() for file in files
        ):
            found.append(folder)
    require(len(found) >= FOLDERS, f"the zoo has {FOLDERS} small folders")
    return found[:FOLDERS]


def make_list(work: Path, folders: list[Path], size: int) -> None:
    """Repeats the same folders, so that every size has the same work for each repository."""
    names = [f"r{number}/{folders[number % FOLDERS].name}" for number in range(size - 2)]
    for number, name in enumerate(names):
        if (work / name).exists():
            continue
        if number >= FOLDERS:
            shutil.copytree(work / names[number % FOLDERS], work / name)
            continue
        shutil.copytree(folders[number], work / name)
        git(work / name, "init", "-q", "--template=")
        git(work / name, "add", ".")
        git(work / name, *COMMIT)
        if number == 0:
            with min((work / name).rglob("*.py")).open("a") as dirty:
                dirty.write("\nunfinished = True\n")
    git(work, "init", "-q", "empty")
    (work / "list").write_text("\n".join([*names, "empty", "missing"]))


def start(program: Path, work: Path) -> "subprocess.Popen[bytes]":
    with (work / "printed").open("wb") as printed:
        command = [str(program), "batch", "--from", "2.4", "--to", "2.5", "--out", "out", "list"]
        return subprocess.Popen(command, cwd=work, stdout=printed, stderr=printed)


def output(work: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in [work / "printed", *(work / "out").iterdir()] if file.is_file()}


def own_peak(process: int) -> int:
    """In kB. Zero once the process has ended."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)


def measure(program: Path, work: Path, size: int) -> None:
    shutil.rmtree(work / "out", ignore_errors=True)
    began, batch, peak = time.monotonic(), start(program, work), 0
    while True:
        peak = max(peak, own_peak(batch.pid))
        ended, status, usage = os.wait4(batch.pid, os.WNOHANG)
        if ended:
            break
        time.sleep(0.02)
    seconds = time.monotonic() - began
    require(os.waitstatus_to_exitcode(status) == 2, "a failed repository gives exit 2")
    rows = json.loads((work / "out/summary.json").read_text())["repositories"]
    require(len(rows) == size, "each repository has a row")
    require([row["source"] for row in rows if row["status"] == "failed"] == ["missing"], "only the missing one fails")
    changed = [row for row in rows if row.get("files_changed")]
    for row in changed:
        git(work / row["source"], "apply", "--check", str(work / "out" / row["patch"]))
    print(
        f"{size} repositories, {len(changed)} patches apply; for each {seconds / size * 1000:.0f} ms, "
        f"{(usage.ru_utime + usage.ru_stime) / size * 1000:.0f} ms of CPU; "
        f"peak {peak / 1024:.1f} MB in the batch, {usage.ru_maxrss / 1024:.1f} MB in the largest process",
        flush=True,
    )


def kill_and_resume(program: Path, work: Path, size: int) -> None:
    whole = output(work)
    shutil.rmtree(work / "out")
    batch = start(program, work)
    while batch.poll() is None and len(list(work.glob("out/*.json"))) < size // 2:
        time.sleep(0.01)
    batch.kill()
    batch.wait()
    require(not (work / "out/summary.json").exists(), "the batch was killed before its end")
    start(program, work).wait()
    require(output(work) == whole, "a resumed batch gives the same output")
    print("killed half way and resumed: the same output", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, folders = Path(sys.argv[1]).resolve(), small_folders(Path(sys.argv[2]))
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        for position, size in enumerate([int(size) for size in sys.argv[3:]] or [50, 500]):
            make_list(work, folders, size)
            measure(program, work, size)
            if position == 0:
                kill_and_resume(program, work, size)


if __name__ == "__main__":
    main()
