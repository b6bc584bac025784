"""Compiles the project's files so that their expressions tell what they hold. The files stay as they are.

`total / x.count()` runs as `seen(0, total) / seen(2, seen(1, x).count())`, where `seen` returns its second argument.
"""

from __future__ import annotations

import ast
import builtins
import copy
from typing import Any, Callable

SEEN = "__msmigrate_seen__"
WATCHED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Compare)
# Annotations can be kept as text, and a pattern only looks like an expression.
SKIPPED_FIELDS = ("annotation", "returns", "pattern", "type_params")


def instrument(tree: ast.Module, number: Callable[[ast.expr], int]) -> ast.Module:
    """Watches receivers, operands, indexes and arguments. `number` names each such expression."""
    _Instrumenter(tree, number).visit(tree)
    return ast.fix_missing_locations(tree)


class _Instrumenter:
    def __init__(self, tree: ast.Module, number: Callable[[ast.expr], int]) -> None:
        self.number = number
        self.modules: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self.modules.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.JoinedStr):
            return
        for field, child in ast.iter_fields(node):
            for part in child if isinstance(child, list) else [child]:
                if isinstance(part, ast.AST) and field not in SKIPPED_FIELDS:
                    self.visit(part)
        if isinstance(node, (ast.Attribute, ast.Subscript)):
            node.value = self.watched(node.value)
        if isinstance(node, ast.Subscript):
            self.visit_index(node)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            node.value = self.watched(node.value)
        elif isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            node.left = self.watched(node.left)
            node.comparators = [self.watched(side) for side in node.comparators]
        elif isinstance(node, ast.BinOp):
            node.left = self.watched(node.left)
            node.right = self.watched(node.right)
        elif isinstance(node, ast.AugAssign):
            self.visit_update(node)
        elif isinstance(node, ast.Call):
            self.visit_call(node)

    def visit_index(self, node: ast.Subscript) -> None:
        index: Any = node.slice
        # Before Python 3.9, a node of its own holds the expression.
        if type(index).__name__ == "Index":
            index.value = self.watched(index.value)
        else:
            node.slice = self.watched(index)

    def visit_call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Name) and hasattr(builtins, node.func.id):
            return
        node.args = [self.watched(argument) for argument in node.args]
        for keyword in node.keywords:
            keyword.value = self.watched(keyword.value)

    def visit_update(self, node: ast.AugAssign) -> None:
        node.value = self.watched(node.value)
        if not isinstance(node.target, ast.Name):
            # Reading any other target once more could run the user's code once more.
            return
        target = copy.copy(node.target)
        target.ctx = ast.Load()
        first = ast.BoolOp(ast.And(), [ast.Tuple([self.watched(target)], ast.Load()), node.value])
        node.value = ast.copy_location(first, node.value)

    def watched(self, node: ast.expr) -> ast.expr:
        if not isinstance(node, WATCHED) or self.is_known(node):
            return node
        call = ast.Call(ast.Name(SEEN, ast.Load()), [ast.Constant(self.number(node)), node], [])
        return ast.copy_location(call, node)

    def is_known(self, node: ast.expr) -> bool:
        """Whether it is `self` or a member of a module, which the source shows well enough."""
        if isinstance(node, ast.Name) and node.id in ("self", "cls"):
            return True
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self.modules
