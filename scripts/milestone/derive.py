"""Derive the calls and members that start no runtime, and write them into pack.toml.

usage: $(scripts/mindspore_python.sh 2.5) scripts/milestone/derive.py

It tries MindSpore's public callables with the arguments of their own examples, and with those of tries.txt. In each of
the milestone's lists it replaces what follows the line `# Derived`; the entries above that line are kept.
"""

from __future__ import annotations

import dataclasses
import gc
import inspect
import re
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

from probe import Try, check_probe, definition_of, owner_of, probe
from snippets import makers_examples, own_examples, public_names

PACK = Path(__file__).resolve().parents[2] / "rules/mindspore/pack.toml"
# Each of these is written as one pattern, which also covers the names of other releases. Its exceptions go to `loud`.
FAMILIES = {
    "mindspore.nn.[A-Z]*": r"mindspore\.nn\.(\w+\.)*[A-Z]\w*",
    "mindspore.ops.[A-Z]*": r"mindspore\.ops\.(\w+\.)*[A-Z]\w*",
    "mindspore.train.[A-Z]*": r"mindspore\.train\.(\w+\.)*[A-Z]\w*",
    "mindspore.common.initializer.*": r"mindspore\.common\.initializer\..*",
    "mindspore.dataset.*": r"mindspore\.dataset\..*",
    "mindspore.mindrecord.*": r"mindspore\.mindrecord\..*",
}


@dataclasses.dataclass
class Evidence:
    own: list[Try] = dataclasses.field(default_factory=list)
    makers: list[Try] = dataclasses.field(default_factory=list)

    def tries(self) -> list[Try]:
        return self.own + self.makers

    def gives(self, result: str) -> bool:
        return any(each.result == result for each in self.tries())

    def is_loud(self) -> bool:
        return any(each.is_loud for each in self.tries())

    def is_quiet(self) -> bool:
        # Many functions hand a tensor back untouched when there is nothing to do, and an example can hit on that case.
        # And an attribute that an example only reads can hold a layer, which a program calls.
        is_shown = bool(self.own) or (any(each.is_call for each in self.makers) and not self.gives("array"))
        return is_shown and not self.is_loud()

    def is_loud_only_to_convert(self) -> bool:
        is_ever_quiet = any(not each.is_loud for each in self.own)
        return self.is_loud() and is_ever_quiet and all(each.converts for each in self.tries() if each.is_loud)


Gathered = dict[tuple[str, str], Evidence]


def gather(own: list[Try], makers: list[Try]) -> Gathered:
    evidence: Gathered = defaultdict(Evidence)
    for each in own:
        evidence[each.definition, each.member].own.append(each)
    for each in makers:
        evidence[each.definition, each.member].makers.append(each)
    return evidence


def family_of(path: str) -> str | None:
    return next((family for family, pattern in FAMILIES.items() if re.fullmatch(pattern, path)), None)


def derive_calls(names: dict[Any, set[str]], evidence: Gathered) -> dict[str, set[str]]:
    lists: dict[str, set[str]] = {key: set() for key in ("quiet", "plain", "loud", "converting", "arrays")}
    lists["quiet"].update(FAMILIES)
    untried = set()
    for value, public in names.items():
        paths = {*public, definition_of(value)}
        seen = evidence[definition_of(value), ""]
        in_families = set(filter(family_of, paths))
        if seen.is_loud_only_to_convert():
            lists["converting"] |= paths
        elif not seen.is_quiet():
            if seen.is_loud():
                lists["loud"] |= in_families
            elif not inspect.isabstract(value):
                untried |= in_families
            continue
        if seen.gives("array"):
            lists["arrays"] |= paths
        if seen.gives("array") or seen.gives("object"):
            lists["quiet"] |= paths - in_families
        else:
            lists["plain"] |= paths
    # Where one of a family is loud, another that could not be tried may be so too.
    doubted = set(map(family_of, lists["loud"]))
    lists["loud"] |= {path for path in untried if family_of(path) in doubted}
    return lists


def derive_members(names: dict[Any, set[str]], evidence: Gathered) -> dict[str, set[str]]:
    """A member is known by its name alone, so it must be quiet in each class that could compute with it."""
    classes = classes_before_the_runtime(names, evidence)
    by_name: dict[str, list[Evidence]] = defaultdict(list)
    for (_, member), seen in evidence.items():
        if member:
            by_name[member].append(seen)
    lists: dict[str, set[str]] = {"quiet_members": set(), "plain_members": set()}
    for member, seen_in_classes in by_name.items():
        if any(seen.is_loud() for seen in seen_in_classes) or not any(seen.is_quiet() for seen in seen_in_classes):
            continue
        owners = {owner_of(each, member) for each in classes if member in dir(each)}
        # `Parameter` names only the compiled base, and takes `Tensor`'s members when it is built.
        owners = {owner for owner in owners if not owner.startswith("mindspore._c_expression.")}
        if not all(evidence.get((owner, member), Evidence()).is_quiet() for owner in owners):
            continue
        is_plain = not any(seen.gives("array") or seen.gives("object") for seen in seen_in_classes)
        lists["plain_members" if is_plain else "quiet_members"].add(member)
    return lists


def classes_before_the_runtime(names: dict[Any, set[str]], evidence: Gathered) -> set[type]:
    """The classes whose members a program can reach without being loud, apart from the many steps of a pipeline."""
    classes: set[type] = set()
    for value in filter(inspect.isclass, names):
        seen = evidence[definition_of(value), ""]
        is_data = definition_of(value).startswith(("mindspore.dataset.", "mindspore.mindrecord."))
        if not is_data and (seen.is_quiet() or seen.is_loud_only_to_convert()):
            classes.add(value)
    return classes


def as_toml(entries: set[str]) -> str:
    """Names of one module share a pattern, as many as fit on a line."""
    members, by_module = [], defaultdict(list)
    for entry in sorted(entries):
        module, _, name = entry.rpartition(".")
        if module and "*" not in name:
            by_module[module].append(name)
        else:
            members.append(f'"{entry}",')
    lines = textwrap.wrap(" ".join(members), 116)
    for module, names in sorted(by_module.items()):
        for part in textwrap.wrap(" ".join(f"{name}," for name in names), 110 - len(module), break_long_words=False):
            listed = part.rstrip(",")
            lines.append(f'"{module}.{{{listed}}}",' if "," in listed else f'"{module}.{listed}",')
    return "".join(f"    {line}\n" for line in lines)


def write(lists: dict[str, set[str]]) -> None:
    text = PACK.read_text(encoding="utf-8")
    for key, entries in lists.items():
        place = re.search(rf"(?m)^{key} = \[\n(?:    .*\n)*?    # Derived\n((?:    .*\n)*)\]", text)
        if place is None:
            raise SystemExit(f"{PACK}: the list `{key}` needs a line `# Derived`")
        text = text[: place.start(1)] + as_toml(entries) + text[place.end(1) :]
    PACK.write_text(text, encoding="utf-8")


def main() -> None:
    names = public_names()
    prelude, own = own_examples()
    gc.freeze()
    check_probe()
    own_tries = [each for code in own for each in probe(f"{prelude}\n{code}")]
    makers_tries = [each for code in makers_examples(names) for each in probe(f"{prelude}\n{code}")]
    evidence = gather(own_tries, makers_tries)
    lists = {**derive_members(names, evidence), **derive_calls(names, evidence)}
    write(lists)
    print(f"{len(own_tries) + len(makers_tries)} tries of {len(names)} public callables")
    for key, entries in lists.items():
        print(f"{key}: {len(entries)}")


if __name__ == "__main__":
    main()
