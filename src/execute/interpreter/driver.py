"""Runs examples for `msmigrate rules test` and `msmigrate mine`, each in a process of its own.

usage: driver.py LIBRARY SECONDS

The first line of output is the library's version. Each line of input is then a list of folders that hold an
`example.py`, and is answered by a list of outcomes. All of it is JSON.
"""

from __future__ import annotations

import contextlib
import enum
import gc
import importlib
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import time
import traceback
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

OUTCOME = "outcome.json"
OUTPUT = "output.txt"


def describe(value: Any) -> dict[str, Any]:
    """The value in terms that do not depend on the release."""
    if isinstance(value, enum.Enum):
        return {"exact": f"{type(value).__name__}.{value.name}"}
    if hasattr(value, "asnumpy"):
        return describe_array("tensor", value.asnumpy())
    if hasattr(value, "getbands"):
        return describe_array(f"{value.mode} image", value)
    if hasattr(value, "__array__"):
        return describe_array("array", value)
    if value is None or isinstance(value, (int, str, bytes)):
        return {"exact": ascii(value)}
    if isinstance(value, float):
        return {"numbers": {"form": "float", "digits": 6, "values": [repr(value)]}}
    if isinstance(value, complex):
        return container("complex", [value.real, value.imag])
    if isinstance(value, Mapping):
        keys = sorted(value, key=ascii)
        return container(f"dict with the keys {keys!a}", [value[key] for key in keys])
    if isinstance(value, (set, frozenset)):
        return container("set", sorted(value, key=ascii))
    if isinstance(value, (list, tuple)):
        return container("list" if isinstance(value, list) else "tuple", value)
    raise TypeError(f"`result` holds a {type(value).__name__}, which cannot be compared; turn it into plain data")


def container(form: str, items: Any) -> dict[str, Any]:
    return {"container": {"form": form, "items": [describe(item) for item in items]}}


def describe_array(kind: str, value: Any) -> dict[str, Any]:
    numpy = importlib.import_module("numpy")
    array = numpy.asarray(value)
    # The width of a string is a matter of storage.
    form = f"{kind} of {'str' if array.dtype.kind == 'U' else array.dtype} with shape {array.shape}"
    flat = array.ravel()
    if sample := getattr(sys.modules["__main__"], "__sample__", None):
        flat = flat[:: flat.size // sample + 1]
    if array.dtype.kind not in "fc":
        return container(form, flat.tolist())
    if array.dtype.kind == "c":
        flat = numpy.stack([flat.real, flat.imag], axis=1).ravel()
    digits = {2: 2, 4: 4}.get(flat.itemsize, 6)
    return {"numbers": {"form": form, "digits": digits, "values": [repr(float(number)) for number in flat]}}


def run_example(folder: Path, seed: str) -> None:
    if sys.platform != "win32":
        os.setsid()
    os.chdir(folder)
    output = os.open(OUTPUT, os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    path = folder / "example.py"
    module = types.ModuleType("__main__")
    module.__file__ = str(path)
    sys.modules["__main__"] = module
    sys.argv = [str(path)]
    outcome: dict[str, Any]
    try:
        random.seed(0)
        exec(seed, {})  # noqa: S102
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))  # noqa: S102
        outcome = {"Ok": describe(module.__result__)}
    except BaseException as error:  # noqa: BLE001
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        lines = "".join(traceback.format_exception_only(type(error), error)).splitlines()
        lines = [line for line in lines if line.strip("- ")][:6] + [f"at: {frame.line}" for frame in frames[-1:]]
        outcome = {"Err": "\n".join(lines).encode(errors="replace").decode()}
    (folder / OUTCOME).write_text(json.dumps(outcome))
    # A library's threads and exit handlers can take longer than the example did.
    os._exit(0)


def stop(process: Any) -> None:
    """Ends an example, and any workers that it started."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


def outcome_of(folder: Path, exit_code: int | None, seconds: float) -> Any:
    if exit_code is None:
        return {"Err": f"it did not end within {seconds:g} s"}
    with contextlib.suppress(OSError, ValueError):
        return json.loads((folder / OUTCOME).read_text())
    output = (folder / OUTPUT).read_text(errors="replace") if (folder / OUTPUT).exists() else ""
    return {"Err": "\n".join([f"the process ended with code {exit_code}", *output.splitlines()[-4:]])}


def run_all(folders: list[Path], seed: str, seconds: float) -> list[Any]:
    # A fork saves importing the library again.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting = folders[::-1]
    running: dict[Path, tuple[Any, float]] = {}
    outcomes = {}
    try:
        while waiting or running:
            while waiting and len(running) < min(os.cpu_count() or 1, 8):
                folder = waiting.pop()
                process = context.Process(target=run_example, args=(folder, seed))
                process.start()
                running[folder] = (process, time.monotonic() + seconds)
            time.sleep(0.005)
            for folder, (process, deadline) in list(running.items()):
                exit_code = process.exitcode
                if exit_code is not None or time.monotonic() > deadline:
                    stop(running.pop(folder)[0])
                    outcomes[folder] = outcome_of(folder, exit_code, seconds)
                    shutil.rmtree(folder, ignore_errors=True)
    finally:
        for process, _ in running.values():
            stop(process)
    return [outcomes[folder] for folder in folders]


def main() -> None:
    library, seconds = sys.argv[1], float(sys.argv[2])
    home = Path(__file__).resolve().parent
    seed = (home / "seed.txt").read_text(encoding="utf-8")
    # What the library prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if sys.platform == "linux":
        os.register_at_fork(after_in_child=answers.close)
    print(json.dumps(str(importlib.import_module(library).__version__)), file=answers, flush=True)
    # A collection in a fork would copy every page of the library.
    gc.freeze()
    for line in sys.stdin:
        outcomes = run_all([home / name for name in json.loads(line)], seed, seconds)
        print(json.dumps(outcomes), file=answers, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
