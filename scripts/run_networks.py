"""Run forward passes under one release of MindSpore, for compare_networks.py.

usage: PYTHON run_networks.py JOBS.json

Each job runs in a fork: projects share module names such as `src`, and a failure may take its process down.
"""

from __future__ import annotations

import importlib
import json
import os
import signal
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# Loaded by name, as the type checker's environment has neither.
ms: Any = importlib.import_module("mindspore")
np: Any = importlib.import_module("numpy")

SECONDS_PER_JOB = 300


def draw_weights(parameters: dict[str, Any]) -> dict[str, Any]:
    """Weights that keep the signal's size. MindSpore's defaults let it fade, and outputs near zero always agree."""
    random = np.random.default_rng(0)
    weights = {}
    for name, parameter in parameters.items():
        value = parameter.asnumpy()
        if value.ndim > 1 and parameter.requires_grad:
            value = (random.standard_normal(value.shape) / np.sqrt(value[0].size)).astype(value.dtype)
        weights[name] = value
    return weights


def draw_input(argument: dict[str, Any], random: Any) -> Any:
    if "range" in argument:
        return ms.Tensor(random.integers(*argument["range"], argument["shape"]).astype(np.int32))
    return ms.Tensor(random.standard_normal(argument["shape"]).astype(np.float32))


def flatten(output: Any) -> list[Any]:
    if isinstance(output, (tuple, list)):
        return [array for part in output for array in flatten(part)]
    return [] if output is None else [output.asnumpy().astype(np.float64)]


def forward(network: Any, inputs: list[Any], seed: int) -> list[Any]:
    random = np.random.default_rng(seed)
    return flatten(network(*(draw_input(argument, random) for argument in inputs)))


def difference(expected: list[Any], actual: list[Any]) -> float:
    """The largest difference in any output, as a share of that output's largest value."""
    shapes = [[array.shape for array in arrays] for arrays in (expected, actual)]
    if shapes[0] != shapes[1]:
        raise ValueError(f"the outputs have the shapes {shapes[1]}, not {shapes[0]}")
    if not all(np.isfinite(array).all() for array in expected + actual):
        raise ValueError("an output is not finite")
    return max(float(np.abs(old - new).max() / (np.abs(old).max() or 1)) for old, new in zip(expected, actual))


def run(job: dict[str, Any]) -> float:
    """Record a reference and return how far another input moves it, or return the difference from the reference."""
    os.chdir(job["folder"])
    sys.path.insert(0, job["folder"])
    ms.set_context(mode=getattr(ms, job["mode"]), device_target="CPU")
    ms.set_seed(0)
    module = importlib.import_module(job["import"])
    if ms.get_context("mode") != getattr(ms, job["mode"]):
        raise ValueError(f"importing {job['import']} sets another mode")
    network = eval(job["build"], {**vars(module), "Config": SimpleNamespace})
    network.set_train(False)
    parameters = dict(network.parameters_and_names())
    weights_file, outputs_file = (f"{job['reference']}.{part}.npz" for part in ("weights", "outputs"))
    weights = draw_weights(parameters) if job["record"] else dict(np.load(weights_file))
    if weights.keys() != parameters.keys():
        raise ValueError(f"only one release has the parameters {sorted(weights.keys() ^ parameters.keys())}")
    for name, parameter in parameters.items():
        parameter.set_data(ms.Tensor(weights[name]))
    outputs = forward(network, job["inputs"], seed=1)
    if not job["record"]:
        return difference(list(np.load(outputs_file).values()), outputs)
    np.savez(weights_file, **weights)
    np.savez(outputs_file, *outputs)
    return difference(outputs, forward(network, job["inputs"], seed=2))


def run_and_report(job: dict[str, Any]) -> None:
    signal.alarm(SECONDS_PER_JOB)
    with open(job["log"], "wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    result: float | str
    try:
        result = run(job)
    except Exception as error:  # noqa: BLE001 - whatever the network raises is the result
        traceback.print_exc()
        result = f"{type(error).__name__}: {error}".strip().splitlines()[0]
    Path(job["result"]).write_text(json.dumps(result), encoding="utf-8")


def main(jobs: str) -> None:
    for job in json.loads(Path(jobs).read_text(encoding="utf-8")):
        child = os.fork()
        if child == 0:
            try:
                run_and_report(job)
            finally:
                os._exit(0)
        status = os.waitpid(child, 0)[1]
        if not Path(job["result"]).exists():
            Path(job["result"]).write_text(json.dumps(f"the process died with status {status}"), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
