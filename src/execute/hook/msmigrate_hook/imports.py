"""Runs a function once a module has been imported, without importing it."""

from __future__ import annotations

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from typing import Any, Callable


class AfterImport:
    """A finder for `sys.meta_path`."""

    def __init__(self, actions: dict[str, Callable[[Any], None]]) -> None:
        self.actions = actions
        self.searching: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.actions or name in self.searching:
            return None
        self.searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching.discard(name)
        if spec is not None and spec.loader is not None:
            loader: Any = _Loader(spec, self)
            spec.loader = loader
        return spec


class _Loader:
    def __init__(self, spec: ModuleSpec, finder: AfterImport) -> None:
        self.spec = spec
        self.loader: Any = spec.loader
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = self.spec.loader = self.loader
        self.loader.exec_module(module)
        action = self.finder.actions.pop(self.spec.name, None)
        if action is not None:
            action(sys.modules[self.spec.name])
