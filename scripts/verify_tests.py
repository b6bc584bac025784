#!/usr/bin/env python3
"""Check that `verify` lists exactly the tests that pytest, run by itself, passes on 2.0 and no longer on 2.10.

usage: verify_tests.py MSMIGRATE PROJECT PYTHON_WITH_2.0 PYTHON_WITH_2.10 PYTEST_ARGUMENT...
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def run(command: list[str], folder: Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{command} exits with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def passing(command: list[str], folder: Path) -> set[str]:
    lines = run([*command, "-rp"], folder).splitlines()
    return {line.removeprefix("PASSED ") for line in lines if line.startswith("PASSED ")}


def main(msmigrate: str, project: str, old_python: str, new_python: str) -> int:
    # Then a test has the same name in the summary and in the recording.
    pytest = ["-m", "pytest", "--rootdir=.", "--continue-on-collection-errors", *sys.argv[5:]]
    with tempfile.TemporaryDirectory() as work:
        copy = shutil.copytree(project, Path(work, "project"))
        before = passing([old_python, *pytest], copy)
        run([msmigrate, "record", "--out", "run.rec", "--", old_python, *pytest], copy)
        run([msmigrate, "--from", "2.0", "--to", "2.10"], copy)
        broken = before - passing([new_python, *pytest], copy)
        result = json.loads(run([msmigrate, "verify", "run.rec", "--format", "json", "--", new_python, *pytest], copy))
    listed = {test["id"] for test in result["failing_tests"]}
    for test in sorted(broken ^ listed):
        print("missed:" if test in broken else "wrongly listed:", test)
    for one in result["differences"]:
        print(f"{one.get('path')}:{one.get('line')}: {one['cell']}: {one['message']}")
    print(f"{len(before)} tests passed, {len(broken)} of them fail now, and `verify` lists {len(listed)}")
    return 0 if before and broken == listed else 1


if __name__ == "__main__":
    sys.exit(main(*map(os.path.abspath, sys.argv[1:5])) if len(sys.argv) > 5 else __doc__)
