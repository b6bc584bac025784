"""Python imports this at its start, because msmigrate puts this folder first in PYTHONPATH."""

import os
import sys


def _run_the_hidden_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _start() -> None:
    folder = os.path.dirname(__file__)
    try:
        from msmigrate_hook import start

        start.start(folder)
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != folder]
        _run_the_hidden_sitecustomize()


_start()
