"""The named commands of a Makefile, a justfile or a package.json, read without running anything."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from sweeploop.model import Json

Recipes = dict[str, list[tuple[int, str]]]  # by name: numbered lines, starting with the prerequisites

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")


def read(file_name: str, text: str) -> Recipes:
    return _scripts(text) if file_name == "package.json" else _targets(text, just=file_name in JUSTFILES)


def reached(recipes: Recipes, command: str) -> Recipes:
    """The recipes that a command names, and those that they name in turn."""
    found: Recipes = {}
    pending = [command]
    while pending:
        for name in _names(pending.pop(), recipes):
            if name in recipes and name not in found:
                found[name] = recipes[name]
                pending += [text for _, text in recipes[name]]
    return found


def text_of(recipes: Recipes) -> str:
    return "\n".join(text for lines in recipes.values() for _, text in lines)


def manifest(text: str) -> Json:
    """A JSON manifest. One that is broken declares nothing, and its own tool will say why."""
    try:
        found = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _names(command: str, recipes: Recipes) -> Iterable[str]:
    for word in dict.fromkeys(re.findall(r"[\w:./*-]+", command)):
        name = word.removeprefix("npm:")
        yield from (name, f"pre{name}", f"post{name}")
        if name.endswith(":*"):
            yield from (other for other in recipes if other.startswith(name[:-1]))


def _scripts(text: str) -> Recipes:
    scripts = manifest(text).get("scripts")
    numbers: dict[str, int] = {}
    inside = False
    for number, line in enumerate(text.split("\n"), 1):
        inside = inside or '"scripts"' in line
        if inside and (key := re.match(r'\s*"([^"]*)"', line)):
            numbers.setdefault(key[1], number)
    entries = scripts.items() if isinstance(scripts, dict) else ()
    return {name: [(numbers.get(name, 1), command)] for name, command in entries if isinstance(command, str)}


def _targets(text: str, *, just: bool) -> Recipes:
    """Variables count as recipes too, since a recipe that names one depends on it."""
    recipes: Recipes = {}
    current: list[str] = []
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if line[0] in " \t":
            body = line.strip()
        elif variable := re.match(r"(?:export )?([\w-]+) *[:?+]{0,2}=(.*)", line):
            current, body = [variable[1]], "= " + variable[2].strip()
        elif target := re.match(r"@?([^:#]+):(.*)", line):
            current, body = target[1].split()[: 1 if just else 20], target[2].partition("#")[0].strip()
        else:
            continue
        for name in current:
            recipes.setdefault(name, []).append((number, body))
    return recipes
