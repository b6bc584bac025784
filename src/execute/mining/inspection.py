"""Lists what an imported library holds, for the part of it that its source does not show."""

from __future__ import annotations

import inspect
import sys
import types
from typing import Any


def is_compiled(module: types.ModuleType) -> bool:
    file = vars(module).get("__file__") or ""
    return not file.endswith((".py", ".pyc")) and "__path__" not in vars(module)


def is_class(value: object) -> bool:
    # `isinstance` would wake a lazy object, by asking for its `__class__`.
    return issubclass(type(value), type)


def kind_of(value: object) -> str:
    kind = type(value)
    if issubclass(kind, types.ModuleType):
        return "module"
    routines = (types.FunctionType, types.BuiltinFunctionType, staticmethod, classmethod)
    is_method = hasattr(kind, "__get__") and callable(value) and not is_class(value)
    return "function" if issubclass(kind, routines) or is_method else "value"


class Classes:
    """Numbers the classes, each after its bases."""

    def __init__(self, compiled: set[int]) -> None:
        self.compiled = compiled
        self.numbers: dict[int, int] = {}
        self.described: list[dict[str, Any]] = []

    def number(self, kind: type) -> int:
        if id(kind) not in self.numbers:
            description = self.describe(kind)
            self.numbers[id(kind)] = len(self.described)
            self.described.append(description)
        return self.numbers[id(kind)]

    def describe(self, kind: type) -> dict[str, Any]:
        bases = [base for base in kind.__bases__ if id(base) in self.compiled]
        owners = [kind]
        is_open = hasattr(type(kind), "__getattr__")
        if id(kind) in self.compiled:
            owners += [base for base in inspect.getmro(kind) if id(base) not in self.compiled]
            is_open = is_open or "__getattr__" in vars(kind)
        members = {
            name: kind_of(value)
            for owner in reversed(owners)
            for name, value in vars(owner).items()
            if isinstance(name, str) and (not name.startswith("_") or name == "__call__")
        }
        numbers = [self.number(base) for base in bases]
        return {"name": kind.__name__, "bases": numbers, "members": members, "is_open": is_open}


def answer(library: str) -> dict[str, Any]:
    modules = {
        path: module
        for path, module in list(sys.modules.items())
        if path.split(".")[0] == library and kind_of(module) == "module" and vars(module).get("__name__") == path
    }
    natives = [value for module in modules.values() if is_compiled(module) for value in vars(module).values()]
    classes = Classes({id(value) for value in natives if is_class(value)})
    described = {}
    for path, module in sorted(modules.items()):
        members = {
            name: {"class": classes.number(value)} if is_class(value) else kind_of(value)
            for name, value in list(vars(module).items())
            if isinstance(name, str) and name.isidentifier() and not name.startswith("__")
        }
        described[path] = {"is_compiled": is_compiled(module), "members": members}
    return {"modules": described, "classes": classes.described}
