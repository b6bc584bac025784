"""Watches the program's calls of cells and of compiled functions, and changes none."""

from __future__ import annotations

import functools
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any, Callable

from .cells import Cells
from .journal import Journal
from .outcomes import Outcomes
from .subjects import MAX_INSTANCES, Call, Subjects


class Stop(KeyboardInterrupt):
    """Ends the program, once enough calls were seen."""


@dataclass
class CompiledFunction:
    """Only running it without the compiler shows which cells it calls."""

    function: Any
    test: str
    calls: list[Call] = field(default_factory=list)
    # Each cell, weakly, and whether it was training at the first call.
    training: list[tuple[Any, bool]] = field(default_factory=list)


class _Thread(threading.local):
    is_within_call = False


class Watch:
    def __init__(self, cells: Cells, journal: Journal, outcomes: Outcomes, stop_after: int | None) -> None:
        self.cells = cells
        self.library = cells.library
        self.journal = journal
        self.outcomes = outcomes
        self.stop_after = stop_after
        self.thread = _Thread()
        # What a replay puts in the place of watching.
        self.on_cell: Callable[[Any, Any, Any, Any], Any] = self._cell_called
        self.on_compiled: Callable[[Any, Any, Any, Callable[[], Any]], Any] = self._compiled_called
        self.on_first_call: Callable[[], None] = journal.hold
        self.reset()

    def reset(self) -> None:
        settings = self.journal.settings
        self.subjects = Subjects(self.cells, settings["calls"], settings["max_bytes"])
        self.functions: dict[Any, CompiledFunction] = {}
        self.calls = 0
        # How many calls it took to see all that was kept.
        self.needed_calls = 0
        self.is_stopped = False
        self.thread.is_within_call = False

    def install(self) -> None:
        cell_class = self.library.cell_class
        original_init, original_call = cell_class.__init__, cell_class.__call__

        @functools.wraps(original_init)
        def init(*args: Any, **kwargs: Any) -> None:
            original_init(*args, **kwargs)
            try:
                self.cells.note_creation(args[0])
            except Exception as error:  # noqa: BLE001 - the program must go on
                self.journal.fault(error)

        @functools.wraps(original_call)
        def call(*args: Any, **kwargs: Any) -> Any:
            return self.on_cell(args[0], args[1:], kwargs, original_call)

        cell_class.__init__, cell_class.__call__ = init, call
        self.library.watch_compiled(lambda *call: self.on_compiled(*call))

    def _cell_called(self, cell: Any, args: Any, kwargs: Any, proceed: Any) -> Any:
        if self.thread.is_within_call:
            return proceed(cell, *args, **kwargs)
        # The children of a training step are subjects of their own, where their calls can be seen.
        self.thread.is_within_call = not self._noted(self._note_cell, cell, args, kwargs)
        try:
            return proceed(cell, *args, **kwargs)
        finally:
            self.thread.is_within_call = False

    def _compiled_called(self, function: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
        if self.thread.is_within_call:
            return run()
        self._noted(self._note_function, function, args, kwargs)
        self.thread.is_within_call = True
        try:
            return run()
        finally:
            self.thread.is_within_call = False

    def _noted(self, note: Callable[[Any, Any, Any], bool], callee: Any, args: Any, kwargs: Any) -> bool:
        has_enough = self.stop_after is not None and self.calls >= self.stop_after
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and (has_enough or self.journal.is_marked("stop")):
            self.is_stopped = True
            self.journal.mark("stop")
            raise Stop
        self.calls += 1
        self.thread.is_within_call = True
        try:
            if self.calls == 1:
                self.on_first_call()
            return note(callee, args, kwargs)
        except Exception as error:  # noqa: BLE001 - the program must go on
            self.journal.fault(error)
            return False

    def _note_cell(self, cell: Any, args: Any, kwargs: Any) -> bool:
        """Returns whether to watch the calls that this one makes."""
        compiled = self.library.compiles()
        if self.library.is_optimizer(cell):
            self.note("optimizer", cell, args, kwargs, compiled=compiled)
            return False
        optimizers = self.subjects.optimizers_in(cell)
        if not optimizers:
            self.note("cell", cell, args, kwargs, self.library.is_differentiated(cell), compiled)
            return False
        if compiled:
            self._note_hidden_steps(optimizers)
        trained = self.library.trained(cell)
        if trained is not None and compiled:
            self.note("cell", trained, args, kwargs, differentiated=True, compiled=True)
        elif trained is None:
            self.note("step", cell, args, kwargs, compiled=compiled)
        return not compiled

    def note(
        self, role: str, cell: Any, args: Any, kwargs: Any, differentiated: bool = False, compiled: bool = False
    ) -> None:
        subject = self.subjects.subject(role, cell, self.outcomes.current, differentiated, compiled)
        if subject is not None and self.subjects.add_call(subject, args, kwargs):
            self.needed_calls = self.calls

    def _note_hidden_steps(self, optimizers: list[Any]) -> None:
        for optimizer in optimizers:
            subject = self.subjects.subject("optimizer", optimizer, self.outcomes.current, False, compiled=True)
            if subject is not None:
                subject.hidden_steps = min(subject.hidden_steps + 1, self.subjects.max_calls)

    def _note_function(self, function: Any, args: Any, kwargs: Any) -> bool:
        if not self.library.can_run_plainly(function):
            return False
        key = (function, self.outcomes.current)
        if key not in self.functions:
            alike = [other for other, test in self.functions if (other.__code__, test) == (function.__code__, key[1])]
            if len(alike) >= MAX_INSTANCES:
                return False
            self.functions[key] = self._first_call(function)
        noted = self.functions[key]
        if len(noted.calls) < self.subjects.max_calls:
            noted.calls.append(self.subjects.call(args, kwargs))
            self.needed_calls = self.calls
        return False

    def _first_call(self, function: Any) -> CompiledFunction:
        noted = CompiledFunction(function, self.outcomes.current)
        for cell in self.cells.alive():
            noted.training.append((weakref.ref(cell), self.library.is_training(cell)))
            if self.library.is_optimizer(cell):
                # It may be about to make its first step.
                self.subjects.subject("optimizer", cell, noted.test, differentiated=False, compiled=True)
        return noted
