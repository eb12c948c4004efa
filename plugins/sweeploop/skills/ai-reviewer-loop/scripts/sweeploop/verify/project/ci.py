"""The commands that a repository's CI runs on a pull request, and whose failure would fail it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sweeploop.verify.project import formats
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.formats import Entry
from sweeploop.verify.project.recipes import Script

FILES = (
    r"^(?:\.github/(?:workflows/[^/]+|actions/.+/action)|\.circleci/config|\.gitlab-ci|\.travis"
    r"|azure-pipelines|\.buildkite/pipeline)\.ya?ml$"
)
_COMMAND_KEYS = ("run", "script", "command", "commands", "bash")
_FOR_PULL_REQUESTS = r"\b(?:pull_request|merge_group|workflow_call)\b|\bpush\b(?! tags\b)"
_NEVER = r"(?:\$\{\{ ?)?false\b.*"
# Each of these, on a step or a job, means that it proves nothing about this repository.
_SWITCHED_OFF = {"if": _NEVER, "continue-on-error": "true", "allow_failure": "true"}
# Actions that do nothing but run a tool.
_ACTIONS = {
    "golangci/golangci-lint-action": "golangci-lint run",
    "astral-sh/ruff-action": "ruff check .",
    "psf/black": "black --check .",
    "jakebailey/pyright-action": "pyright",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "pre-commit/action": "pre-commit run",
}


def scripts(top: Folder) -> list[Script]:
    found: list[Script] = []
    for file in top.matching(FILES):
        entries = formats.yaml(top.text(file))
        if _is_for_pull_requests(entries):
            found += _steps(file, entries)
    return found


def _is_for_pull_requests(entries: list[Entry]) -> bool:
    """Only GitHub's workflows say when they run."""
    triggers = [f"{keys[-1]} {text}".strip() for _, keys, text in entries if keys[0] == "on"]
    return not triggers or bool(re.search(_FOR_PULL_REQUESTS, " ".join(triggers)))


def _steps(file: str, entries: list[Entry]) -> Iterator[Script]:
    folders = {}
    ignored = set()
    for _, keys, text in entries:
        if keys[-1] == "working-directory":
            scope = tuple(key for key in keys[:-1] if key not in ("defaults", "run", "with"))
            folders[scope] = text
        elif re.fullmatch(_SWITCHED_OFF.get(keys[-1], "(?!)"), text):
            ignored.add(keys[:-1])
        elif keys[-2:] == ("with", "repository") and "${{" not in text:  # a job on another project
            ignored.add(keys[:2])
    for entry in entries:
        around = [entry.keys[:length] for length in range(len(entry.keys), -1, -1)]
        command = _command(entry)
        if command and ignored.isdisjoint(around):
            folder = next((folders[keys] for keys in around if keys in folders), ".")
            yield Script(file, entry.line, folder, command)


def _command(entry: Entry) -> str | None:
    names = [key for key in entry.keys if not key.startswith("-")] or [""]
    if names[-1] == "uses":
        action = entry.text.partition("@")[0]
        is_foreign_workflow = "/.github/workflows/" in action and not action.startswith(".")
        return f"uses {action}" if is_foreign_workflow else _ACTIONS.get(action)
    if names[-1] in _COMMAND_KEYS and "with" not in names:
        return entry.text
    return None
