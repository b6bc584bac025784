#!/usr/bin/env python3
"""Find the calls whose outcome differs between MindSpore releases, by running them on each.

usage: compare_calls.py [--only REGEX] FOLDER RELEASE=INTERPRETER RELEASE=INTERPRETER ...

Each public function of `ops`, each operator that needs no argument to be built, and each method of `Tensor` is tried
on the first release with tensors of several types, numbers and lists. What works there is run on the others. Outcomes
are kept in FOLDER, so a later run tries only what is new. It prints each call that came to raise, or to give another
structure, type, shape or value.
"""

from __future__ import annotations

import argparse
import importlib
import inspect
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

PRELUDE = """
import numpy as np
import mindspore as ms
from mindspore import Tensor, nn, ops

def tensor(kind, values=((3.5, 1.25), (2.0, 7.75))):
    return lambda: Tensor(np.array(values).astype(kind))

f16, f32, f64, i32, i64, u8 = map(tensor, ("float16", "float32", "float64", "int32", "int64", "uint8"))
g32, j32 = (tensor(kind, ((2.0, 3.0), (-4.5, 2.0))) for kind in ("float32", "int32"))
mask, row = tensor("bool", ((1, 0), (1, 1))), tensor("int32", (1, 1, 0))
"""
# After the first argument, which a method has as its receiver.
REST = {
    "f32()": [
        *("", "g32()", "j32()", "f16()", "mask()", "0", "1", "2", "1.5", "True", "None", "np.float32(2)"),
        *("np.float16(2)", "np.float64(2)", "np.int64(1)", "np.ones((2, 2), 'float32')", "[1, 0]", "(1, 0)"),
        *("0, 1", "1.5, 2.5", "g32(), g32()", "g32(), 2", "g32(), 0.5", "mask(), 0", "mask(), 0.5", "mask(), g32()"),
        *("g32(), g32(), 2", "mask(), np.float32(2)", "np.float32(1), np.float32(2)"),
    ],
    "i32()": ["", "j32()", "g32()", "i64()", "0", "2", "1.5", "0, 1", "1.5, 2.5", "mask(), 0.5", "mask(), 2"],
    "f16()": ["", "1.5", "g32()", "mask(), 0.5"],
    "mask()": ["", "mask()", "0", "2", "g32(), 0", "0.5, g32()", "g32(), g32()", "1, 0"],
    "u8()": ["", "2"],
    "i64()": ["", "2"],
    "f64()": [""],
    "row()": [""],
    "2": ["", "g32()", "j32()", "3", "8, 2"],
    "1.5": ["", "g32()", "2.5", "4.5, 1.0"],
    "[f32(), g32()]": ["", "0", "1.5, 2.5"],
    "[f32(), j32()]": [""],
}
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="]
# These draw numbers, leave memory as it was, print, or need files or other processes.
LEFT_OUT = re.compile(
    r"(?i)rand|normal$|uniform|dropout|bernoulli|multinomial|poisson|gamma$|laplace|shuffle|sampler|gumbel|rrelu|empty"
    r"|print|summary|dump|assert|custom|all(reduce|gather|to|swap)|broadcast$|scatter$|send|receive|barrier|cauchy"
    r"|register|persistent|offload|cache|fractional|_$"
)
SECONDS = 20


def candidates() -> list[str]:
    library = importlib.import_module("mindspore")
    calls = []
    for name, value in sorted(vars(library.ops).items()):
        if name.startswith("_") or LEFT_OUT.search(name):
            continue
        is_class = inspect.isclass(value) and issubclass(value, library.ops.Primitive)
        if is_class or inspect.isfunction(value) or isinstance(value, library.ops.Primitive):
            callee = f"ops.{name}()" if is_class else f"ops.{name}"
            calls += [f"{callee}({first}, {rest})" for first in REST for rest in REST[first]]
    for name, value in sorted(vars(library.Tensor).items()):
        if inspect.isfunction(value) and not name.startswith("_") and not LEFT_OUT.search(name):
            calls += [f"{first}.{name}({rest})" for first in REST if first.endswith("()") for rest in REST[first]]
    pairs = [(first, rest) for first in REST for rest in REST[first] if rest and "(" in first + rest]
    for first, rest in pairs:
        if ", " not in first + rest:
            calls += [f"{a} {sign} {b}" for sign in OPERATORS for a, b in ((first, rest), (rest, first))]
    return list(dict.fromkeys(calls))


def describe(value: Any) -> tuple[str, list[str]]:
    """The form of a result, and its numbers to three digits."""
    if isinstance(value, (tuple, list)):
        parts = [describe(item) for item in value]
        kind = "list" if isinstance(value, list) else "tuple"
        return f"{kind}({', '.join(form for form, _ in parts)})", [each for _, numbers in parts for each in numbers]
    if hasattr(value, "asnumpy"):
        array = value.asnumpy()
        numbers = [f"{each + 0:.3g}" for each in array.ravel()[:16].tolist()]
        return f"{array.dtype}{list(array.shape)}", numbers
    if isinstance(value, (int, float)):
        return type(value).__name__, [f"{value + 0:.3g}"]
    return type(value).__name__, []


def outcome_of(call: str, scope: dict[str, Any]) -> list[Any]:
    try:
        return list(describe(eval(call, scope)))
    except Exception as error:  # noqa: BLE001
        return ["raises", " ".join(str(error).split())[:120]]


def read(log: Path) -> dict[str, list[Any]]:
    lines = log.read_text().splitlines() if log.exists() else []
    return dict(json.loads(line) for line in lines)


def work(log: Path, calls: list[str]) -> None:
    """A call is logged as a crash before it runs, so one that ends the process is not tried again."""
    scope: dict[str, Any] = {}
    exec(PRELUDE, scope)  # noqa: S102
    while True:
        done = read(log)
        left = [call for call in calls if call not in done]
        if not left:
            return
        if os.fork() == 0:
            with log.open("a", buffering=1) as lines:
                for call in left:
                    print(json.dumps([call, ["raises", "the process ended"]]), file=lines)
                    signal.alarm(SECONDS)
                    print(json.dumps([call, outcome_of(call, scope)]), file=lines)
            os._exit(0)
        os.wait()


def run(folder: Path, claim: str, task: dict[str, Any]) -> dict[str, list[Any]]:
    release, python = claim.split("=", 1)
    log = folder / f"{release}.jsonl"
    command = [python, str(Path(__file__).resolve()), "--work", log.name]
    with (folder / f"{release}.log").open("w") as output:
        subprocess.run(command, input=json.dumps(task), text=True, cwd=folder, stdout=output, stderr=output, check=True)
    return read(log)


def is_same(old: list[Any], new: list[Any]) -> bool:
    if old[0] != new[0] or old[0] == "raises":
        return bool(old[0] == new[0])
    for before, after in zip(old[1], new[1]):
        if before != after and not abs(complex(before) - complex(after)) <= 0.02 * abs(complex(before)) + 1e-5:
            return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="try only the calls that match")
    parser.add_argument("folder", type=Path)
    parser.add_argument("first", metavar="RELEASE=INTERPRETER")
    parser.add_argument("later", metavar="RELEASE=INTERPRETER", nargs="*")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    first = run(options.folder, options.first, {"only": options.only})
    calls = [call for call, outcome in first.items() if outcome[0] != "raises" and re.search(options.only, call)]
    later = {claim.split("=")[0]: run(options.folder, claim, {"calls": calls}) for claim in options.later}
    for call in calls:
        last = first[call]
        for release, outcomes in later.items():
            if not is_same(last, outcomes[call]):
                print(f"{call}\t{release}\t{last}\t{outcomes[call]}")
                last = outcomes[call]


def serve(log: Path) -> None:
    task = json.load(sys.stdin)
    if "only" in task:
        task["calls"] = [call for call in candidates() if re.search(task["only"], call)]
    work(log, task["calls"])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        serve(Path(sys.argv[2]))
    else:
        main()
