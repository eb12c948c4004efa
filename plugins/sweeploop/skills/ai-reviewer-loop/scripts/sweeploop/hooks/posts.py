"""Finds the commands of a line that would write to a pull request, and the text that they would send."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sweeploop.hooks import shell
from sweeploop.hooks.shell import Command
from sweeploop.lazy import lazy
from sweeploop.model import MAX_BODY_BYTES

_ENDPOINT = r"/(?:issues|pulls)/(?:[^/]+/){0,3}(?:comments|reviews|replies|requested_reviewers)\b|(?:^|/)graphql$"
_SENDS = r"-[fFd]|--(?:field|raw-field|input|data|json)"
_FILE_FLAGS = ("-F", "--body-file", "--input")
_VALUE_FLAGS = (*_FILE_FLAGS, "-b", "--body", "-R", "--repo", "--add-reviewer")


class Post(NamedTuple):
    folder: Path
    repo: str | None  # None where the command leaves it to the checkout
    number: int | None
    text: str
    asks_copilot: bool  # which is asked by a review request, and not by a comment


class Line:
    def __init__(self, text: str, commands: list[Command]) -> None:
        self.text, self.commands = text, commands

    def posts(self) -> Iterator[Post]:
        for command in filter(_writes, self.commands):
            own = "\n".join([*command.words, *command.inputs])
            paths = _body_files(command)
            # A body from a pipe, a variable or a file that is about to be written can come from anywhere on the line.
            indirect = paths or shell.is_unknown(own)
            text = "\n".join(
                [own, *(_read(command.folder / path) for path in paths), self._sources if indirect else ""]
            )
            if "graphql" in command.words and "mutation" not in text:
                continue
            copilot = re.search(r"(?i)(?:--add-reviewer|requested_reviewers)[\s\S]{0,300}copilot", own)
            yield Post(command.folder, *_target(command), text, bool(copilot))

    @lazy
    def _sources(self) -> str:
        """What the line prints, assigns or reads. A commit message or a search is none of those."""
        texts = re.findall(r"""\b\w+=(?:"[^"]*"|'[^']*')""", self.text)
        for command in self.commands:
            if command.program in ("echo", "printf", "cat", "jq", "tee", ""):
                texts += [*command.words, *command.inputs]
                paths = [*command.input_files, *(command.words[1:] if command.program == "cat" else ())]
                texts += [_read(command.folder / path) for path in paths]
        return "\n".join(texts)


def _writes(command: Command) -> bool:
    words = command.words[1:]
    if command.program == "gh" and words[:1] != ["api"]:
        verb = " ".join(_positional(words)[:2])
        asks = verb == "pr edit" and any(word.startswith("--add-reviewer") for word in words)
        return asks or verb in ("pr comment", "issue comment", "pr review")
    if command.program not in ("gh", "curl") or not any(re.search(_ENDPOINT, word) for word in words):
        return False
    method = re.search(r"(?:^| )(?:-X|--method|--request)[ =]?([A-Za-z]+)", " ".join(words))
    return method[1].upper() != "GET" if method else any(re.match(_SENDS, word) for word in words)


def _positional(words: list[str]) -> list[str]:
    pairs = zip(["", *words], words)
    return [word for before, word in pairs if not word.startswith("-") and before not in _VALUE_FLAGS]


def _target(command: Command) -> tuple[str | None, int | None]:
    named, repo = _positional(command.words), None
    for before, word in zip(command.words, command.words[1:]):
        repo = word if before in ("-R", "--repo") and not shell.is_unknown(word) else repo
    for word in named:
        if url := re.fullmatch(r"(?:\S*/)?([^/\s]+/[^/\s]+)/(?:pulls?|issues)/(\d{1,9})(?:[/#?]\S*)?", word[:500]):
            return (url[1] if re.fullmatch(r"[\w./-]+", url[1]) else None), int(url[2])
    number = re.fullmatch(r"#?(\d{1,9})", named[3]) if named[3:] and named[1] in ("pr", "issue") else None
    return repo and "/".join(repo.split("/")[-2:]), int(number[1]) if number else None


def _body_files(command: Command) -> list[str]:
    """As in `--body-file notes.md`, `-F body=@notes.md` and `-d @-`."""
    paths = list(command.input_files)
    for before, word in zip(command.words, command.words[1:]):
        if found := re.fullmatch(r"(?:--body-file=|--input=|(?:\w+=|-d)?@)(\S+)", word):
            paths.append(found[1])
        elif before in _FILE_FLAGS and "=" not in word:
            paths.append(word)
    return paths


def _read(file: Path) -> str:
    with contextlib.suppress(OSError, ValueError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as opened:
                return opened.read(2 * MAX_BODY_BYTES)
    return ""
