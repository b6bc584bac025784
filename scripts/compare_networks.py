#!/usr/bin/env python3
"""Check that networks which a new release breaks give their old outputs there after a migration.

Each network runs on the old release, has to fail on the new one, is migrated with default fixes, and runs on the new
release with the same weights and inputs. That is done in PyNative mode and in graph mode, on copies. Exits 1 unless
every network agrees in each mode in which the original runs on the old release.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parent
MODES = {"PYNATIVE_MODE": "PyNative", "GRAPH_MODE": "graph"}
# Relative to an output's largest value. It allows for float32 sums taken in another order.
TOLERANCE = 1e-4
# Another input has to move the outputs this far, or their agreement would show nothing.
LEAST_RESPONSE = 100 * TOLERANCE

# A network's name and a mode.
Case = tuple[str, str]
# A difference between outputs, or the error that prevented one.
Result = float | str


def run_stage(stage: str, python: str, networks: dict[str, Any], cases: list[Case], work: Path) -> dict[Case, Result]:
    print(f"{stage}: {len(cases)} forward passes", file=sys.stderr)
    jobs = {
        (name, mode): {
            **networks[name],
            "folder": str(work / name / ("migrated" if stage == "migrated" else "original")),
            "mode": mode,
            "record": stage == "reference",
            "reference": str(work / name / mode),
            "log": str(work / name / f"{stage}.{mode}.log"),
            "result": str(work / name / f"{stage}.{mode}.json"),
        }
        for name, mode in cases
    }
    listing = work / f"{stage}.json"
    listing.write_text(json.dumps(list(jobs.values())), encoding="utf-8")
    run([python, str(SCRIPTS / "run_networks.py"), str(listing)], work, allowed=(0,))
    return {case: json.loads(Path(job["result"]).read_bytes()) for case, job in jobs.items()}


def run(command: list[str], folder: Path, allowed: tuple[int, ...]) -> bytes:
    result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if result.returncode not in allowed:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr.decode(errors='replace')}")
    return result.stdout


def fault(reference: Result, was_broken: bool, migrated: Result) -> str | None:
    if isinstance(reference, float) and reference < LEAST_RESPONSE:
        return f"another input moves the outputs by only {reference:.0e}"
    if not was_broken:
        return "it runs on the new release with no migration"
    if isinstance(migrated, str):
        return migrated
    return "the outputs differ" if migrated > TOLERANCE else None


def cell(result: Result | None) -> str:
    if result is None:
        return "-"
    return "fails" if isinstance(result, str) else f"{result:.1e}"


def compare(args: argparse.Namespace, networks: dict[str, Any], work: Path) -> int:
    for name, network in networks.items():
        for copy in ("original", "migrated"):
            shutil.copytree(args.zoo / network["folder"], work / name / copy, symlinks=True)
        command = [args.msmigrate, "--from", args.old, "--to", args.new, "--format", "concise"]
        (work / name / "findings.txt").write_bytes(run(command, work / name / "migrated", allowed=(0, 1)))
    cases = [(name, mode) for name in networks for mode in MODES]
    reference = run_stage("reference", args.old_python, networks, cases, work)
    cases = [case for case in cases if isinstance(reference[case], float)]
    unmigrated = run_stage("unmigrated", args.new_python, networks, cases, work)
    migrated = run_stage("migrated", args.new_python, networks, cases, work)
    # One mode is enough: a removed operator can live on in graphs.
    breakage = {
        name: f"{MODES[mode]}: {result}"
        for (name, mode), result in reversed(unmigrated.items())
        if isinstance(result, str)
    }
    faults = {case: fault(reference[case], case[0] in breakage, migrated[case]) for case in cases}

    print(f"| network | {' | '.join(MODES.values())} | how the original fails on {args.new} |\n| --- | --: | --: | --- |")
    for name in networks:
        cells = [cell(migrated.get((name, mode))) for mode in MODES]
        print(f"| {name} | {' | '.join(cells)} | {breakage.get(name, '-')} |")
    print()
    for (name, mode), result in reference.items():
        if isinstance(result, str):
            print(f"skip {name}, {MODES[mode]}: the original fails on {args.old}: {result}")
        elif faults[name, mode]:
            print(f"FAIL {name}, {MODES[mode]}: {faults[name, mode]}")
    agreeing = {name for name, _ in cases} - {name for name, mode in cases if faults[name, mode]}
    print(f"{len(agreeing)} of {len(networks)} networks agree within {TOLERANCE:.0e}")
    return 0 if len(agreeing) == len(networks) else 1


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    # Not resolved: the interpreter of a virtual environment is a link.
    return str(Path(found).absolute())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("msmigrate", type=program)
    parser.add_argument("zoo", type=Path, help="the folder that the networks' folders are relative to")
    parser.add_argument("old_python", type=program, help="an interpreter that has the old release")
    parser.add_argument("new_python", type=program, help="an interpreter that has the new release")
    parser.add_argument("--from", dest="old", default="2.0", help="the old release (default: %(default)s)")
    parser.add_argument("--to", dest="new", default="2.10", help="the new release (default: %(default)s)")
    parser.add_argument("--networks", type=Path, default=SCRIPTS.parent / "corpus/networks.toml", metavar="FILE")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="compare only these networks")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the copies, findings and logs in a new folder")
    args = parser.parse_args()
    try:
        listing = tomllib.loads(args.networks.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.networks}: {error}")
    if listing.get("format") != 1 or not listing.get("network"):
        parser.error(f"{args.networks} needs `format = 1` and at least one [network.NAME]")
    networks = {}
    for name in args.only or listing["network"]:
        if name not in listing["network"]:
            parser.error(f"{args.networks} has no network {name}")
        networks[name] = listing["network"][name]
        if missing := {"folder", "import", "build", "inputs"} - networks[name].keys():
            parser.error(f"{args.networks}: {name} lacks {', '.join(sorted(missing))}")
        if not (args.zoo / networks[name]["folder"]).is_dir():
            parser.error(f"{args.zoo} has no folder {networks[name]['folder']}")
    if args.keep:
        if args.keep.exists():
            parser.error(f"{args.keep} exists; name a new folder")
        return compare(args, networks, args.keep.resolve())
    with tempfile.TemporaryDirectory() as work:
        return compare(args, networks, Path(work))


if __name__ == "__main__":
    sys.exit(main())
