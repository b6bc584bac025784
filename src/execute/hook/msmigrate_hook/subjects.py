"""The outermost calls that a program made, kept for their replay."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from . import codec
from .cells import Cells
from .state import State
from .values import Value, largest_share, leaves

# Of one class, in one test or script.
MAX_INSTANCES = 8
# An optimizer treats each number alike, so a few of each weight show all.
OPTIMIZER_BYTES = 4096


@dataclass
class Call:
    arguments: dict[Any, Any]
    values: dict[str, Value]
    place: dict[str, Any] | None


@dataclass
class Subject:
    # "cell", "optimizer", or "step" for a cell that holds an optimizer.
    role: str
    cell: Any
    test: str
    is_training: bool
    is_differentiated: bool
    is_compiled: bool
    state: State
    calls: list[Call] = field(default_factory=list)
    # The steps of an optimizer that were made in compiled code.
    hidden_steps: int = 0


class Subjects:
    def __init__(self, cells: Cells, max_calls: int, max_bytes: int) -> None:
        self.cells = cells
        self.library = cells.library
        self.max_calls = max_calls
        self.max_bytes = max_bytes
        self.all: list[Subject] = []
        self.held_bytes = 0
        self.skipped: set[Any] = set()
        self._by_key: dict[Any, Subject] = {}
        self._kept_alive_bytes = 0

    def optimizers_in(self, cell: Any) -> list[Any]:
        return [part for part in self.cells.tree(cell).values() if self.library.is_optimizer(part)]

    def _room(self) -> int:
        """Weights and inputs get half of the recording, and each asks for half of what is left of that."""
        return max(self.max_bytes // 2 - self.held_bytes, 0) // 2

    def subject(self, role: str, cell: Any, test: str, differentiated: bool, compiled: bool) -> Subject | None:
        is_cell = role == "cell"
        training = is_cell and self.library.is_training(cell)
        differentiated = is_cell and differentiated
        key = (id(cell), test, training, differentiated, is_cell and compiled)
        if key in self._by_key or key in self.skipped:
            return self._by_key.get(key)
        alike = [other for other in self.all if other.test == test and type(other.cell) is type(cell)]
        # A subject keeps its cell alive, and a suite of tests may build more models than the memory holds.
        if len(alike) >= MAX_INSTANCES or (is_cell and self._kept_alive_bytes > 16 * max(self.max_bytes, 1 << 28)):
            self.skipped.add(key)
            return None
        room = self._room()
        if role == "optimizer":
            room = min(room, 4 * OPTIMIZER_BYTES * len(self.library.optimized(cell)))
        state = State(self.cells, cell, room)
        self.held_bytes += state.size()
        if all(other.cell is not cell for other in self.all):
            self._kept_alive_bytes += sum(value.full_size for value in state.values.values())
        subject = self._by_key[key] = Subject(role, cell, test, training, differentiated, compiled, state)
        self.all.append(subject)
        return subject

    def add_call(self, subject: Subject, args: Any, kwargs: dict[str, Any]) -> bool:
        if len(subject.calls) >= self.max_calls:
            return False
        subject.calls.append(self.call(args, kwargs, is_step=subject.role == "optimizer"))
        return True

    def call(self, args: Any, kwargs: dict[str, Any], is_step: bool = False) -> Call:
        arguments = codec.arguments(args, kwargs)
        values = codec.read(self.library, arguments)
        share = largest_share([value.size for value in values.values()], self._room() // self.max_calls)
        values = {name: value.head(min(share, OPTIMIZER_BYTES) if is_step else share) for name, value in values.items()}
        self.held_bytes += sum(value.size for value in values.values())
        # The program may change a list after the call.
        kept = {key: list(item) if type(item) is list else item for key, item in arguments.items()}
        if is_step:
            kept = codec.without(kept, values)
        return Call(kept, values, self.cells.places.caller())


def repeated_arrays(first: Call, later: Call) -> set[str]:
    """The names under which two calls were given the very same object."""
    earlier = leaves(first.arguments)
    return {name for name, leaf in leaves(later.arguments).items() if leaf is not None and earlier.get(name) is leaf}
