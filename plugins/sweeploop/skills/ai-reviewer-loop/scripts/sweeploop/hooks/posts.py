"""Finds the commands that would write to a pull request, and whether they ask for a review."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sweeploop.hooks import shell
from sweeploop.hooks.shell import Command
from sweeploop.lazy import lazy
from sweeploop.model import MAX_BODY_BYTES, Json

_ROUTES = "comments|reviews|replies|requested_reviewers|copilot-code-review"
_ENDPOINT = rf"/(?:issues|pulls)/(?:[^/]+/){{0,3}}(?:{_ROUTES})\b|(?:^|/)graphql$"
_ADDRESS = r"(?:\S*/)?([^/\s]+/[^/\s]+)/(?:pulls?|issues)/(\d{1,9})(?:[/#?]\S*)?"
_SENDS = r"-[fFd]|--(?:field|raw-field|input|data|json)"
_FILE_FLAGS = ("-F", "--body-file", "--input")
_VALUE_FLAGS = (*_FILE_FLAGS, "-b", "--body", "-R", "--repo", "--add-reviewer")
# Copilot is asked by a request of its own, or as a reviewer, and not by a comment.
_ASKS_COPILOT = (
    r"(?im)/pulls/[^/\s]+/copilot-code-review\b"
    r"|(?:^--add-reviewer|/requested_reviewers$|\brequestReviews)[\s\S]{0,300}(?:copilot|botIds)"
)
# What stands before a comment's first character, or one of its lines, in an argument or in JSON.
_BEFORE_A_LINE = r"""(?m)^(?:-b|[\w-]+=)|\bbody\\?["']? ?[:=] ?\\?["']?|\\n"""
# As in "@claude please re-review", but not "@claude thanks for the review".
_PLEA = r"[\w-]*[ ,:]+(?:(?!(?:the|your|for)\b)\w+,? ){0,3}(?:re-?)?review\b"


class Posting(NamedTuple):
    folder: Path
    repo: str | None  # None where the command leaves it to the checkout
    number: int | None
    text: str  # each argument and each file starts a line


class ShellLine:
    def __init__(self, commands: list[Command]) -> None:
        self.commands = commands

    def posts(self) -> Iterator[Posting]:
        for command in filter(_writes, self.commands):
            texts = [*command.words, *command.inputs]
            paths = _body_files(command)
            # A pipe, a variable or a file yet to be written can be filled anywhere on the line.
            if paths or any(map(shell.is_unknown, texts)):
                texts += [*_read(command, paths), self._sources]
            text = "\n".join(texts)
            is_query = "graphql" in command.words and "mutation" not in text
            if not is_query:
                yield Posting(command.place.folder, *_target(command), text)

    @lazy
    def _sources(self) -> str:
        """What the line prints, assigns or reads. A commit message or a search is none of those."""
        texts = []
        for command in self.commands:
            texts += command.assigned
            is_bare_text = len(command.words) == 1  # which PowerShell prints
            if is_bare_text or command.program in ("echo", "printf", "cat", "jq", "tee", ""):
                texts += [*command.words, *command.inputs, *_read(command, command.input_files)]
            if command.program == "cat":
                texts += _read(command, command.words[1:])
        return "\n".join(texts)


def asks_for_review(post: Posting, bots: Json) -> bool:
    """A mention works anywhere, and a command such as `/review` at the start of a line."""
    from sweeploop.reviewers import roster

    if re.search(_ASKS_COPILOT, post.text):
        return True
    text = "\n" + re.sub(_BEFORE_A_LINE, "\n", post.text)
    text = re.sub(r"\n[ \t]+", "\n", text)
    for reviewer in roster.everyone(bots):
        for found in re.finditer(reviewer.trigger_pattern, text, re.MULTILINE):
            if found[0].startswith("@") or text[found.start() - 1] == "\n":
                return True
        mentions = [re.escape(handle) for handle in reviewer.handles if handle.startswith("@")]
        if any(re.search(rf"(?i)(?<!\w){mention}{_PLEA}", text) for mention in mentions):
            return True
    return False


def _writes(command: Command) -> bool:
    words = command.words[1:]
    if command.program == "gh" and words[:1] != ["api"]:
        verb = " ".join(_positional(words)[:2])
        asks = verb == "pr edit" and any(word.startswith("--add-reviewer") for word in words)
        return asks or verb in ("pr comment", "issue comment", "pr review")
    has_endpoint = any(re.search(_ENDPOINT, word) for word in words)
    if command.program not in ("gh", "curl") or not has_endpoint:
        return False
    method = re.search(r"(?:^| )(?:-X|--method|--request)[ =]?([A-Za-z]+)", " ".join(words))
    if method:
        return method[1].upper() not in ("GET", "DELETE")
    return any(re.match(_SENDS, word) for word in words)


def _positional(words: list[str]) -> list[str]:
    pairs = zip(["", *words], words)
    return [word for before, word in pairs if word[:1] != "-" and before not in _VALUE_FLAGS]


def _target(command: Command) -> tuple[str | None, int | None]:
    """The repository and the number, as far as the command spells them out."""
    named = _positional(command.words)
    for word in named:
        address = re.fullmatch(_ADDRESS, word[:500])
        if address:
            return _repo_in(address[1]), int(address[2])
    repo = None
    for before, word in zip(command.words, command.words[1:]):
        if before in ("-R", "--repo"):
            repo = _repo_in(word)
    number = re.fullmatch(r"(?:pr|issue) \w+ #?(\d{1,9})", " ".join(named[1:4]))
    if number:
        return repo, int(number[1])
    return repo, None


def _repo_in(word: str) -> str | None:
    """None for a placeholder, such as `{owner}/{repo}` or `$REPO`."""
    if re.fullmatch(r"[\w./-]+", word):
        return "/".join(word.split("/")[-2:])
    return None


def _body_files(command: Command) -> list[str]:
    """As in `--body-file notes.md`, `-F body=@notes.md` and `-d @-`."""
    paths = list(command.input_files)
    for before, word in zip(command.words, command.words[1:]):
        attached = re.fullmatch(r"(?:--body-file=|--input=|(?:\w+=|-d)?@)(\S+)", word)
        if attached:
            paths.append(attached[1])
        elif before in _FILE_FLAGS and "=" not in word:
            paths.append(word)
    return paths


def _read(command: Command, paths: list[str]) -> Iterator[str]:
    for path in paths:
        file = command.place.folder / shell.native_path(path)
        with contextlib.suppress(OSError, ValueError):
            if file.is_file():
                with file.open(encoding="utf-8-sig", errors="replace") as opened:
                    yield opened.read(2 * MAX_BODY_BYTES)
