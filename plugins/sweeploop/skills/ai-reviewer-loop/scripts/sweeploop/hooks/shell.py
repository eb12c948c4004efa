"""Follows a shell line to the programs that it would start, and to their folders.

It knows the ways in which an agent writes a push by habit. It is no sandbox: a script can hide one.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop.hooks import powershell, statements
from sweeploop.hooks.statements import MAX_NESTING, ShellStatement

_POWERSHELLS = ("pwsh", "powershell")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "cmd", *_POWERSHELLS)
_CLIENTS = ("git", "gh", "gt", "jj", "curl")
_WATCHED = (*_SHELLS, *_CLIENTS, "eval")
# Any program but these may be a wrapper that starts the one named after it, as `sudo` does.
_START_NOTHING = (
    *("echo", "printf", "cat", "tee", "jq", "grep", "rg", "man", "tldr", "which", "type"),
    *("cd", "pushd", "ls", "mkdir", "ssh"),
)
_KEYWORDS = r"if|then|elif|else|while|until|do|!|\{|builtin|export|local"
_SCRIPT_FLAG = r"(?i)-[a-z]{0,3}c[a-z]{0,3}|--?command|--run|/c"
_LONGEST_VALUE = 1000  # so that text cannot double itself again and again


class StartFolder(NamedTuple):
    folder: Path
    is_astray: bool = False  # the line went on to a folder that is unknown, or does not exist yet

    def enter(self, word: str) -> StartFolder:
        """A `cd` that cannot be followed stays put, so that a run here is still guarded."""
        target = self.folder / native_path(word)
        if not os.path.isdir(target):
            return StartFolder(self.folder, is_astray=True)
        return StartFolder(target, self.is_astray and not native_path(word).is_absolute())


class Command(NamedTuple):
    words: list[str]  # what the shell would have to expand is left as it was written
    assigned: list[str]  # the values in `NAME=value`
    inputs: list[str]
    input_files: list[str]
    place: StartFolder

    @property
    def program(self) -> str:
        return _name(next(iter(self.words), ""))


def commands(line: str, folder: Path, env: Mapping[str, str]) -> list[Command]:
    """In the order in which they would start."""
    variables = {"HOME": env.get("USERPROFILE", "~"), **env}
    return list(_walk(statements.read(line), StartFolder(folder), variables, 0))


def is_unknown(word: str) -> bool:
    return "$" in word or "`" in word


def native_path(word: str) -> Path:
    """On Windows, Git Bash writes C:/work as /c/work."""
    if os.name == "nt":
        word = re.sub(r"^(?:/cygdrive)?/([a-zA-Z])(?:/|$)", r"\1:/", word)
    return Path(word)


def _walk(
    script: list[ShellStatement],
    place: StartFolder,
    variables: dict[str, str],
    depth: int,
) -> Iterator[Command]:
    earlier = [place]
    for statement in script:
        for subshell in statement.subshells:
            yield from _walk(subshell, place, variables, depth)
        command = _unwrap(_command(statement, place, variables))
        yield command
        arguments = [word for word in command.words[1:] if not re.fullmatch(r"(?i)-.+|/d", word)]
        target = next(iter(arguments), variables["HOME"])
        goes_back = command.program == "popd" or (command.program == "cd" and target == "-")
        if goes_back and earlier:
            place = earlier.pop()
        elif command.program in ("cd", "pushd"):
            earlier.append(place)
            place = place.enter(target)
        elif depth < MAX_NESTING:
            inner = _script(command)
            if inner:
                yield from _walk(statements.read(inner), command.place, variables, depth + 1)


def _command(statement: ShellStatement, place: StartFolder, variables: dict[str, str]) -> Command:
    """Past its keywords and assignments, which go into `variables`."""
    words = [_expand(word, variables) for word in statement.words]
    assigned = []
    for word in words:
        if not re.fullmatch(_KEYWORDS, word) and not re.match(r"\w+=", word):
            break
        name, _, value = word.partition("=")
        variables[name] = value
        assigned.append(value)
        if name in ("GIT_DIR", "GIT_WORK_TREE"):
            place = place.enter(value.removesuffix(".git"))
    return Command(words[len(assigned) :], assigned, statement.inputs, statement.input_files, place)


def _expand(word: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2] or "HOME", found[0])
        return known if len(known) < _LONGEST_VALUE else found[0]

    return re.sub(r"\$(\w+)|\$\{(\w+)\}|^~(?=[/\\]|$)", value, word)


def _unwrap(command: Command) -> Command:
    """The watched program that a wrapper would start, as in `env -C web timeout 30 git push`."""
    if command.program in (*_WATCHED, *_START_NOTHING):
        return command
    place = command.place
    for index, (before, word) in enumerate(zip(command.words, command.words[1:]), 1):
        if before in ("-C", "--chdir", "--directory"):
            place = place.enter(word)
        elif _name(word) in _WATCHED and before not in ("-u", "--user"):
            return command._replace(words=command.words[index:], place=place)
    return command


def _script(command: Command) -> str:
    """What a shell, or a wrapper such as `nix-shell --run`, is given to run."""
    program, arguments = command.program, command.words[1:]
    if program == "eval":
        return " ".join(arguments)
    if program in (*_CLIENTS, *_START_NOTHING):
        return ""
    flags = [index for index, word in enumerate(arguments) if re.fullmatch(_SCRIPT_FLAG, word)]
    if not flags:
        return "\n".join(command.inputs) if program in _SHELLS else ""
    rest = arguments[flags[0] + 1 :]
    if program in (*_POWERSHELLS, "cmd"):
        return powershell.as_posix(" ".join(rest))
    return next((word for word in rest if not word.startswith("-")), "")


def _name(word: str) -> str:
    file = word.replace("\\", "/").rpartition("/")[2]
    return re.sub(r"\.(?:exe|cmd)$", "", file.lower())
