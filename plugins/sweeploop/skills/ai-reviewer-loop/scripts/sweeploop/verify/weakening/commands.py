"""Edits to what the checks and CI run: a command is dropped, narrowed, or cannot fail."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sweeploop.verify.project import ci, following, recipes, tools
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.recipes import Script
from sweeploop.verify.weakening.settings import NARROWING
from sweeploop.verify.weakening.suites import Weakening

Kinds = dict[Script, set[str]]  # each command, with the kinds of check that it leads to

_TASK_FILES = {name for _, names in recipes.RUNNERS.values() for name in names}
_EXCUSES = rf"{NARROWING}|^-|(?:\|\||;) ?(?:true|exit 0|echo|:)"
_NAMED_LIKE_A_TEST = r"-?(?:\S+ ){0,2}\S*(?<![a-z])(?:tests?|specs?)(?![a-z])"
_CHORE = r"(?:if|elif|for|test|\[+|cd|mkdir|rm|cp|mv|cat|ls|git|export|echo|pip3?|uses)(?!\S)"


def may_hold_commands(path: str) -> bool:
    name = path.rpartition("/")[2]
    is_script = name.endswith(".sh") or "." not in name
    return is_script or name in _TASK_FILES or bool(re.search(ci.FILES, path))


def weakened(old: Folder, new: Folder, checks: list[Script]) -> Iterator[Weakening]:
    yield from _compare(_checking(old, checks), _checking(new, checks), "the checks")
    yield from _compare(_checking(old, ci.scripts(old)), _checking(new, ci.scripts(new)), "CI")


def _checking(top: Folder, scripts: list[Script]) -> Kinds:
    found: Kinds = {}
    for command in following.follow(top, scripts):
        found[command] = {tool.kind for tool in tools.used_by(following.follow(top, [command]))}
        if not found[command] and re.match(f"(?!{_CHORE}){_NAMED_LIKE_A_TEST}", command.text):
            found[command] = {"tests"}
    return found


def _compare(before: Kinds, after: Kinds, who: str) -> Iterator[Weakening]:
    gone, come = _only_in(before, after), _only_in(after, before)
    for command in come:
        if any(_narrows(command.text, old.text) for old in gone if before[old] & after[command]):
            yield Weakening(command.file, command.line, f"narrows a command of {who}", command.text)
    replaced = {kind for command in come for kind in after[command]}
    for command in gone:
        is_tool_kept = any(tools.used_by([command]) == tools.used_by([other]) for other in after)
        is_missed = "tests" in before[command] or not is_tool_kept
        if before[command] and is_missed and not before[command] & replaced:
            yield Weakening(command.file, command.line, f"drops a command of {who}", command.text)


def _only_in(commands: Kinds, others: Kinds) -> list[Script]:
    known = {(other.folder, other.text) for other in others}
    return [command for command in commands if (command.folder, command.text) not in known]


def _narrows(new: str, old: str) -> bool:
    """By a flag, or by naming a part: `pytest` becomes `pytest tests/unit`."""
    if len(re.findall(_EXCUSES, new)) > len(re.findall(_EXCUSES, old)):
        return True
    added = new.removeprefix(old)
    took_all = any(old.endswith(tool.name_in(old)) for tool in tools.in_command(old))
    names_a_first_part = took_all and re.fullmatch(r" (?!run$|tests?/?$)\w\S*", added)
    return new.startswith(old) and bool(names_a_first_part or re.fullmatch(r"(?:/|::)\w\S*", added))
