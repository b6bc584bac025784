#!/usr/bin/env python3
"""Migrate a copy of a project, check the result, and count what is fixed and what is left.

usage: measure.py MSMIGRATE PROJECT FROM TO [OPTION...]

Exits 1 if a changed file does not compile, a second run changes anything, or the patch and the run disagree.
"""

from __future__ import annotations

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path


def snapshot(project: Path) -> dict[Path, bytes]:
    return {file.relative_to(project): file.read_bytes() for file in project.rglob("*.py") if file.is_file()}


def run(command: list[str], project: Path) -> bytes:
    result = subprocess.run(command, cwd=project, capture_output=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr.decode(errors='replace')}")
    return result.stdout


def compiles(source: bytes) -> bool:
    try:
        compile(source, "migrated", "exec")
    except (SyntaxError, ValueError):
        return False
    return True


def main(msmigrate: str, project: str, old: str, new: str, *options: str) -> int:
    command = [str(Path(msmigrate).resolve()), "--from", old, "--to", new, *options]
    started = time.monotonic()
    patch = run([*command, "--dry-run"], Path(project))
    seconds, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"dry run: {seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB")
    before = snapshot(Path(project))
    with tempfile.TemporaryDirectory() as scratch:
        migrated, patched = (Path(shutil.copytree(project, Path(scratch, name), symlinks=True)) for name in "mp")
        findings = json.loads(run([*command, "--format", "json"], migrated))["findings"]
        after = snapshot(migrated)
        subprocess.run(["git", "apply", "--allow-empty", "--whitespace=nowarn"], cwd=patched, input=patch, check=True)
        run(command, migrated)
        changed = [name for name in before if before[name] != after[name]]
        checks = {
            "every changed file compiles": all(compiles(after[name]) for name in changed),
            "a second run changes nothing": snapshot(migrated) == after,
            "the patch gives the same bytes": snapshot(patched) == after,
        }
    counts = Counter((finding["rule"], finding["status"], finding.get("cause", "")) for finding in findings)
    for key, count in sorted(counts.items()):
        print(f"{count:6}", *key)
    for impact, count in sorted(Counter(finding["impact"] for finding in findings).items()):
        fixed = sum(finding["impact"] == impact and finding["status"] == "fixed" for finding in findings)
        print(f"{impact}: {fixed} of {count} fixed")
    print(f"{len(changed)} of {len(before)} files changed")
    for check, holds in checks.items():
        print("ok  " if holds else "FAIL", check)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) >= 5 else __doc__)
