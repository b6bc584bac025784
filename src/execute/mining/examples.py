"""Reduces the examples in a library's docstrings to one call each, with the statements that the call needs."""

from __future__ import annotations

import ast
import builtins
import contextlib
import copy
import importlib
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

PROMPTED = re.compile(r"^ *>>>.*\n(?: *\.\.\.(?: .*)?\n)*", re.MULTILINE)
PROMPT = re.compile(r"^ *(?:>>>|\.\.\.) ?", re.MULTILINE)
# An example that may reach beyond its own process and its empty folder is not run.
REACHES_OUT = re.compile(
    r"""://|\d+\.\d+\.\d+\.\d+|["'](?:/|~|\.\.[/\\]|\w:\\)|\+SKIP|\binit\(|\bport\b|shutil|os\.(?:system|kill|rem)"""
    r"|socket|subprocess|download|host|server|cluster|distributed|communicat|cache|profil|debugger|tcp|rpc",
    re.IGNORECASE,
)
MOST_ELEMENTS = 500_000
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
OWN_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def resolve(path: str, may_import: bool) -> object:
    root, *parts = path.split(".")
    found: Any = sys.modules[root]
    for part in parts:
        if may_import and hasattr(found, "__path__") and not hasattr(found, part):
            importlib.import_module(f"{found.__name__}.{part}")
        found = getattr(found, part)
    return found


def is_huge_shape(node: ast.AST) -> bool:
    """Such an example shows no more than a small one, and takes minutes."""
    if not isinstance(node, ast.Call) or not node.args:
        return False
    parts = node.args[0].elts if isinstance(node.args[0], (ast.Tuple, ast.List)) else node.args
    sizes = [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, int)]
    is_filled = re.match("ones|zeros|full|empty|rand", last_name(node.func))
    return bool(is_filled) and math.prod(sizes) > MOST_ELEMENTS


def example_of(path: str, may_import: bool) -> list[ast.stmt]:
    with contextlib.suppress(Exception, SystemExit):
        code = PROMPT.sub("", "".join(PROMPTED.findall(f"{resolve(path, may_import).__doc__}\n")))
        tree = ast.parse(code)
        if not REACHES_OUT.search(f"{path} {code}") and not any(is_huge_shape(node) for node in ast.walk(tree)):
            return tree.body
    return []


def single_imports(statement: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(statement, ast.Import):
        yield from (ast.Import([name]) for name in statement.names)
    elif isinstance(statement, ast.ImportFrom):
        yield from (ast.ImportFrom(statement.module, [name], statement.level) for name in statement.names)
    else:
        yield statement


def bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, IMPORTS):
        return {(name.asname or name.name).split(".")[0] for name in statement.names}
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def read(tree: ast.AST) -> set[str]:
    """The names that it takes from outside."""
    nodes = list(ast.walk(tree))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    if isinstance(tree, ast.AugAssign):
        return names | bound(tree)
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for scope in nodes:
        if isinstance(scope, (*DEFINITIONS, *OWN_SCOPES, ast.For, ast.With)):
            inner = ast.walk(scope)
            own |= {node.id for node in inner if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return names - own - {getattr(tree, "name", "")}


def last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_call_of(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == name


def only_binds(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        parts = [part for target in statement.targets for part in ast.walk(target)]
        return not any(isinstance(part, (ast.Attribute, ast.Subscript)) for part in parts)
    return isinstance(statement, (*DEFINITIONS, *IMPORTS))


def needed_by(call: ast.Call, earlier: list[ast.stmt]) -> tuple[list[ast.stmt], set[str]]:
    """The statements that the call depends on, and the names that none of them binds."""
    kept: list[ast.stmt] = []
    free, used = read(call), read(call)
    for statement in reversed(earlier):
        shows = isinstance(statement, ast.Assert) or is_call_of(getattr(statement, "value", statement), "print")
        if isinstance(statement, IMPORTS):
            is_needed = bool(bound(statement) & used)
        else:
            may_change = not only_binds(statement) and bool(read(statement) & free)
            is_needed = not shows and (may_change or bool(bound(statement) & free))
        if is_needed:
            kept.insert(0, statement)
            free = (free - bound(statement)) | read(statement)
            used |= free
    return kept, free - set(dir(builtins))


def calls_in(node: ast.AST) -> Iterator[ast.Call]:
    if isinstance(node, ast.Call):
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, OWN_SCOPES):
            yield from calls_in(child)


def uses(name: str, statements: list[ast.stmt]) -> list[tuple[int, ast.Call]]:
    """The calls of an object that the name has made, or else those of the name."""
    direct, indirect = [], []
    objects: set[str] = set()
    for position, statement in enumerate(statements):
        if not isinstance(statement, (ast.Assign, ast.Expr)):
            continue
        for call in calls_in(statement):
            if is_call_of(call, name):
                direct.append((position, call))
            elif is_call_of(call.func, name) or (isinstance(call.func, ast.Name) and call.func.id in objects):
                indirect.append((position, call))
        objects -= bound(statement)
        if is_call_of(statement.value, name):
            objects |= bound(statement)
    return indirect or direct


def usual_imports(examples: list[list[ast.stmt]]) -> dict[str, str]:
    """For each name, how most examples import it. The others take it for granted."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for statements in examples:
        for statement in statements:
            if isinstance(statement, IMPORTS):
                votes[bound(statement).pop()][ast.unparse(statement)] += 1
    return {name: counts.most_common(1)[0][0] for name, counts in votes.items()}


def import_of(name: str, api: str, usual: dict[str, str]) -> str | None:
    parts = api.split(".")
    if name == parts[0]:
        return f"import {name}"
    if name in parts[1:] and ".".join(parts[: parts.index(name, 1)]) in sys.modules:
        return f"from {'.'.join(parts[: parts.index(name, 1)])} import {name}"
    if name in usual:
        return usual[name]
    for end in range(1, len(parts)):
        if hasattr(sys.modules.get(".".join(parts[:end])), name):
            return f"from {'.'.join(parts[:end])} import {name}"
    return None


def written_type(value: ast.expr) -> str | None:
    if isinstance(value, (ast.List, ast.Tuple)):
        return type(value).__name__.lower()
    with contextlib.suppress(ValueError, TypeError):
        if type(constant := ast.literal_eval(value)) in (int, float, bool):
            return type(constant).__name__
    return None


def experiment(api: str, call: ast.Call, earlier: list[ast.stmt], usual: dict[str, str]) -> dict[str, Any] | None:
    library, name = api.partition(".")[0], api.rpartition(".")[2]
    kept, free = needed_by(call, earlier)
    imports = [line for unbound in sorted(free) if (line := import_of(unbound, api, usual))]
    if len(imports) < len(free):
        return None
    setup = imports + [ast.unparse(statement) for statement in kept]
    inputs = [*call.args, *(keyword.value for keyword in call.keywords)]
    keywords = [None for _ in call.args] + [keyword.arg for keyword in call.keywords]
    arguments = [{"keyword": keyword, "written": written_type(value)} for keyword, value in zip(keywords, inputs)]
    if isinstance(call.func, ast.Attribute):
        inputs.append(call.func.value)
    called = {last_name(inner.func) for tree in (*kept, *inputs) for inner in calls_in(tree)}
    top = vars(sys.modules[library])
    return {
        "api": api,
        "setup": setup,
        "call": ast.unparse(call),
        "callee": ast.unparse(call.func),
        "is_direct": is_call_of(call, name),
        "arguments": arguments,
        "inputs": [ast.unparse(value) for value in inputs],
        "classes": [f"{library}.{other}" for other in sorted(called) if isinstance(top.get(other), type)],
    }


def as_method(api: str, examples: dict[str, list[ast.stmt]]) -> list[ast.stmt]:
    """For a method that only refers to a function of its name: that one's example, with `f(x, y)` as `x.f(y)`."""
    owner, _, name = api.rpartition(".")
    with contextlib.suppress(Exception):
        if not isinstance(resolve(owner, False), type):
            return []
        for function in re.findall(rf"[\w.]+\.{name}\b", f"{resolve(api, False).__doc__}"):
            statements = copy.deepcopy(examples.get(function, []))
            for _, call in uses(name, statements):
                call.func, call.args = ast.Attribute(call.args[0], name, ast.Load()), call.args[1:]
            if statements:
                return statements
    return []


def answer(apis: dict[str, bool]) -> list[dict[str, Any]]:
    """`apis` tells for each dotted name whether its module may be imported to find it."""
    examples = {
        api: [single for statement in example_of(api, may_import) for single in single_imports(statement)]
        for api, may_import in apis.items()
    }
    usual = usual_imports(list(examples.values()))
    found = []
    for api, own in examples.items():
        statements = own or as_method(api, examples)
        calls = uses(api.rpartition(".")[2], statements)
        # The first is the plainest, and the last has the most options.
        for position, call in calls[:1] + calls[1:][-1:]:
            found.append(experiment(api, call, statements[:position], usual))
    return [one for one in found if one]
