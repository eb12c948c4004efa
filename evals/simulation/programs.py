"""Runs real programs, but does not ask git the same question twice while the checkout stays as it is.

Over half of a loop's git calls are such repeats, and starting processes is most of what a schedule costs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sweeploop.process import Done, run

READS = ("rev-parse", "ls-files", "status", "cat-file", "merge-base", "diff", "diff-tree", "rev-list")
CONSTANTS = ("--show-toplevel", "--git-path", "symbolic-ref", "--get-regexp", "get-url")  # no schedule changes these


class Programs:
    def __init__(self) -> None:
        self._answers: dict[object, Done] = {}
        self._constants: dict[object, Done] = {}

    def run(self, command: str | Sequence[str], **options: Any) -> Done:
        is_plain_git = command[0] == "git" and "GIT_INDEX_FILE" not in options["env"]
        if is_plain_git and any(word in command for word in CONSTANTS):
            known = self._constants
        elif is_plain_git and (command[1] in READS or (command[1] == "config" and len(command) == 3)):
            known = self._answers
        else:
            self.forget()
            return run(command, **options)
        key = (options["cwd"], options.get("stdin"), *command)
        if key not in known:
            known[key] = run(command, **options)
        return known[key]

    def forget(self) -> None:
        """Something may have changed a checkout."""
        self._answers.clear()
