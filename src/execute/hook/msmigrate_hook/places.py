"""Whose code a file holds, and how it is named in results."""

from __future__ import annotations

import functools
import os
import sys
import traceback
from types import FrameType, TracebackType
from typing import Any, Callable

HOOK = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
STANDARD = os.path.dirname(os.path.realpath(os.__file__))
MAX_ERROR_LENGTH = 300


def _is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


class Places:
    def __init__(self, root: str, library: str) -> None:
        self.root = os.path.realpath(root)
        self.library = library
        # The program may change its folder, and before Python 3.9 a script's path stays relative.
        self.real: Callable[[str], str] = functools.lru_cache(maxsize=None)(os.path.realpath)

    def is_installed(self, file: str) -> bool:
        path = self.real(file)
        is_package = "site-packages" in path or "dist-packages" in path
        is_program = os.path.dirname(path) == self.real(os.path.dirname(sys.executable))
        return file.startswith("<") or is_package or is_program or _is_within(path, STANDARD) or _is_within(path, HOOK)

    def is_library(self, module: object) -> bool:
        return isinstance(module, str) and module.partition(".")[0] == self.library

    def is_users(self, frame: FrameType) -> bool:
        """A package that builds on the library counts as the user's code."""
        if self.is_library(frame.f_globals.get("__name__")):
            return False
        path = self.real(frame.f_code.co_filename)
        is_standard = _is_within(path, STANDARD) and "-packages" not in path
        return not is_standard and not _is_within(path, HOOK)

    def name(self, file: str) -> str:
        path = self.real(file)
        if _is_within(path, self.root):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return path

    def at(self, file: str, line: int | None) -> dict[str, Any]:
        return {"path": self.name(file), "line": line or 1}

    def caller(self, frame: FrameType | None = None) -> dict[str, Any] | None:
        """The innermost line of the user's that is running, from `frame` outwards."""
        frame = frame or sys._getframe()
        while frame is not None and not self.is_users(frame):
            frame = frame.f_back
        return frame and self.at(frame.f_code.co_filename, frame.f_lineno)

    def failure(self, error: BaseException, trace: TracebackType | None = None) -> dict[str, Any]:
        """An exception's first line, and the innermost line of the project that it passed."""
        place = None
        for frame, line in traceback.walk_tb(trace or error.__traceback__):
            if self.is_users(frame) and not self.is_installed(frame.f_code.co_filename):
                place = self.at(frame.f_code.co_filename, line)
        message = str(error).strip().partition("\n")[0][:MAX_ERROR_LENGTH]
        return {"text": f"{type(error).__name__}: {message}" if message else type(error).__name__, "place": place}
