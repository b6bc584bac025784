"""Runs examples on real MindSpore, and sees which of their calls and attribute reads start the runtime."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import importlib
import inspect
import json
import os
import signal
import sys
import tempfile
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

LIBRARY = "mindspore"
SECONDS = 30


@dataclasses.dataclass(frozen=True)
class Try:
    """One call, or one read of an attribute, that began before the runtime had started."""

    definition: str  # of the function or class; for a member, of the class that has it
    member: str  # empty for a function or a class
    is_loud: bool
    result: str  # "plain", "array" or "object"
    converts: bool  # it was given one of the library's objects, and more
    is_call: bool


def has_started() -> bool:
    """Asks what `set_device` asks, and unlike it changes nothing."""
    native = importlib.import_module("mindspore._c_expression")
    # A kernel is launched from another thread.
    with contextlib.suppress(Exception):
        native.PyNativeExecutor_.get_instance().sync()
    device = native.DeviceContextManager.get_instance().get_device_context("CPU")
    return device is not None and bool(device.initialized())


def definition_of(value: Any) -> str:
    """Empty unless the value is a function or class of the library."""
    if not (inspect.isfunction(value) or inspect.isclass(value)):
        return ""
    path = f"{getattr(value, '__module__', '')}.{value.__qualname__}"
    return path if path.startswith(f"{LIBRARY}.") and "<" not in path else ""


def is_library_object(value: Any) -> bool:
    return not inspect.isclass(value) and any(definition_of(base) for base in type(value).__mro__)


def owner_of(kind: type, member: str) -> str:
    """The library's class that gives this one the member. For an attribute of an object, the nearest."""
    classes = [base for base in kind.__mro__ if definition_of(base)]
    owners = [base for base in classes if member in vars(base)]
    return definition_of((owners or classes)[0])


def kind_of(value: Any) -> str:
    if hasattr(type(value), "asnumpy"):
        return "array"
    if type(value) is tuple and any(kind_of(item) == "array" for item in value):
        return "array"
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple, set)):
        return "plain" if all(kind_of(item) == "plain" for item in value) else "object"
    if type(value).__module__.startswith(("numpy", "mindspore._c_expression.typing")):
        return "plain"
    if inspect.isclass(value):
        return "object" if definition_of(value) else "plain"
    return "plain" if isinstance(value, (type(None), int, float, complex, str, bytes)) else "object"


class Watcher:
    """Stands between an example and the library. It ends the process once the runtime has started."""

    def __init__(self, log: Path) -> None:
        self.log = log

    def run(self, definition: str, member: str, step: Callable[[], Any], *, converts: bool, is_call: bool) -> Any:
        if has_started():
            os._exit(0)
        try:
            result = step()
        except Exception:
            # A call that fails early says nothing of what it would have done.
            if has_started():
                self.record(Try(definition, member, True, "object", converts, is_call))
            raise
        self.record(Try(definition, member, has_started(), kind_of(result), converts, is_call))
        return result

    def record(self, seen: Try) -> None:
        with self.log.open("a") as log:
            print(json.dumps(dataclasses.astuple(seen)), file=log)
        if seen.is_loud:
            os._exit(0)

    def callee(self, function: Any) -> Any:
        definition = definition_of(function)
        return self.watched(function, definition, "") if definition else function

    def attribute(self, value: Any, member: str) -> Any:
        if not is_library_object(value):
            return getattr(value, member)
        owner = owner_of(type(value), member)
        found = inspect.getattr_static(value, member, None)
        if inspect.isroutine(found):
            return self.watched(getattr(value, member), owner, member)
        return self.run(owner, member, lambda: getattr(value, member), converts=False, is_call=False)

    def watched(self, function: Any, definition: str, member: str) -> Any:
        def call(*arguments: Any, **keywords: Any) -> Any:
            converts = len(arguments) + len(keywords) > 1 and any(map(is_library_object, arguments[:1]))
            return self.run(definition, member, lambda: function(*arguments, **keywords), converts=converts, is_call=True)

        return call


class Instrument(ast.NodeTransformer):
    """Turns `f(x.y)` into `_watcher.callee(f)(_watcher.attribute(x, "y"))`."""

    @staticmethod
    def through(method: str, *arguments: ast.expr) -> ast.expr:
        watcher = ast.Name("_watcher", ast.Load())
        return ast.Call(ast.Attribute(watcher, method, ast.Load()), list(arguments), [])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = self.through("callee", node.func)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load) or node.attr.startswith("_"):
            return node
        return self.through("attribute", node.value, ast.Constant(node.attr))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        # MindSpore may compile any other function, from its source.
        if node.name == "__init__":
            node.body = [self.visit(statement) for statement in node.body]
        node.decorator_list = [self.through("callee", self.visit(each)) for each in node.decorator_list]
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        node.decorator_list = [self.through("callee", each) for each in node.decorator_list]
        return node


def run_statements(source: str, folder: Path) -> None:
    """A statement that fails, as one that asks for an Ascend card does, does not stop the next."""
    script = folder / "example.py"
    script.write_text(source, encoding="utf-8")
    module = types.ModuleType("example")
    sys.modules["example"] = module
    vars(module).update(__file__=str(script), _watcher=Watcher(folder / "tries"))
    for statement in ast.parse(source).body:
        tree = ast.fix_missing_locations(ast.Module([Instrument().visit(statement)], []))
        with contextlib.suppress(Exception):
            exec(compile(tree, str(script), "exec"), vars(module))  # noqa: S102


def probe(source: str) -> list[Try]:
    """Runs one example in a fork of this process, in an empty folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tries").touch()
        (folder / "work").mkdir()
        child = os.fork()
        if child == 0:
            try:
                os.setsid()
                os.chdir(folder / "work")
                nowhere = os.open(os.devnull, os.O_RDWR)
                for stream in (0, 1, 2):
                    os.dup2(nowhere, stream)
                signal.alarm(SECONDS)
                run_statements(source, folder)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        return [Try(*json.loads(line)) for line in (folder / "tries").read_text().splitlines()]


def check_probe() -> None:
    """The probe must tell a kernel from a constructor, and agree with `set_device` on both."""
    for code, is_loud in (("ms.nn.Dense(2, 2)", False), ("ms.ops.exp(ms.Tensor([1.0]))", True)):
        source = f"import mindspore as ms\n{code}\n"
        if probe(source)[-1].is_loud != is_loud:
            sys.exit(f"the probe is wrong about `{code}`")
        if refuses_device_after(source) != is_loud:
            sys.exit(f"`set_device` and the probe disagree about `{code}`")


def refuses_device_after(source: str) -> bool:
    child = os.fork()
    if child == 0:
        try:
            exec(source, {})  # noqa: S102
            importlib.import_module(LIBRARY).set_device("CPU")
        except RuntimeError:
            os._exit(1)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0
