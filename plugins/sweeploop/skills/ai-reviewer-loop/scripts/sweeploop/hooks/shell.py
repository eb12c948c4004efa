"""Reads a shell command line into the programs that it would run, without running anything.

It follows the ways in which an agent writes a push by habit. It is no sandbox: a script can hide one from it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

MAX_NESTING = 10
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_WATCHED = (*_SHELLS, "git", "gh", "curl", "eval")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{", "builtin", "export", "local")
_WRAPPERS = ("env", "sudo", "command", "exec", "time", "timeout", "nice", "nohup", "xargs", "stdbuf", "caffeinate")
_RUNNERS = ("uv run", "poetry run", "direnv exec", "mise exec", "bundle exec", "op run")
_BETWEEN = r"(?:[ \t\r]|\\\n)+|#.*"
_REDIRECT = r"\d{0,9}(<<<|<<-?|&>>?|>>|[<>]&|>\||[<>](?!\())[ \t]*"
_PLAIN = r"""[^ \t\r\n'"\\`$;&|()<>]+|\$"""


class Command(NamedTuple):
    words: list[str]  # what the shell would have to expand is left as it was written
    inputs: list[str]  # here-documents and here-strings
    input_files: list[str]
    folder: Path

    @property
    def program(self) -> str:
        return _name(self.words[0]) if self.words else ""


class _Statement:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.inputs: list[str] = []
        self.input_files: list[str] = []
        self.subshells: list[list[_Statement]] = []


def commands(line: str, folder: Path, env: Mapping[str, str]) -> list[Command]:
    """In the order in which they would start, each with the folder that it would start in."""
    return list(_walk(_Reader(line).statements(0), folder, dict(env), 0))


def is_unknown(word: str) -> bool:
    return "$" in word or "`" in word


def enter(folder: Path, word: str) -> Path:
    """A folder that cannot be worked out is taken to be the present one, so that its run is still guarded."""
    return folder / word if os.path.isdir(folder / word) else folder


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.documents: list[tuple[_Statement, str]] = []  # here-documents that start on the next line

    def statements(self, depth: int, closer: str = "") -> list[_Statement]:
        found = [_Statement()]
        while self.at < len(self.text):
            if self._take(_BETWEEN):
                continue
            if closer and self._take(re.escape(closer)):
                break
            if redirect := self._take(_REDIRECT):
                self._redirect(found[-1], redirect[1], self._word(found[-1], depth, closer))
            elif depth < MAX_NESTING and self._take(r"[<>]?\("):
                found[-1].subshells.append(self.statements(depth + 1, ")"))
            elif separator := self._take(r"[;&|()<>\n]"):
                if separator[0] == "\n":
                    self._read_documents()
                found.append(_Statement())
            else:
                found[-1].words.append(self._word(found[-1], depth, closer))
        return found

    def _take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _word(self, statement: _Statement, depth: int, closer: str) -> str:
        parts: list[str] = []
        quoted = False
        while self.at < len(self.text) and not (closer == "`" and self.text[self.at] == "`"):
            start = self.at
            if depth < MAX_NESTING and (opener := self._take(r"\$\(|`")):
                statement.subshells.append(self.statements(depth + 1, "`" if opener[0] == "`" else ")"))
                parts.append(self.text[start : self.at])
            elif self._take('"'):
                quoted = not quoted
            elif escape := self._take(r'\\([\n"$`\\])' if quoted else r"\\([\s\S]?)"):
                parts.append(escape[1].replace("\n", ""))
            elif not quoted and (single := self._take(r"'([^']*)'?")):
                parts.append(single[1])
            elif not quoted and (ansi := self._take(r"\$'((?:[^'\\]|\\[\s\S])*)'?")):
                parts.append(ansi[1].replace("\\n", "\n"))
            elif plain := self._take(r'[^"\\`$]+|[\\`$]' if quoted else f"{_PLAIN}|`"):
                parts.append(plain[0])
            else:
                break
        return "".join(parts)

    def _redirect(self, statement: _Statement, operator: str, word: str) -> None:
        if operator == "<<<":
            statement.inputs.append(word)
        elif operator.startswith("<<"):
            self.documents.append((statement, word))
        elif operator == "<":
            statement.input_files.append(word)

    def _read_documents(self) -> None:
        for statement, end in self.documents:
            lines = []
            while (line := self._take(r".+\n?|\n")) and line[0].strip() != end:
                lines.append(line[0])
            statement.inputs.append("".join(lines))
        self.documents = []


def _walk(statements: list[_Statement], folder: Path, variables: dict[str, str], depth: int) -> Iterator[Command]:
    earlier = [folder]
    for statement in statements:
        for subshell in statement.subshells:
            yield from _walk(subshell, folder, variables, depth)
        words, start = _unwrap([_expand(word, variables) for word in statement.words], folder, variables)
        command = Command(words, statement.inputs, statement.input_files, start)
        yield command
        target = next((word for word in words[1:] if word == "-" or not word.startswith("-")), "~")
        if command.program == "popd" or (command.program == "cd" and target == "-"):
            folder = earlier.pop() if earlier else folder
        elif command.program in ("cd", "pushd"):
            earlier.append(folder)
            folder = enter(folder, _expand(target, variables))
        elif depth < MAX_NESTING and (script := _script(command)):
            yield from _walk(_Reader(script).statements(0), start, variables, depth + 1)


def _expand(word: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2] or "HOME", found[0])
        return known if len(known) < 1000 else found[0]  # so that text cannot double itself again and again

    return re.sub(r"\$(\w+)|\$\{(\w+)\}|^~(?=/|$)", value, word)


def _unwrap(words: list[str], folder: Path, variables: dict[str, str]) -> tuple[list[str], Path]:
    """Past keywords, assignments and programs that only start another."""
    start = 0
    while start < len(words) and (words[start] in _KEYWORDS or re.match(r"\w+=", words[start])):
        name, _, value = words[start].partition("=")
        variables[name] = value
        if name in ("GIT_DIR", "GIT_WORK_TREE"):
            folder = enter(folder, value.removesuffix(".git"))
        start += 1
    words = words[start:]
    if words and (_name(words[0]) in _WRAPPERS or " ".join(words[:2]) in _RUNNERS):
        start = next((i for i, word in enumerate(words) if _name(word) in _WATCHED), 0)
        for index, flag in enumerate(words[:start]):
            if flag in ("-C", "--chdir"):
                folder = enter(folder, words[index + 1])
        words = words[start:]
    return words, folder


def _script(command: Command) -> str:
    """What a shell is given to run."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in _SHELLS:
        return ""
    flag = next((i for i, word in enumerate(command.words) if re.fullmatch(r"-[a-z]{0,9}c[a-z]{0,9}", word)), None)
    if flag is None:
        return "\n".join(command.inputs)
    return next((word for word in command.words[flag:] if not word.startswith("-")), "")


def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
