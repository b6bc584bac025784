"""Reads the signatures that compiled functions state in the first line of their docstrings."""

from __future__ import annotations

import contextlib
import functools
import re
import sys


def answer(apis: list[str]) -> dict[str, str]:
    found = {}
    for api in apis:
        root, *parts = api.split(".")
        with contextlib.suppress(Exception):
            text = functools.reduce(getattr, parts, sys.modules[root]).__doc__ or ""
            if stated := re.match(rf"\s*{parts[-1]}(\(.*?\)) *(->.*)?$", text, re.MULTILINE):
                found[api] = stated[1]
    return found
