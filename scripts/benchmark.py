#!/usr/bin/env python3
"""Run msmigrate beside ruff and ast-grep on one folder, in turn, and print ratios of time and memory.

usage: benchmark.py MSMIGRATE FOLDER FROM..TO [FROM..TO ...] [--rounds N] [--ruff-config FILE] [--ast-grep-rules FILE]

Needs Linux, and `ruff` and `ast-grep` on PATH. The peers' default configurations are in corpus/peers/.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PEERS = Path(__file__).resolve().parent.parent / "corpus" / "peers"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str], folder: Path) -> Cost:
    started = time.monotonic()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"`{' '.join(command)}` failed with {child.returncode}; run it in {folder} to see why")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("msmigrate", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("ranges", nargs="+", metavar="FROM..TO")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--ruff-config", type=Path, default=PEERS / "ruff-config.toml")
    parser.add_argument("--ast-grep-rules", type=Path, default=PEERS / "ast-grep.yml")
    options = parser.parse_args()
    commands = {
        "ruff": ["ruff", "check", "--no-cache", "--config", str(options.ruff_config.resolve()), "."],
        "ast-grep": ["ast-grep", "scan", "--rule", str(options.ast_grep_rules.resolve()), "."],
    }
    for span in options.ranges:
        old, _, new = span.partition("..")
        commands[span] = [str(options.msmigrate.resolve()), "--from", old, "--to", new, "--dry-run"]
    measure(commands["ruff"], options.folder)  # so that no one pays for a cold disk cache
    rounds = [{name: measure(it, options.folder) for name, it in commands.items()} for _ in range(options.rounds)]
    medians = {
        name: Cost(*(statistics.median(column) for column in zip(*(costs[name] for costs in rounds))))
        for name in commands
    }
    print(f"{'':12}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'cores':>7}   wall, CPU, memory: to ruff    to ast-grep")
    for name, cost in medians.items():
        ratios = (" ".join(f"{a / b:5.2f}" for a, b in zip(cost, medians[peer])) for peer in ("ruff", "ast-grep"))
        figures = f"{cost.wall:8.2f}{cost.cpu:8.2f}{cost.megabytes:6.0f}{cost.cpu / cost.wall:7.2f}"
        print(f"{name:12}{figures}           {'   '.join(ratios)}")


if __name__ == "__main__":
    main()
