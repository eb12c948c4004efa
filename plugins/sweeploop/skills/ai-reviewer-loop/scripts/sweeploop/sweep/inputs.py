"""Checks what the two commands are given, so that nothing deeper has to."""

from __future__ import annotations

from pathlib import Path

from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.model import Json

PASSED_ALONG = ("pr", "verdict", "rounds", "reviewers", "left_out", "warnings", "next")
_TEXT = ("path", "title", "body", "suggestion", "severity", "state", "reviewer")
_LINES = ("line", "start_line", "head_line", "head_start_line")
_PIPE = "Give it the output of the step before: fetch_threads.py | cluster_findings.py | sweep_siblings.py."


def findings(given: Json, where: str = "findings") -> list[Json]:
    listed = _objects(given.get("findings"), where)
    for number, finding in enumerate(listed):
        for key in _TEXT:
            if not isinstance(finding.get(key), (str, type(None))):
                raise _bad(f"{where}[{number}].{key}", "text")
        for key in _LINES:
            if finding.get(key) is not None and (type(finding[key]) is not int or not 0 <= finding[key] < 10**9):
                raise _bad(f"{where}[{number}].{key}", "a line number")
    return listed


def clusters(given: Json) -> list[Json]:
    """From cluster_findings' output, or from a sweep's own."""
    key = "sweeps" if "sweeps" in given and "clusters" not in given else "clusters"
    return [
        {
            "id": entry.get("id") or entry.get("cluster") or f"c{number + 1}",
            **{name: entry[name] for name in ("title", "severity") if isinstance(entry.get(name), str)},
            "findings": findings(entry, f"{key}[{number}].findings"),
        }
        for number, entry in enumerate(_objects(given.get(key), key))
    ]


def changed_files(given: Json) -> list[str]:
    paths = given.get("changed_files") or []
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise _bad("changed_files", "a list of paths")
    return paths


def pull_request(given: Json) -> dict[str, str]:
    """The text fields of `pr`."""
    pr = given.get("pr") or {}
    if not isinstance(pr, dict):
        raise _bad("pr", "an object")
    return {key: value for key, value in pr.items() if isinstance(value, str)}


def warnings(given: Json) -> list[Json]:
    return _objects(given.get("warnings") or [], "warnings")


def passed_along(given: Json) -> Json:
    return {key: given[key] for key in PASSED_ALONG if key in given}


def root(flag: str | None, cwd: Path, checkout: Git | None) -> Path:
    """The folder that findings' paths start from."""
    if checkout and not flag:
        return checkout.root
    folder = cwd / (flag or "")
    if not folder.is_dir():
        raise UsageError(
            "bad_usage", f"--root {flag} is not a folder.", "Give the top of the checkout, or leave it out."
        )
    return folder


def _objects(value: object, name: str) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _bad(name, "a list of objects")
    return value


def _bad(name: str, expected: str) -> UsageError:
    return UsageError("bad_input", f"In the input, `{name}` must be {expected}.", _PIPE)
