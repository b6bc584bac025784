"""Arrays and Python's plain values as data, and the containers that hold them."""

from __future__ import annotations

import copy
import dataclasses
import types
from typing import Any, Callable, Iterable

# The bytes of one stored number. A complex number is two of them.
WORD_BYTES = {
    "bool": 1, "int8": 1, "uint8": 1,
    "int16": 2, "uint16": 2, "float16": 2, "bfloat16": 2,
    "int32": 4, "uint32": 4, "float32": 4, "complex64": 4,
    "int64": 8, "uint64": 8, "float64": 8, "complex128": 8,
}  # fmt: skip
WORD_FORMATS: dict[int, Any] = {1: "B", 2: "H", 4: "I", 8: "Q"}
PLAIN: dict[str, Callable[[str], Any]] = {
    "NoneType": lambda text: None,
    "bool": lambda text: text == "True",
    "int": int,
    "float": float,
    "str": str,
}
LEAST_SAMPLE_BYTES = 64
MAX_DEPTH = 6
MAX_OBJECT_DEPTH = 2


@dataclasses.dataclass(frozen=True)
class Value:
    """An array, with every `step`-th number as far as `data` goes, or a plain value with its `text`."""

    kind: str
    dtype: str = ""
    shape: tuple[int, ...] = ()
    data: bytes | None = None
    step: int = 1
    text: str | None = None

    @property
    def word(self) -> int:
        return WORD_BYTES.get(self.dtype, 1)

    @property
    def full_size(self) -> int:
        size = self.word * (2 if self.dtype.startswith("complex") else 1)
        for length in self.shape:
            size *= length
        return size

    @property
    def size(self) -> int:
        return len(self.data or b"")

    @property
    def is_whole(self) -> bool:
        return self.data is None or self.size == self.full_size

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def head(self, size: int) -> Value:
        """The first numbers, for a value that is replayed."""
        if self.data is None or self.size <= size:
            return self
        # With an odd count, the rows of a repeated sample are not all the same.
        count = (size // self.word - 1) | 1
        return dataclasses.replace(self, data=self.data[: count * self.word])

    def spread(self, size: int) -> Value:
        """Numbers from all over, for a value that is compared."""
        if self.size <= size:
            return self
        return self._every(-(-self.size // size) | 1, size)

    def like(self, other: Value) -> Value:
        """The same numbers of this whole array that `other` has of its own."""
        if other.is_whole:
            return self
        return self._every(other.step, other.size // other.word * self.word)

    def _every(self, step: int, size: int) -> Value:
        if not self.data:
            return self
        words = memoryview(self.data).cast(WORD_FORMATS[self.word])
        return dataclasses.replace(self, data=words[::step][: size // self.word].tobytes(), step=self.step * step)

    def filled(self) -> Value:
        """A whole array, made by repeating the sample."""
        if not self.data or self.is_whole:
            return self
        data = self.data * (self.full_size // self.size + 1)
        return dataclasses.replace(self, data=data[: self.full_size], step=1)

    def resembles(self, other: Value) -> bool:
        """A rough test that tells where to look closer. msmigrate makes the real one."""
        if self == other:
            return True
        if (self.dtype, self.shape, self.size) != (other.dtype, other.shape, other.size) or self.dtype != "float32":
            return False
        ours = memoryview(self.spread(1 << 16).data or b"").cast("f")
        theirs = memoryview(other.spread(1 << 16).data or b"").cast("f")
        allowed = 2e-5 * sum(map(abs, theirs)) / len(theirs)
        return all(abs(new - old) <= allowed + 2e-5 * abs(old) for new, old in zip(ours, theirs))


def largest_share(sizes: Iterable[int], room: int) -> int:
    """The most bytes that each array may keep, so that all fit the room and the small ones stay whole."""
    ordered = sorted(sizes)
    for index, size in enumerate(ordered):
        share = room // (len(ordered) - index)
        if size > share:
            return max(share, LEAST_SAMPLE_BYTES)
        room -= size
    return max([LEAST_SAMPLE_BYTES, *ordered])


def map_leaves(item: Any, change: Callable[[str, Any], Any], name: str = "", depth: int = 0) -> Any:
    """Applies `change` to all that `item` holds. A container in which nothing changes stays the same object."""
    parts = _parts(item, depth)
    if parts is None:
        return change(name, item)
    changed = {}
    for key, part in parts.items():
        changed[key] = map_leaves(part, change, f"{name}.{key}" if name else str(key), depth + 1)
    if all(changed[key] is part for key, part in parts.items()):
        return item
    return _rebuilt(item, changed)


def leaves(item: Any) -> dict[str, Any]:
    found = {}

    def note(name: str, leaf: Any) -> Any:
        found[name] = leaf
        return leaf

    map_leaves(item, note)
    return found


def _parts(item: Any, depth: int) -> dict[Any, Any] | None:
    if depth > MAX_DEPTH or isinstance(item, Value):
        return None
    if isinstance(item, (tuple, list)):
        return dict(enumerate(item))
    if isinstance(item, dict):
        return dict(item)
    is_record = isinstance(item, types.SimpleNamespace) or hasattr(type(item), "__dataclass_fields__")
    if is_record and depth <= MAX_OBJECT_DEPTH and not callable(item):
        return dict(getattr(item, "__dict__", {}))
    return None


def _rebuilt(item: Any, parts: dict[Any, Any]) -> Any:
    if isinstance(item, tuple):
        rebuilt = tuple.__new__(type(item), parts.values())
        getattr(rebuilt, "__dict__", {}).update(getattr(item, "__dict__", {}))
        return rebuilt
    copied = copy.copy(item)
    if isinstance(item, (list, dict)):
        for key, part in parts.items():
            copied[key] = part
    else:
        vars(copied).update(parts)
    return copied
