"""Replays one call of a cell, and observes what goes into each of its children and what comes out.

Each observed value is then replaced with the recorded one. So a cell's result depends on its own code alone: neither
a difference, nor rounding, nor a random number is carried to the cells after it.
"""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

from . import codec
from .cells import Cells
from .observations import Observation, Reference
from .values import Value, leaves

# Of one cell, within one outermost call.
MAX_TURNS = 8


@dataclass
class Running:
    path: str
    is_random: bool = False


class Trace:
    def __init__(self, cells: Cells, tree: dict[str, Any], call: int, reference: Reference, size: int) -> None:
        self.cells = cells
        self.library = cells.library
        self.call = call
        self.reference = reference
        self.size = size
        # What the library builds for itself differs between releases.
        self.paths = {id(cell): path for path, cell in tree.items() if not cells.origin(cell).is_made_by_library}
        self.paths[id(tree[""])] = ""
        self.observations: list[Observation] = []
        # For each cell the containers of its first arguments, and its caller.
        self.arguments: dict[str, Any] = {}
        self.callers: dict[str, str] = {}
        # The cells that drew random numbers, or ran dropout, themselves or in a child.
        self.drawing: set[str] = set()
        self.dropping: set[str] = set()
        self._stack: list[Running] = []
        self._turns: Counter[str] = Counter()
        self._draws = draws(cells)
        self._dropouts = self.library.dropouts()
        self._is_loose = False
        self._failure: BaseException | None = None
        self._interned: dict[Value, Value] = {}

    def intercept(self, cell: Any, args: Any, kwargs: Any, proceed: Any) -> Any:
        path = self.paths.get(id(cell))
        if path is None:
            return proceed(cell, *args, **kwargs)
        turn = self._turns[path]
        self._turns[path] += 1
        if turn >= MAX_TURNS:
            self._is_loose = True
            return proceed(cell, *args, **kwargs)
        own = codec.arguments(args, kwargs)
        given = self._enter(path, turn, own)
        before = codec.read_arrays(self.library, given)
        output = Observation("output", path, self.call, turn, loose=self.library.rounds_coarsely(cell))
        self._stack.append(Running(path))
        try:
            args, kwargs = codec.split(given)
            result = proceed(cell, *args, **kwargs)
            output.changes_input = self._pass_back(before, given, own)
            return self._observe(output, result)
        except Exception as error:
            self._note_failure(output, error)
            raise
        finally:
            self._stack.pop()

    def _enter(self, path: str, turn: int, own: dict[Any, Any]) -> Any:
        if not self._stack:
            self.arguments[path] = codec.without(own, codec.read(self.library, own))
            return own
        caller = self._stack[-1].path
        observation = Observation("input", path, self.call, turn, caller=caller, place=self.cells.places.caller())
        given = self._observe(observation, own)
        self.arguments.setdefault(path, codec.without(own, observation.values))
        self.callers.setdefault(path, caller)
        return given

    def _observe(self, observation: Observation, item: Any) -> Any:
        """Returns what the program goes on with."""
        self._note_draws()
        observation.random = self._stack[-1].is_random
        observation.loose |= self._is_loose
        observation.values = codec.read(self.library, item)
        self.reference.sampled(observation, self.size)
        for name, value in observation.values.items():
            # One cell's output is the next one's input.
            observation.values[name] = self._interned.setdefault(value, value)
        self.observations.append(observation)
        recorded = self.reference.get(*observation.key)
        replacements = {}
        for name, value in observation.values.items():
            other = recorded.values.get(name) if recorded else value
            if other is None or other.kind != value.kind or not other.is_whole:
                observation.carried = self._is_loose = True
            elif other != value:
                replacements[name] = other
        return codec.with_values(self.library, item, replacements)

    def _note_draws(self) -> None:
        now = draws(self.cells)
        running = [frame.path for frame in self._stack]
        if now != self._draws:
            self._stack[-1].is_random = True
            self.drawing.update(running)
        if self.library.dropouts() != self._dropouts:
            self.dropping.update(running)
        self._draws, self._dropouts = now, self.library.dropouts()

    def _pass_back(self, before: dict[str, Value], given: Any, own: Any) -> bool:
        """If the cell changed a replaced input in place, its caller must see that. Returns whether it changed any."""
        given_leaves, own_leaves = leaves(given), leaves(own)
        after = codec.read_arrays(self.library, given)
        changed = [name for name, value in before.items() if after.get(name, value) != value]
        for name in changed:
            if own_leaves[name] is not given_leaves[name] and tuple(own_leaves[name].shape) == after[name].shape:
                self.library.overwrite(own_leaves[name], after[name])
        return bool(changed)

    def _note_failure(self, output: Observation, error: Exception) -> None:
        if error is self._failure:
            return
        self._failure = error
        self._note_draws()
        output.failure = self.cells.places.failure(error)
        output.random = self._stack[-1].is_random
        self.observations.append(output)


def draws(cells: Cells) -> object:
    return cells.library.draws(), random.getstate()
