#!/usr/bin/env python3
"""Measure the MindSpore index against the imports of a real release.

usage: check_index.py INTERPRETER RELEASE [INDEX]

INTERPRETER is a Python that has RELEASE installed, such as 2.7.2. Exits 1 if under 99.5% of the public names are
present in the index, or if a name that the index calls absent resolves.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

LIBRARY = "mindspore"
DATASET = ("", ".audio", ".config", ".text", ".transforms", ".utils", ".vision")
PUBLIC = ("", ".nn", ".ops", ".train", ".communication", ".mint", *(f".dataset{part}" for part in DATASET))
REQUIRED_SHARE = 0.995
MAX_HOPS = 64
NOTHING = object()
PRESENT, ABSENT, UNKNOWN = "present", "absent", "unknown"


class Row(NamedTuple):
    path: str
    kind: str
    flags: list[str]
    detail: str
    bases: list[str]


def numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


class Index:
    """The rows of one release, read as docs/rules.md describes."""

    def __init__(self, file: Path, release: str) -> None:
        _, header, *lines = file.read_text(encoding="utf-8").splitlines()
        if release not in header.split():
            sys.exit(f"the index has no release {release}; it has the {header}")
        self.rows: dict[str, Row] = {}
        self.every_path: set[str] = set()
        for line in lines:
            path, span, kind, flags, detail, bases = (*line.split("\t"), "", "", "")[:6]
            since, until = span.split("..")
            self.every_path.add(path)
            if numbers(since) <= numbers(release) and (not until or numbers(release) < numbers(until)):
                self.rows[path] = Row(path, kind, flags.split(","), detail, bases.split())

    def follow(self, row: Row | None) -> Row | None:
        for _ in range(MAX_HOPS):
            if row is None or row.kind != "alias":
                return None if row is None or row.kind == "unknown" else row
            row = self.rows.get(row.detail)
        return None

    def member(self, owner: Row | None, name: str) -> Row | str:
        if owner is None or owner.kind not in ("module", "class"):
            return UNKNOWN
        if f"{owner.path}.{name}" in self.rows:
            return self.rows[f"{owner.path}.{name}"]
        is_special = (name[0] == "_" or name == "mro") if owner.kind == "class" else name[:2] == name[-2:] == "__"
        verdict = UNKNOWN if "partial" in owner.flags or is_special else ABSENT
        for base in owner.bases:
            inherited = self.member(self.follow(self.rows.get(base)), name)
            if isinstance(inherited, Row):
                return inherited
            if inherited == UNKNOWN:
                verdict = UNKNOWN
        return verdict

    def lookup(self, path: str) -> str:
        root, *parts = path.split(".")
        row = self.rows[root]
        for part in parts:
            owner = self.follow(row)
            if "hides" in row.flags and owner and owner.kind == "function" and f"{row.path}.{part}" in self.rows:
                return ABSENT
            found = self.member(owner, part)
            if isinstance(found, str):
                return found
            row = found
        return PRESENT if self.follow(row) else UNKNOWN


@functools.cache
def resolve(path: str) -> object:
    """As a chain of attributes, in which a submodule that can be imported counts as one. Else `NOTHING`."""
    parent, _, name = path.rpartition(".")
    if not parent:
        return importlib.import_module(name)
    owner = resolve(parent)
    if owner is not NOTHING and hasattr(owner, name):
        return getattr(owner, name)
    if inspect.ismodule(owner) and hasattr(owner, "__path__"):
        with contextlib.suppress(Exception, SystemExit):  # A module may need hardware, or a package that is missing.
            return importlib.import_module(f"{owner.__name__}.{name}")
    return NOTHING


def is_foreign(value: object) -> bool:
    """Whether it is only an import from another library, such as `np`."""
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return isinstance(home, str) and not home.startswith(LIBRARY)


def public_names() -> list[str]:
    names = []
    for path in (LIBRARY + suffix for suffix in PUBLIC):
        with contextlib.suppress(ModuleNotFoundError):  # Older releases have no `mint`.
            members = vars(importlib.import_module(path)).items()
            names += [f"{path}.{name}" for name, value in members if name[0] != "_" and not is_foreign(value)]
    return names


def loaded_names() -> set[str]:
    """The members of every module of the library that is loaded, and those of its classes."""
    names = set()
    for path, module in list(sys.modules.items()):
        if path.split(".")[0] == LIBRARY:
            for name, value in list(vars(module).items()):
                names.add(f"{path}.{name}")
                if inspect.isclass(value) and getattr(value, "__module__", None) == path:
                    names.update(f"{path}.{name}.{member}" for member in dir(value))
    return names


def attributes_of_objects() -> set[str]:
    """What objects of the classes that users derive from hold."""
    library = importlib.import_module(LIBRARY)
    weight = library.Parameter(library.Tensor([1.0]), name="weight")
    cells = [library.nn.Cell(), library.nn.Dense(1, 1), library.nn.Optimizer(0.1, [weight]), library.nn.LossBase()]
    objects = [*cells, library.Tensor([1.0]), library.ops.Primitive("own")]
    # `add_flags` sets attributes by computed names. No release has a row for these, so none is reported as lost.
    flags = {name for cell in cells for name in cell.get_flags()}
    return {f"{type(it).__module__}.{type(it).__name__}.{name}" for it in objects for name in vars(it).keys() - flags}


def measure(release: str, index_file: Path, answer_file: Path) -> None:
    """Runs in the interpreter of the release."""
    warnings.simplefilter("ignore")
    index = Index(index_file, release)
    public = public_names()
    held = attributes_of_objects()
    absent = sorted(path for path in index.every_path | loaded_names() | held if index.lookup(path) == ABSENT)
    answer = {
        "public": public,
        "missed": [path for path in public if index.lookup(path) != PRESENT],
        "absent": absent,
        "wrong": [path for path in absent if path in held or resolve(path) is not NOTHING],
    }
    answer_file.write_text(json.dumps(answer))


def show(label: str, paths: Iterable[str]) -> None:
    for path in paths:
        print(f"{label}: {path}")


def main(interpreter: str, release: str, index_file: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        answer_file = Path(folder, "answer.json")
        command = [interpreter, "-I", str(Path(__file__).resolve()), "--measure", release, str(index_file.resolve())]
        run = subprocess.run([*command, str(answer_file)], cwd=folder, capture_output=True, text=True, check=False)
        if not answer_file.exists():
            print(run.stderr, file=sys.stderr)
            return 2
        public, missed, absent, wrong = json.loads(answer_file.read_text()).values()
    show("not present", missed)
    show("called absent, but resolves", wrong)
    share = 1 - len(missed) / len(public)
    print(f"{release}: {len(public) - len(missed)} of {len(public)} public names are present ({share:.2%})")
    print(f"{release}: {len(wrong)} of {len(absent)} absent names resolve")
    return 1 if wrong or share < REQUIRED_SHARE else 0


if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] == ["--measure"]:
        measure(arguments[1], Path(arguments[2]), Path(arguments[3]))
    elif len(arguments) in (2, 3):
        shipped = Path(__file__).resolve().parents[1] / "rules" / LIBRARY / "index.txt"
        sys.exit(main(arguments[0], arguments[1], Path(arguments[2]) if arguments[2:] else shipped))
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
