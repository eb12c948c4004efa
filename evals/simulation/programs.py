"""Runs real programs, but does not ask git the same question twice while its answer must hold.

Most of a loop's git calls are such repeats, and starting processes is most of what a schedule costs.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sweeploop.process import Done, run

READS = ("rev-parse", "ls-files", "ls-tree", "status", "cat-file", "merge-base", "diff", "diff-tree")
READS += ("rev-list", "log", "check-ignore", "for-each-ref")
# No schedule changes these.
CONSTANTS = ("--show-toplevel", "--git-path", "--git-common-dir", "--show-object-format", "--local")
CONSTANTS += ("symbolic-ref", "--get-regexp", "get-url", "refs/stash", "worktree")
_COMMIT = r"[0-9a-f]{40}"

# Commits are the same in every schedule that makes them, so what they hold is read once for all.
_contents: dict[object, Done] = {}


class Programs:
    def __init__(self) -> None:
        self.checkouts: set[Path] = set()  # the product's own clones come and go, so are not among them
        self._answers: dict[object, Done] = {}
        self._constants: dict[object, Done] = {}

    def run(self, command: str | Sequence[str], **options: Any) -> Done:
        if command[0] != "git":
            self.forget()
            return run(command, **options)
        if "--no-index" in command:
            compared = (Path(options["cwd"], name).read_bytes() for name in command[-2:])
            return _once_for_all(tuple(compared), command, options)
        if "GIT_INDEX_FILE" in options["env"] or options["cwd"] not in self.checkouts:
            return _git(command, options)
        key, verb = (options["cwd"], options.get("stdin"), *command), _verb(command)
        if key in self._constants:
            return self._constants[key]
        if _reads_commits(verb, command):
            return _once_for_all(tuple(command), command, options)
        is_constant = any(word in command for word in CONSTANTS) or (verb == "config" and len(command) == 3)
        if not (is_constant or verb in READS):
            if verb != "ls-remote":
                self.forget()
            return _git(command, options)
        if key not in self._answers:
            self._answers[key] = _git(command, options)
        if is_constant or (self._answers[key].code == 0 and _names_only_commits(verb, command)):
            self._constants[key] = self._answers[key]
        return self._answers[key]

    def forget(self) -> None:
        """Something may have changed a checkout."""
        self._answers.clear()


def _once_for_all(key: object, command: Sequence[str], options: dict[str, Any]) -> Done:
    done = _contents.get(key) or _git(command, options)
    if not done.err:
        _contents[key] = done
    return done


def _verb(command: Sequence[str]) -> str:
    return next(word for word in command[1:] if not word.startswith("-") and "=" not in word)


def _reads_commits(verb: str, command: Sequence[str]) -> bool:
    """The product asks these only of commits that it has found in the checkout."""
    if verb == "cat-file":
        return re.match(f"{_COMMIT}:", command[-1]) is not None
    commits = [word for word in command if re.fullmatch(_COMMIT, word)]
    return verb in ("diff", "diff-tree") and len(commits) == 2


def _names_only_commits(verb: str, command: Sequence[str]) -> bool:
    """What a checkout has once said of its commits holds, since no schedule removes one."""
    operands = [word for word in command[2:] if not word.startswith("-")]
    is_about_history = verb in ("rev-parse", "merge-base") and bool(operands)
    return is_about_history and all(re.match(_COMMIT, word) for word in operands)


def _git(command: Sequence[str], options: dict[str, Any]) -> Done:
    """Without the threads by which the product's runner copes with programs that misbehave."""
    given = {"cwd": options["cwd"], "env": options["env"], "input": options.get("stdin", b"")}
    done = subprocess.run(command, capture_output=True, check=False, **given)
    return Done(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
