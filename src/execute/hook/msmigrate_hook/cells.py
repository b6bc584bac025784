"""What is known of each cell: who made it, where its code is, and which cells it holds."""

from __future__ import annotations

import dis
import functools
import inspect
import re
import sys
import weakref
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any, Callable, Iterable

from .codec import is_array
from .library import Library
from .places import Places
from .values import leaves

# Code that uses such a name may compute something else in every run.
VARYING = re.compile(
    r"rand|rng|normal|uniform|gauss|bernoulli|shuffle|permutation|choice|sample|initializer|^time|load|read"
    r"|weight|bias|param|embedding_table"
)


@dataclass
class Origin:
    cell: Any  # A weak reference.
    place: dict[str, Any] | None
    is_made_by_library: bool
    is_given_arrays: bool
    # Whether it may have been called, and so have changed itself.
    is_used: bool = False


class Cells:
    def __init__(self, library: Library, places: Places) -> None:
        self.library = library
        self.places = places
        self.origins: dict[int, Origin] = {}
        # The attributes that every cell has, which are the library's business.
        self.base_attributes: set[str] = set()
        self.functions: Callable[..., list[FunctionType]] = functools.lru_cache(maxsize=None)(self._functions)

    def note_creation(self, cell: Any) -> None:
        frame: FrameType | None = sys._getframe(2)
        given: list[Any] = []
        while frame is not None and _is_constructing(frame, cell):
            given.extend(leaves(dict(frame.f_locals)).values())
            frame = frame.f_back
        by_library = frame is not None and self.places.is_library(frame.f_globals.get("__name__"))
        given_arrays = any(is_array(self.library, item) for item in given)
        key = id(cell)
        reference = weakref.ref(cell, lambda _: self.origins.pop(key, None))
        self.origins[key] = Origin(reference, self.places.caller(frame), by_library, given_arrays)
        self.base_attributes = self.base_attributes or set(vars(cell))

    def origin(self, cell: Any) -> Origin:
        # A copy has not been through `__init__`.
        return self.origins.get(id(cell)) or Origin(None, None, False, True)

    def alive(self) -> list[Any]:
        return [cell for cell in (origin.cell() for origin in list(self.origins.values())) if cell is not None]

    def is_users(self, cell: Any) -> bool:
        return not self.places.is_library(type(cell).__module__)

    def tree(self, root: Any) -> dict[str, Any]:
        """The cell and all that it holds, each once, by its path of attributes. That of the root is empty."""
        found: dict[str, Any] = {}
        visited = set()
        pending = [("", root)]
        while pending:
            path, cell = pending.pop()
            if id(cell) in visited:
                continue
            visited.add(id(cell))
            children = self.library.children(cell)
            if "" not in children or cell is root:
                found[path] = cell
            for name, child in reversed(list(children.items())):
                pending.append((joined(path, name) or "wrapped", child))
        return found

    def _functions(self, kind: type, only: str | None = None) -> list[FunctionType]:
        """The user's methods of a class, or one of them, with the functions that they name."""
        methods: dict[str, list[FunctionType]] = {}
        for base in kind.__mro__:
            for name, member in vars(base).items():
                methods.setdefault(name, []).extend(self._plain([member]))
        pending = list(methods.get(only, [])) if only else [one for group in methods.values() for one in group]
        found = []
        while pending:
            function = pending.pop()
            if function in found:
                continue
            found.append(function)
            named = names_in(function.__code__)
            for name in named:
                pending.extend(methods.get(name, []))
            for item in [function.__globals__[name] for name in named if name in function.__globals__]:
                is_own_module = inspect.ismodule(item) and not self.places.is_installed(vars(item).get("__file__") or "<")
                pending.extend(self._plain(map(vars(item).get, named) if is_own_module else [item]))
        return found

    def _plain(self, members: Iterable[Any]) -> list[FunctionType]:
        functions = []
        for member in members:
            function = member.__func__ if isinstance(member, (staticmethod, classmethod)) else member
            if isinstance(function, FunctionType):
                function = inspect.unwrap(function)
            if isinstance(function, FunctionType) and not self.places.is_library(function.__module__):
                functions.append(function)
        return functions

    def fixed_attributes(self, cell: Any) -> set[str]:
        """The names of attributes that must hold the same in every run, since `__init__` computes them from nothing."""
        origin = self.origin(cell)
        if origin.is_given_arrays or origin.is_used:
            return set()
        names = set()
        for function in self.functions(type(cell), "__init__"):
            named = names_in(function.__code__)
            if any(VARYING.search(name) or is_array(self.library, function.__globals__.get(name)) for name in named):
                return set()
            if set(function.__code__.co_freevars) - {"__class__", type(cell).__name__}:
                return set()
            names.update(named)
        return names

    def described(self, path: str, cell: Any, with_code: bool) -> dict[str, Any]:
        made_at = self.origin(cell).place
        entry: dict[str, Any] = {"path": path, "class": type(cell).__name__, "place": made_at, "made_at": made_at}
        for body in self._plain([inspect.getattr_static(type(cell), self.library.body, None)]):
            entry["place"] = self.places.at(body.__code__.co_filename, body.__code__.co_firstlineno)
        if with_code:
            entry["code"] = [self._lines(function.__code__) for function in self.functions(type(cell))]
        return entry

    def _lines(self, code: CodeType) -> dict[str, Any]:
        last = max([code.co_firstlineno, *(line or 0 for _, line in dis.findlinestarts(code))])
        return {"path": self.places.name(code.co_filename), "first": code.co_firstlineno, "last": last}


def joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def names_in(code: CodeType) -> list[str]:
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names.extend(names_in(constant))
    return names


def _is_constructing(frame: FrameType, cell: Any) -> bool:
    """Whether the frame is an `__init__` of the cell, or a decorator's wrapper around one."""
    code = frame.f_code
    if code.co_name == "<module>":
        return False
    first = frame.f_locals.get(code.co_varnames[0]) if code.co_varnames else None
    return first is cell or (type(first) is tuple and len(first) > 0 and first[0] is cell)
