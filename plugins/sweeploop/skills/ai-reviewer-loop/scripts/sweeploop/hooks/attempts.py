"""Finds the pushes on a shell line, as written for git, Graphite, `gh stack` or Jujutsu."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from sweeploop.hooks.shell import Command, StartFolder

Tool = Literal["git", "stack", "jj"]

SWITCHES_BRANCH = ("checkout", "switch")
_MOVES_HEAD = ("commit", "merge", "rebase", "cherry-pick", "revert", "am", "reset", "pull")
_STACK_PUSHES = {"submit", "s", "ss", "push"}
_STACK_READS = {"log", "ls", "ll", "info", "view", "trunk", "parent", "children"}
_FOLDER_FLAGS = ("-C", "--git-dir", "--work-tree", "--cwd", "-R", "--repository")
_GLOBAL_VALUE_FLAGS = (*_FOLDER_FLAGS, "-c", "--namespace", "--config-env", "--config", "--color")
_PUSH_VALUE_FLAGS = ("-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")
_JJ_CHOICES = ("-b", "--bookmark", "-c", "--change", "--named", "--tag")


class ToolCall(NamedTuple):
    tool: Tool
    place: StartFolder
    verb: str
    arguments: list[str]
    without_hooks: bool


class Attempt(NamedTuple):
    tool: Tool
    place: StartFolder
    flags: list[str]
    names: list[str]  # git's remote and refspecs, or the bookmarks that Jujutsu is limited to
    without_hooks: bool
    earlier: list[ToolCall]  # what moves HEAD before it, on the same line
    new_checkout: ToolCall | None  # what makes the folder that it runs in, on the same line


def on_line(commands: list[Command]) -> Iterator[Attempt]:
    earlier: dict[tuple[StartFolder, bool], ToolCall] = {}
    new_checkout = None
    for call in filter(None, map(_call, commands)):
        if _pushes(call):
            flags, names = _split(call)
            skips_hooks = call.without_hooks or any(flag.startswith("--no-veri") for flag in flags)
            made_by = new_checkout if call.place.is_astray else None
            moves = list(earlier.values())
            if not _only_tells(call, flags):
                yield Attempt(call.tool, call.place, flags, names, skips_hooks, moves, made_by)
        elif _moves_head(call):
            earlier[call.place, call.verb in SWITCHES_BRANCH] = call
        elif _makes_checkout(call):
            new_checkout = call


def _call(command: Command) -> ToolCall | None:
    tool: Tool
    words = iter(command.words[1:])
    if command.program == "git":
        tool = "git"
    elif command.program == "jj":
        tool = "jj"
    elif command.program == "gt" or (command.program == "gh" and next(words, "") == "stack"):
        tool = "stack"
    else:
        return None
    place = command.place
    without_hooks = "--no-verify" in command.words
    for word in words:
        if not word.startswith("-"):
            return ToolCall(tool, place, word, list(words), without_hooks)
        flag, _, value = word.partition("=")
        if flag in _GLOBAL_VALUE_FLAGS and not value:
            value = next(words, "")
        if flag == "--git-dir":
            value = value.removesuffix(".git")
        if flag in _FOLDER_FLAGS:
            place = place.enter(value)
        without_hooks |= value.lower().startswith("core.hookspath")
    return None


def _pushes(call: ToolCall) -> bool:
    if call.tool == "git":
        return call.verb == "push"
    if call.tool == "jj":
        return call.verb == "git" and "push" in call.arguments
    return call.verb in _STACK_PUSHES or call.arguments[:1] == ["submit"]


def _only_tells(call: ToolCall, flags: list[str]) -> bool:
    is_dry_run = "--dry-run" in flags or (call.tool == "git" and "-n" in flags)
    return is_dry_run or "-h" in flags or "--help" in flags


def _makes_checkout(call: ToolCall) -> bool:
    return call.verb in ("clone", "init") or (call.verb == "worktree" and "add" in call.arguments)


def _moves_head(call: ToolCall) -> bool:
    if call.tool == "stack":
        return call.verb not in _STACK_READS
    return call.verb in (*SWITCHES_BRANCH, *_MOVES_HEAD)


def _split(call: ToolCall) -> tuple[list[str], list[str]]:
    """Flags, with `-fu` as two of them, and names."""
    flags: list[str] = []
    names = []
    words = iter(call.arguments)
    for word in words:
        flag, _, value = word.partition("=")
        if call.tool == "jj" and flag in _JJ_CHOICES:
            names.append(value or next(words, ""))
        elif word in _PUSH_VALUE_FLAGS:
            next(words, None)
        elif word.startswith("--"):
            flags.append(flag)
        elif word.startswith("-"):
            flags += [f"-{letter}" for letter in word[1:].partition("o")[0]]
        elif call.tool == "git":
            names.append(word)
    return flags, names
