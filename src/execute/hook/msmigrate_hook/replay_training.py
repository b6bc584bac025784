"""The replays of optimizers, of training steps and of compiled functions."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from . import codec
from .experiment import Experiment
from .observations import Observation
from .subjects import OPTIMIZER_BYTES
from .trace import draws
from .values import Value
from .watch import CompiledFunction, Watch


class OptimizerReplay(Experiment):
    """Starts from the optimizer's own first state, with the recorded weights and gradients."""

    def run(self) -> None:
        optimizer = self.subject.cell
        weights = self.library.optimized(optimizer)
        own_ids = set(map(id, weights))
        self.adopt_state(replays=lambda weight: id(weight) in own_ids)
        for _ in range(len(self.subject.calls), self.subject.hidden_steps):
            self.watch.subjects.add_call(self.subject, self.library.made_up_step(optimizer), {})
        self.state.restore()
        self.library.forget_compiled(optimizer)
        for index, arguments in enumerate(self.arguments(self.calls())):
            with self.intercepting():
                rates = self.library.learning_rates(optimizer)
            self.add(Observation("learning_rate", "", index, values=codec.read(self.library, rates)))
            before = self._sample(weights)
            drawn = draws(self.cells)
            with self.intercepting(compiles=self.subject.is_compiled):
                update = self.result(Observation("update", "", index), optimizer, arguments)
            update.values, update.before = self._sample(weights), before
            update.random = draws(self.cells) != drawn
            self.observations.append(update)
            if update.failure:
                return

    def _sample(self, weights: list[Any]) -> dict[str, Value]:
        return {name: value.head(OPTIMIZER_BYTES) for name, value in codec.read(self.library, weights).items()}


class StepReplay(Experiment):
    """The first call of a user's cell that holds an optimizer: its result, and what it hands to the optimizer."""

    def run(self) -> None:
        self.adopt_state()
        calls = self.calls()
        self.state.restore()
        paths = {id(cell): path for path, cell in self.state.tree.items()}
        drawn = draws(self.cells)

        def on_step(optimizer: Any, args: Any, kwargs: Any) -> None:
            if not any(observation.kind == "step" for observation in self.observations):
                values = codec.read(self.library, codec.arguments(args, kwargs))
                self.add(Observation("step", paths.get(id(optimizer), ""), values=values, caller=""))
                self.observations[-1].random = draws(self.cells) != drawn

        finder = Finder(self.watch, self.subject.test, self.subject.is_compiled, on_step)
        for index, arguments in enumerate(self.arguments(calls if self.subject.is_compiled else calls[:1])):
            with self.intercepting(finder.intercept):
                output = self.result(Observation("output", "", loose=True), self.subject.cell, arguments)
            output.random = draws(self.cells) != drawn
            # Code that is written for the compiler need not run without it.
            if index == 0 and not (output.failure and self.subject.is_compiled):
                self.add(output)


class Finder:
    """Notes the cells that compiled code calls, while it runs without the compiler. Optimizers make no step."""

    def __init__(self, watch: Watch, test: str, notes: bool, on_step: Callable[[Any, Any, Any], None]) -> None:
        self.watch = watch
        self.test = test
        self.notes = notes
        self.on_step = on_step
        self.is_within_call = False

    def intercept(self, cell: Any, args: Any, kwargs: Any, proceed: Any) -> Any:
        library, subjects = self.watch.library, self.watch.subjects
        if library.is_optimizer(cell):
            self.on_step(cell, args, kwargs)
            return True
        if self.is_within_call or not self.notes or subjects.optimizers_in(cell):
            return proceed(cell, *args, **kwargs)
        for part in self.watch.cells.tree(cell).values():
            self.watch.cells.origin(part).is_used = True
        subject = subjects.subject("cell", cell, self.test, library.is_differentiated(cell), compiled=True)
        if subject is not None:
            subjects.add_call(subject, args, kwargs)
        self.is_within_call = True
        try:
            return proceed(cell, *args, **kwargs)
        finally:
            self.is_within_call = False


def find_subjects(watch: Watch, compiled: CompiledFunction) -> None:
    library, subjects = watch.library, watch.subjects
    for reference, training in compiled.training:
        if reference() is not None:
            library.set_training(reference(), training)

    def on_step(optimizer: Any, args: Any, kwargs: Any) -> None:
        subject = subjects.subject("optimizer", optimizer, compiled.test, differentiated=False, compiled=True)
        if subject is not None:
            subjects.add_call(subject, args, kwargs)

    def on_compiled(function: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
        return function(*args, **kwargs) if library.can_run_plainly(function) else run()

    watch.on_cell = Finder(watch, compiled.test, True, on_step).intercept
    watch.on_compiled = on_compiled
    for call in compiled.calls:
        # The cells that were reached before a failure are replayed all the same.
        with library.mode(False), contextlib.suppress(Exception):
            args, kwargs = codec.split(codec.with_values(library, call.arguments, call.values))
            compiled.function(*args, **kwargs)
