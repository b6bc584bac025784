"""Between the program's objects and values."""

from __future__ import annotations

from typing import Any

from .library import Library
from .values import PLAIN, Value, leaves, map_leaves


def is_array(library: Library, item: Any) -> bool:
    return library.array_class(type(item)) is not None


def read(library: Library, item: Any) -> dict[str, Value]:
    """All the arrays and plain values that `item` holds."""
    values = {}
    for name, leaf in leaves(item).items():
        kind = type(leaf).__name__
        if is_array(library, leaf):
            values[name] = library.read(leaf)
        elif kind in PLAIN:
            values[name] = Value(kind, text=str(leaf))
    return values


def read_arrays(library: Library, item: Any) -> dict[str, Value]:
    """Those that have their values already."""
    arrays = {name: leaf for name, leaf in leaves(item).items() if is_array(library, leaf)}
    return {name: library.read(array) for name, array in arrays.items() if not library.is_lazy(array)}


def can_make(value: Value) -> bool:
    return value.data is not None or (value.text is not None and value.kind in PLAIN)


def make(library: Library, value: Value) -> Any:
    if value.text is not None:
        return PLAIN[value.kind](value.text)
    return library.make(value.filled())


def with_values(library: Library, item: Any, values: dict[str, Value]) -> Any:
    """`item`, with new objects where `values` has one."""

    def change(name: str, leaf: Any) -> Any:
        return make(library, values[name]) if name in values and can_make(values[name]) else leaf

    return map_leaves(item, change)


def arguments(args: Any, kwargs: dict[str, Any]) -> dict[Any, Any]:
    """One container for a call's arguments, under their positions and keywords."""
    return {**dict(enumerate(args)), **kwargs}


def split(joined: dict[Any, Any]) -> tuple[list[Any], dict[str, Any]]:
    args = [item for key, item in joined.items() if isinstance(key, int)]
    return args, {key: item for key, item in joined.items() if isinstance(key, str)}


def without(item: Any, values: dict[str, Value]) -> Any:
    """The containers alone, for `with_values` to fill. They keep no array alive."""
    return map_leaves(item, lambda name, leaf: None if name in values and can_make(values[name]) else leaf)
