"""A cell as it was at its first call: its weights, its attributes, and the arrays that its code names."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

from . import codec
from .cells import Cells, joined, names_in
from .values import PLAIN, Value, largest_share, leaves


@dataclass
class Variable:
    """An attribute or a global that holds arrays or plain values."""

    owner: str
    name: str
    namespace: Any
    key: str
    content: Any
    arrays: dict[str, Value]
    is_fixed: bool


class _Closure:
    """Makes a variable of an enclosing function look like a namespace."""

    def __init__(self, cell: Any) -> None:
        self.cell = cell

    def __getitem__(self, key: str) -> Any:
        try:
            return self.cell.cell_contents
        except ValueError:
            return None

    def __setitem__(self, key: str, content: Any) -> None:
        self.cell.cell_contents = content


class State:
    def __init__(self, cells: Cells, root: Any, room: int) -> None:
        self.cells = cells
        self.library = library = cells.library
        self.tree = cells.tree(root)
        self.training = [(cell, library.is_training(cell)) for cell in self.tree.values()]
        self.attributes = [(cell, set(vars(cell))) for cell in self.tree.values()]
        # For each cell, the weights that no cell before it has.
        self.weights: dict[str, dict[str, Any]] = {}
        self.weight_ids: set[int] = set()
        self.variables: list[Variable] = []
        self.values: dict[int, Value] = {}
        self._find_weights(root)
        self._find_variables()
        self.share = self._share(room)
        self.read_weights(lazy_too=False)
        for variable in self.variables:
            variable.arrays = {name: value.head(self.share) for name, value in variable.arrays.items()}
        for cell in self.tree.values():
            cells.origin(cell).is_used = True

    def _find_weights(self, root: Any) -> None:
        known = self.weight_ids
        if self.library.is_optimizer(root):
            self.weights[""] = {str(index): weight for index, weight in enumerate(self.library.optimized(root))}
            known.update(map(id, self.weights[""].values()))
        # An optimizer lists the weights of its network too.
        for path, cell in sorted(self.tree.items(), key=lambda item: self.library.is_optimizer(item[1])):
            for name, weight in self.library.weights(cell).items():
                if id(weight) not in known:
                    known.add(id(weight))
                    self.weights.setdefault(path, {})[name] = weight

    def _find_variables(self) -> None:
        classes = set()
        for path, cell in self.tree.items():
            if not self.cells.is_users(cell) and not self.cells.origin(cell).is_given_arrays:
                continue
            fixed = self.cells.fixed_attributes(cell)
            for key in list(vars(cell)):
                if key not in self.cells.base_attributes:
                    self._add(path, key, vars(cell), key, key in fixed, plain_too=self.cells.is_users(cell))
            if type(cell) not in classes:
                classes.add(type(cell))
                self._find_outer_variables(path, cell)

    def _find_outer_variables(self, path: str, cell: Any) -> None:
        for function in self.cells.functions(type(cell), self.library.body):
            for key in names_in(function.__code__):
                if key in function.__globals__:
                    self._add(path, f"<{key}>", function.__globals__, key, is_fixed=False, plain_too=False)
            for key, closure in zip(function.__code__.co_freevars, function.__closure__ or ()):
                self._add(path, f"<{key}>", _Closure(closure), key, is_fixed=False, plain_too=False)

    def _add(self, owner: str, name: str, namespace: Any, key: str, is_fixed: bool, plain_too: bool) -> None:
        content = namespace[key]
        held = list(leaves(content).values())
        if any(isinstance(item, self.library.cell_class) or id(item) in self.weight_ids for item in held):
            return
        arrays = codec.read_arrays(self.library, {name: content})
        if arrays or (plain_too and all(type(item).__name__ in PLAIN for item in held)):
            self.variables.append(Variable(owner, name, namespace, key, _copied(content), arrays, is_fixed))

    def _share(self, room: int) -> int:
        sizes = [value.size for variable in self.variables for value in variable.arrays.values()]
        for group in self.weights.values():
            sizes.extend(Value("", self.library.dtype(one), tuple(one.shape)).full_size for one in group.values())
        return largest_share(sizes, room)

    def read_weights(self, lazy_too: bool) -> None:
        for group in self.weights.values():
            for weight in group.values():
                if id(weight) not in self.values and (lazy_too or not self.library.is_lazy(weight)):
                    self.values[id(weight)] = self.library.read(weight).head(self.share)

    def size(self) -> int:
        arrays = [value for variable in self.variables for value in variable.arrays.values()]
        return sum(value.size for value in [*self.values.values(), *arrays])

    def weights_within(self, cell: Any) -> dict[str, Any]:
        """The trainable weights of one of the cells, with those of its children."""
        found: dict[int, tuple[str, Any]] = {}
        for path, part in self.cells.tree(cell).items():
            for name, weight in self.library.weights(part).items():
                if self.library.is_trainable(weight):
                    found.setdefault(id(weight), (joined(path, name), weight))
        return dict(found.values())

    def restore(self) -> None:
        for cell, training in self.training:
            self.library.set_training(cell, training)
        for cell, names in self.attributes:
            for key in set(vars(cell)) - names:
                # A cache that a call has filled.
                if self.cells.is_users(cell) and codec.read_arrays(self.library, vars(cell)[key]):
                    del vars(cell)[key]
        for group in self.weights.values():
            for weight in group.values():
                if self.values[id(weight)].data is not None:
                    self.library.overwrite(weight, self.values[id(weight)].filled())
        for variable in self.variables:
            if variable.is_fixed and not all(value.is_whole for value in variable.arrays.values()):
                continue
            content = {variable.name: _copied(variable.content)}
            variable.namespace[variable.key] = codec.with_values(self.library, content, variable.arrays)[variable.name]


def _copied(content: Any) -> Any:
    return copy.copy(content) if isinstance(content, (list, dict)) else content
