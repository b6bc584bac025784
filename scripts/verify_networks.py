#!/usr/bin/env python3
"""Record each network of corpus/networks.toml on 2.0, migrate a copy with default fixes, and verify it on 2.10.

Exits 1 unless every network is the same, in PyNative mode and in graph mode.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parent
MODES = ["PYNATIVE_MODE", "GRAPH_MODE"]


def verify(args: argparse.Namespace, network: dict[str, Any], copy: Path) -> tuple[bool, str]:
    """Whether the network is the same, and a line on it."""

    def msmigrate(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [args.msmigrate, *arguments]
        return subprocess.run(command, cwd=copy, capture_output=True, encoding="utf-8", errors="replace", check=False)

    project = args.mindcv if network.get("project") == "mindcv" else args.zoo
    shutil.copytree(project / network["folder"], copy, symlinks=True)
    script = [str(SCRIPTS / "run_network.py"), json.dumps(network), *MODES]
    recorded = msmigrate("record", "--out", "run.rec", "--", args.old_python, *script)
    if recorded.returncode != 0 or "The command" in recorded.stderr:
        return False, f"it fails on 2.0:\n{recorded.stderr}"
    migrated = msmigrate("--from", "2.0", "--to", "2.10")
    if migrated.returncode not in (0, 1):
        return False, f"the migration fails:\n{migrated.stderr}"
    verified = msmigrate("verify", "run.rec", "--format", "json", "--", args.new_python, *script)
    if not verified.stdout:
        return False, verified.stderr
    result = json.loads(verified.stdout)
    compared = result["compared"]
    excess = max([layer["excess"] or 0 for one in result["networks"] for layer in one["layers"]], default=0)
    counts = f"{compared['calls']} calls, {compared['compiled_calls']} compiled calls, {compared['numbers']} numbers"
    lines = [f"{result['verdict']}: {counts}; the largest error is {excess:.2f} of its tolerance"]
    for one in result["differences"]:
        rules = [rule["rule"] for rule in one["rules"]]
        lines.append(f"{one.get('path')}:{one.get('line')}: {one['cell']}: {one['message']} {rules}")
    lines += [json.dumps(result["failing_command"])] if result["failing_command"] else []
    has_both_modes = len(result["networks"]) == len(MODES) and compared["compiled_calls"] > 0
    return verified.returncode == 0 and has_both_modes, "\n    ".join(lines + result["notes"])


def main() -> int:
    networks = tomllib.loads((SCRIPTS.parent / "corpus/networks.toml").read_text(encoding="utf-8"))["network"]
    parser = argparse.ArgumentParser(description=__doc__)
    # Not resolved: the interpreter of a virtual environment is a link.
    parser.add_argument("msmigrate", type=os.path.abspath)
    parser.add_argument("zoo", type=Path)
    parser.add_argument("mindcv", type=Path)
    parser.add_argument("old_python", type=os.path.abspath, help="it has MindSpore 2.0, PyYAML and tqdm")
    parser.add_argument("new_python", type=os.path.abspath, help="it has MindSpore 2.10, PyYAML and tqdm")
    parser.add_argument("--only", nargs="+", choices=networks, metavar="NAME", help="verify only these networks")
    args = parser.parse_args()
    names = args.only or list(networks)
    same = 0
    for name in names:
        with tempfile.TemporaryDirectory() as work:
            is_same, text = verify(args, networks[name], Path(work, name))
        same += is_same
        print(f"{'ok  ' if is_same else 'FAIL'} {name}: {text}", flush=True)
    print(f"{same} of {len(names)} networks are the same")
    return 0 if same == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
