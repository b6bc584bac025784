"""Replays one subject. The steps are the same while recording and while verifying, so that their results compare."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator

from . import codec
from .observations import Observation, Reference
from .subjects import Call, Subject, repeated_arrays
from .values import Value, leaves, map_leaves
from .watch import Watch

# Of an array that is only compared, and never replayed.
SAMPLE_BYTES = 16384


def plainly(cell: Any, args: Any, kwargs: Any, proceed: Any) -> Any:
    return proceed(cell, *args, **kwargs)


class Experiment:
    """What the replays of cells, of training steps and of optimizers share."""

    def __init__(self, watch: Watch, subject: Subject, recorded: Reference | None, room: int) -> None:
        self.watch = watch
        self.cells = watch.cells
        self.library = watch.library
        self.subject = subject
        self.state = subject.state
        self.is_verifying = recorded is not None
        self.reference = recorded or Reference([])
        self.room = room
        self.observations: list[Observation] = []
        self.has_compiled_function = False

    def run(self) -> None:
        raise NotImplementedError

    def add(self, observation: Observation) -> Observation:
        size = max(min(SAMPLE_BYTES, self.room // 256), 64)
        self.observations.append(self.reference.sampled(observation, size))
        return observation

    @contextlib.contextmanager
    def intercepting(self, on_cell: Callable[..., Any] = plainly, *, compiles: bool | None = None) -> Iterator[None]:
        """Unless `compiles` says which mode to use, nothing is compiled that can run without."""

        def on_compiled(function: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
            if compiles is not None or not self.library.can_run_plainly(function):
                return run()
            self.has_compiled_function = True
            return function(*args, **kwargs)

        self.watch.on_cell, self.watch.on_compiled = on_cell, on_compiled
        with self.library.mode(bool(compiles)):
            yield

    def adopt_state(self, replays: Callable[[Any], bool] = lambda weight: True) -> None:
        """Observes the weights and the constants, and takes the recorded ones in their place."""
        self.state.read_weights(lazy_too=True)
        for path, weights in self.state.weights.items():
            for kind, trainable in (("weights", True), ("buffers", False)):
                chosen = {name: one for name, one in weights.items() if self.library.is_trainable(one) == trainable}
                values = {name: self.state.values[id(one)] for name, one in chosen.items() if replays(one)}
                for name, value in self._adopted(kind, path, values).items():
                    self.state.values[id(weights[name])] = value
        for path in self.state.tree:
            variables = [variable for variable in self.state.variables if variable.owner == path]
            fixed = {name: value for one in variables if one.is_fixed for name, value in one.arrays.items()}
            free = {name: value for one in variables if not one.is_fixed for name, value in one.arrays.items()}
            adopted = self._adopted("variables", path, free)
            adopted.update(self._adopted("constants", path, fixed))
            for variable in variables:
                variable.arrays = {name: adopted.get(name, value) for name, value in variable.arrays.items()}

    def _adopted(self, kind: str, path: str, own: dict[str, Value]) -> dict[str, Value]:
        if own:
            self.observations.append(Observation(kind, path, values=own))
        # An edit may have changed how an array is classed.
        recorded: dict[str, Value] = {}
        for stored in ("weights", "buffers") if kind in ("weights", "buffers") else ("variables", "constants"):
            observation = self.reference.get(stored, path)
            recorded.update(observation.values if observation else {})
        fitting = {name: value for name, value in recorded.items() if name in own}
        if kind in ("weights", "buffers"):
            return {name: one for name, one in fitting.items() if (one.shape, one.dtype) == (own[name].shape, own[name].dtype)}
        return fitting

    def calls(self) -> list[Call]:
        """The calls to make: the program's own containers, with the recorded values."""
        own = self.subject.calls
        if not self.is_verifying:
            for index, call in enumerate(own):
                self.observations.append(Observation("arguments", "", index, values=call.values, place=call.place))
            return own
        calls: list[Call] = []
        while True:
            recorded = self.reference.get("arguments", "", len(calls))
            if recorded is None:
                return calls
            candidates = own[len(calls) : len(calls) + 1] + own
            fitting = [call for call in candidates if call.values.keys() == recorded.values.keys()]
            if not fitting:
                return calls
            call = fitting[0]
            if call in own[len(calls) : len(calls) + 1]:
                self.observations.append(Observation("arguments", "", len(calls), values=call.values, place=call.place))
            calls.append(Call(call.arguments, recorded.values, call.place))

    def arguments(self, calls: list[Call]) -> Iterator[dict[Any, Any]]:
        """New objects for each call. An array that the program passed again is passed again, as the cell left it."""
        first: dict[str, Any] = {}
        for call in calls:
            made = codec.with_values(self.library, call.arguments, call.values)
            kept = {}
            for name in repeated_arrays(calls[0], call) & first.keys():
                if call.values.get(name) == calls[0].values.get(name) and call is not calls[0]:
                    kept[name] = first[name]
            first = first or leaves(made)
            yield map_leaves(made, kept.get)

    def result(self, observation: Observation, cell: Any, arguments: dict[Any, Any]) -> Observation:
        """Calls a cell, and observes only what it returns or raises."""
        try:
            args, kwargs = codec.split(arguments)
            observation.values = codec.read(self.library, cell(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - what the cell raises is its result
            observation.failure = self.cells.places.failure(error)
        return observation
