#!/usr/bin/env python3
"""Check that each public name which the newest release lacks has a rule.

usage: check_coverage.py MSMIGRATE

A path is public if none of its parts starts with an underscore, it lies outside the build tools, and in some release
it was one of these:

- a module;
- a class, function or value of the library that a star import of a package, or of a DOCUMENTED module, brought;
- the place where such a name was defined.

Each is imported and used in a file of its own, and MSMIGRATE checks the files. Exits 1 if no rule answers for one of them.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from check_index import ABSENT, LIBRARY, Index

PACK = Path(__file__).resolve().parent.parent / "rules" / LIBRARY
DOCUMENTED = (
    "common.dtype",
    "common.initializer",
    "context",
    "dataset.transforms.c_transforms",
    "dataset.transforms.py_transforms",
    "dataset.vision.c_transforms",
    "dataset.vision.py_transforms",
    "experimental.optim.lr_scheduler",
    "mint.nn.functional",
    "ops.functional",
    "scipy.linalg",
)
BUILD_TOOLS = {"auto_generate", "bin", "bprop_mindir", "custom_compiler", "gen_ops", "ops_generate"}
# A module whose rules are about its members is used through one of them.
USES = {f"{LIBRARY}.profiler.profiling": ".Profiler()"}
FIX, UNSAFE_FIX, ADVICE, NOTHING = "a safe fix", "an unsafe fix", "advice", "nothing"
ANSWERS = {"fixed": FIX, "unsafe-fix": UNSAFE_FIX, "manual": ADVICE}


def looks_public(path: str) -> bool:
    return not any(part.startswith("_") or part.endswith("_pb2") or part in BUILD_TOOLS for part in path.split("."))


def public_paths(index: Index) -> Iterator[str]:
    modules = {row.path for row in index.rows.values() if row.kind == "module"}
    packages = {module.rpartition(".")[0] for module in modules}
    documented = {f"{LIBRARY}.{module}" for module in DOCUMENTED}
    yield from modules
    for row in index.rows.values():
        owner, target = row.path.rpartition(".")[0], index.follow(row)
        if "star" not in row.flags or not target or target.kind == "module" or not looks_public(row.path):
            continue
        if owner in packages or (owner in documented and row.kind in ("class", "function")):
            yield from (row.path, target.path)


def answers(msmigrate: str, release: str, paths: list[str]) -> dict[str, str]:
    """The least that the rules offer for a use of each path."""
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(paths):
            owner, _, name = path.rpartition(".")
            Path(folder, f"{number}.py").write_text(f"from {owner} import {name}\n{name}{USES.get(path, '(x)')}\n")
        command = [msmigrate, "--rules", str(PACK), "--to", release, "--check", "--format", "json", folder]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if not run.stdout:
        sys.exit(run.stderr)
    found: dict[str, set[str]] = {path: set() for path in paths}
    for finding in json.loads(run.stdout)["findings"]:
        if finding["impact"] == "breaks":
            answer = NOTHING if finding["rule"] == "removed-name" else ANSWERS[finding["status"]]
            found[paths[int(Path(finding["path"]).stem)]].add(answer)
    worst_first = (NOTHING, ADVICE, UNSAFE_FIX, FIX)
    return {path: min(offered, key=worst_first.index, default=NOTHING) for path, offered in found.items()}


def main(msmigrate: str) -> int:
    index_file = PACK / "index.txt"
    *older, newest = index_file.read_text(encoding="utf-8").split("\n", 2)[1].split()[1:]
    target = Index(index_file, newest)
    public = {path for release in older for path in public_paths(Index(index_file, release)) if looks_public(path)}
    # What has a row can be imported, even where a function hides its module.
    absent = sorted(path for path in public if path not in target.rows and target.lookup(path) == ABSENT)
    gone = answers(msmigrate, newest, absent)
    for path, answer in gone.items():
        if answer == NOTHING:
            print(f"no rule: {path}")
    counts = Counter(gone.values())
    shares = ", ".join(f"{counts[answer]} have {answer}" for answer in (FIX, UNSAFE_FIX, ADVICE, NOTHING))
    print(f"{len(gone)} public paths are gone in {newest}: {shares}")
    return 1 if counts[NOTHING] or not gone else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
