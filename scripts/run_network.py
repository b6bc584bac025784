"""Call one network twice in each mode, with random weights and inputs. It is the command of verify_networks.py.

usage: PYTHON run_network.py NETWORK_AS_JSON MODE...
"""

from __future__ import annotations

import importlib
import json
import os
import sys
from types import SimpleNamespace
from typing import Any

# Loaded by name, as the type checker's environment has neither.
ms: Any = importlib.import_module("mindspore")
np: Any = importlib.import_module("numpy")


def draw_input(argument: dict[str, Any]) -> Any:
    if "range" in argument:
        return ms.Tensor(np.random.randint(*argument["range"], argument["shape"]).astype(np.int32))
    return ms.Tensor(np.random.standard_normal(argument["shape"]).astype(np.float32))


def main(description: dict[str, Any], modes: list[str]) -> None:
    sys.path.insert(0, os.getcwd())
    module = importlib.import_module(description["import"])
    for mode in modes:
        ms.set_context(mode=getattr(ms, mode))
        network = eval(description["build"], {**vars(module), "Config": SimpleNamespace})
        network.set_train(False)
        for _ in range(2):
            network(*map(draw_input, description["inputs"]))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
