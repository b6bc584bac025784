"""Replays all subjects, when the program has ended."""

from __future__ import annotations

import builtins
import contextlib
import io
import logging
import os
import sys
from typing import Any, Iterator

from .experiment import Experiment
from .observations import Reference
from .replay_cell import CellReplay
from .replay_training import OptimizerReplay, StepReplay, find_subjects
from .subjects import Subject
from .watch import Watch

EXPERIMENTS: dict[str, type[Experiment]] = {"cell": CellReplay, "step": StepReplay, "optimizer": OptimizerReplay}


def replay_all(watch: Watch, program: list[str]) -> None:
    journal = watch.journal
    recorded = journal.recorded_subjects() if journal.is_verifying else []
    with _unnoticed(os.path.join(journal.folder, "scratch"), journal.folder):
        watch.library.replaying()
        for compiled in list(watch.functions.values()):
            find_subjects(watch, compiled)
        # The replay of a training step can add to the list.
        for done, subject in enumerate(watch.subjects.all):
            try:
                if subject.calls or subject.hidden_steps:
                    _replay(watch, subject, program, recorded, len(watch.subjects.all) - done)
            except Exception as error:  # noqa: BLE001 - the other subjects can still be replayed
                journal.fault(error)


def _replay(watch: Watch, subject: Subject, program: list[str], recorded: list[Any], subjects_left: int) -> None:
    journal = watch.journal
    entry: dict[str, Any] = {
        "role": subject.role,
        "class": type(subject.cell).__name__,
        "test": subject.test,
        "program": program,
        "training": subject.is_training,
        "differentiated": subject.is_differentiated,
        "cells": [watch.cells.described(*cell, journal.is_verifying) for cell in subject.state.tree.items()],
    }
    reference = None
    if journal.is_verifying:
        entry["replays"] = _claim(watch, entry, recorded)
        if entry["replays"] is None:
            return
        reference = Reference.recorded(recorded[entry["replays"]], journal)
    free = watch.subjects.max_bytes * 7 // 8 - journal.stored_bytes() - watch.subjects.held_bytes
    experiment = EXPERIMENTS[subject.role](watch, subject, reference, max(free, 0) // max(subjects_left, 2))
    experiment.run()
    watch.subjects.held_bytes -= subject.state.size()
    observations = [observation.entry() for observation in experiment.observations]
    journal.write("subject", {**entry, "observations": observations})


def _claim(watch: Watch, entry: dict[str, Any], recorded: list[Any]) -> int | None:
    """The first recorded subject of the same kind that is still free, from the same command line if there is one."""

    def is_alike(other: Any) -> bool:
        return all(other[key] == entry[key] for key in ("role", "class", "test", "training"))

    def distance(index: int) -> tuple[bool, ...]:
        other = recorded[index]
        paths = [[cell["path"] for cell in subject["cells"]] for subject in (entry, other)]
        is_same_script = other["program"][:1] == entry["program"][:1]
        is_differentiated_alike = other["differentiated"] == entry["differentiated"]
        return not is_same_script, other["program"] != entry["program"], not is_differentiated_alike, paths[0] != paths[1]

    candidates = [index for index, other in enumerate(recorded) if is_alike(other)]
    for index in sorted(candidates, key=distance):
        if watch.journal.claim(index):
            return index
    return None


@contextlib.contextmanager
def _unnoticed(scratch: str, ours: str) -> Iterator[None]:
    """What a cell prints, logs or writes, it has done once already."""
    original_open = builtins.open

    def open_harmlessly(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        is_users = isinstance(file, (str, os.PathLike)) and not os.path.abspath(file).startswith(ours)
        if is_users and set(mode) & set("wax+"):
            return original_open(os.devnull, mode.replace("x", "w"), *args, **kwargs)
        return original_open(file, mode, *args, **kwargs)

    with contextlib.ExitStack() as undo:
        _flush()
        null = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):
            with contextlib.suppress(OSError):
                undo.callback(os.dup2, os.dup(descriptor), descriptor)
                os.dup2(null, descriptor)
        undo.callback(_flush)
        undo.enter_context(contextlib.redirect_stdout(io.StringIO()))
        undo.enter_context(contextlib.redirect_stderr(io.StringIO()))
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        for module in (builtins, io):
            undo.callback(setattr, module, "open", original_open)
            vars(module)["open"] = open_harmlessly
        with contextlib.suppress(OSError):
            undo.callback(os.chdir, os.getcwd())
            sys.path[:] = [os.path.abspath(entry) for entry in sys.path]
        os.chdir(scratch)
        yield


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()
