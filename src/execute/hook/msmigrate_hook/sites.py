"""The classes and dtypes that a run sees at the expressions of the project's files."""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import importlib.util
import sys
import warnings
from types import CodeType, FrameType
from typing import Any

from .instrument import SEEN, instrument
from .library import Library
from .places import Places

MAX_CLASSES = 16


class Sites:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.library: Library | None = None
        self.texts: dict[tuple[str, str], list[tuple[int, ast.expr]]] = {}
        # For each site its classes, each with the dtypes that it came with if it is an array.
        self.seen: list[dict[type, set[str] | None]] = []

    def install(self) -> None:
        setattr(builtins, SEEN, self._observer())
        loader: Any = importlib.machinery.SourceFileLoader
        original = loader.get_code

        def get_code(loader: Any, name: str) -> Any:
            is_ours = type(loader) is importlib.machinery.SourceFileLoader and not self.places.is_library(name)
            code = self._compiled(loader.path) if is_ours else None
            return code or original(loader, name)

        loader.get_code = get_code
        if sys.gettrace() is None and not sys.flags.inspect:
            sys.settrace(self._await_script)

    def _observer(self) -> Any:
        seen = self.seen

        def observe(site: int, value: Any) -> Any:
            try:
                if seen[site][type(value)] is None:
                    return value
            except (KeyError, TypeError):
                pass
            self._note(seen[site], value)
            return value

        return observe

    def _note(self, classes: dict[type, set[str] | None], value: Any) -> None:
        kind = type(value)
        try:
            if kind not in classes and len(classes) >= MAX_CLASSES:
                classes[object] = None
            elif kind not in classes:
                classes[kind] = set() if self.library and self.library.array_class(kind) else None
            dtypes = classes.get(kind)
            if dtypes is not None and self.library:
                dtypes.add(self.library.dtype(value))
        except Exception:  # noqa: BLE001 - the program goes on, and the site counts as unknown
            classes[object] = None

    def _compiled(self, file: str) -> CodeType | None:
        """None for a file that is not the project's, or that Python has to complain about itself."""
        if self.places.is_installed(file):
            return None
        sites = []

        def number(node: ast.expr) -> int:
            self.seen.append({})
            sites.append((len(self.seen) - 1, node))
            return len(self.seen) - 1

        try:
            with open(file, "rb") as stream:
                text = importlib.util.decode_source(stream.read())
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                code = compile(instrument(ast.parse(text), number), file, "exec", dont_inherit=True)
        except (OSError, SyntaxError, ValueError, TypeError, RecursionError):
            return None
        self.texts.setdefault((self.places.name(file), text), []).extend(sites)
        return code

    def _await_script(self, frame: FrameType, event: str, argument: object) -> None:
        """Python compiles a script without a loader. So its first step is caught, and our form runs in its place."""
        if frame.f_globals.get("__name__") != "__main__":
            return
        sys.settrace(None)
        code = self._compiled(frame.f_code.co_filename) if frame.f_back is None else None
        if code is None:
            return
        try:
            sys.call_tracing(exec, (code, frame.f_globals))
        except SystemExit:
            raise
        except BaseException as error:  # noqa: BLE001 - reported as Python itself would
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.last_type, sys.last_value, sys.last_traceback = type(error), error, trace
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            raise SystemExit(130 if isinstance(error, KeyboardInterrupt) else 1) from None
        raise SystemExit

    def sources(self) -> list[dict[str, Any]]:
        sources = []
        for (path, text), numbered in self.texts.items():
            lines = text.split("\n")
            sites = []
            for number, node in numbered:
                end = _end(node, lines) if self.seen[number] else None
                if end is not None:
                    start = (node.lineno, node.col_offset)
                    sites.append({"start": start, "end": end, "seen": self._described(self.seen[number])})
            if sites:
                sources.append({"path": path, "text": text, "sites": sites})
        return sources

    def _described(self, classes: dict[type, set[str] | None]) -> list[dict[str, Any]]:
        described = []
        for kind, dtypes in list(classes.items()):
            public = self.library and self.library.array_class(kind)
            names = [f"{base.__module__}.{base.__qualname__}" for base in kind.__mro__]
            for dtype in sorted(dtypes or [""]):
                described.append({"class": public or names[0], "bases": [] if public else names[1:-1], "dtype": dtype})
        return described


def _end(node: ast.expr, lines: list[str]) -> tuple[int, int] | None:
    end_line, end_column = getattr(node, "end_lineno", None), getattr(node, "end_col_offset", None)
    if end_line is not None and end_column is not None:
        return end_line, end_column
    # Python 3.7 knows no end: it is that of the shortest text which parses to the same.
    line = lines[node.lineno - 1].encode()
    wanted = ast.dump(_Unwatched().visit(node))
    for end in range(node.col_offset + 1, len(line) + 1):
        try:
            if ast.dump(ast.parse(line[node.col_offset : end], mode="eval").body) == wanted:
                return node.lineno, end
        except (SyntaxError, ValueError):
            continue
    return None


class _Unwatched(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return node.args[1] if isinstance(node.func, ast.Name) and node.func.id == SEEN else node
