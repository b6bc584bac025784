"""The public callables of the installed MindSpore, and the examples to try them with."""

from __future__ import annotations

import ast
import doctest
import inspect
import pkgutil
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from probe import LIBRARY, definition_of

# A CPU cannot tell what these do on a card.
ASKS_A_CARD = ("mindspore.communication.", "mindspore.hal.", "mindspore.profiler.", "mindspore.runtime.")
MODULES = """
    amp common common.dtype common.initializer common.parameter common.seed common.tensor context dataset dataset.audio
    dataset.config dataset.text dataset.transforms dataset.vision experimental.optim experimental.optim.lr_scheduler log
    mindrecord mint mint.nn mint.nn.functional mint.optim nn nn.probability.bijector nn.probability.distribution
    nn.reinforcement nn.utils numpy ops ops.composite ops.functional ops.operations ops.primitive parallel train
    train.callback train.serialization
"""
# An example that could reach beyond its folder is not run.
REACHES_OUT = re.compile(
    r"""\binit\(|communication|distributed|ps_context|DatasetCache|OBS|[Pp]rofiler|Custom|OnRequestExit|download"""
    r"""|socket|subprocess|\bhal\b|["'](\w+://|/|~|\.\./)"""
)
PLACEHOLDER = re.compile(r"""(?<=["'])/path/to/([\w./-]+)(?=["'])""")
SEPARATOR = "\n# ---\n"


def public_names() -> dict[Any, set[str]]:
    """Each public function and class, with the paths that it goes by."""
    names: dict[Any, set[str]] = defaultdict(set)
    for path in [LIBRARY, *(f"{LIBRARY}.{name}" for name in MODULES.split())]:
        for name, value in vars(pkgutil.resolve_name(path)).items():
            if not name.startswith("_") and definition_of(value):
                names[value].add(f"{path}.{name}")
    for owner in list(filter(inspect.isclass, names)):
        for name, member in vars(owner).items():
            if isinstance(member, staticmethod) and not name.startswith("_") and definition_of(member.__func__):
                names[member.__func__].update(f"{path}.{name}" for path in names[owner])
    left_out = (*ASKS_A_CARD, "mindspore._c_expression.")
    return {value: paths for value, paths in names.items() if not definition_of(value).startswith(left_out)}


def own_examples() -> tuple[str, list[str]]:
    """What every example may take for granted, and the examples that this project adds."""
    prelude, *examples = Path(__file__).with_name("tries.txt").read_text(encoding="utf-8").split(SEPARATOR)
    return prelude, examples


def makers_examples(names: dict[Any, set[str]]) -> list[str]:
    """The example in each docstring, and for each class a call with no arguments."""
    examples = set()
    for value, paths in names.items():
        if "." in value.__qualname__:
            continue
        module, _, name = min(paths).rpartition(".")
        imports = f"from {module} import {name}\n"
        documented = [value]
        if inspect.isclass(value):
            examples.add(f"{imports}{name}()\n")
            documented += public_members(value)
        for each in documented:
            code = example_in(each.__doc__)
            if code:
                examples.add(f"{imports}{code}" if each is value else code)
    local = [with_local_paths(code) for code in examples]
    return sorted(code for code in local if not REACHES_OUT.search(code))


def public_members(owner: type) -> list[Any]:
    members = []
    for base in filter(definition_of, owner.__mro__):
        members += [member for name, member in vars(base).items() if not name.startswith("_")]
    return members


def example_in(docstring: object) -> str:
    if not isinstance(docstring, str):
        return ""
    try:
        code = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
        ast.parse(code)
    except (ValueError, SyntaxError):
        return ""
    return code


def with_local_paths(code: str) -> str:
    """Turns each `/path/to/x` into an empty file or folder, which is all that most constructors look for."""
    lines = [f"make_empty({path!r})\n" for path in sorted(set(PLACEHOLDER.findall(code))) if ".." not in path]
    return "".join(lines) + PLACEHOLDER.sub(r"\1", code)
