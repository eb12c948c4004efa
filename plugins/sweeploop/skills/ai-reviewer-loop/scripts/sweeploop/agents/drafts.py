"""The draft: the one form in which an agent hands in a review, whether of a pull request or of a fix."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from sweeploop import words
from sweeploop.model import SEVERITIES, Json
from sweeploop.shapes import RISKS, VERDICTS, AgentDraft, DraftFinding, Risk

RATINGS = tuple(severity for severity in SEVERITIES if severity != "unknown")
LONGEST_TITLE = 200
LONGEST_TEXT = 6000

_TEXT: Json = {"type": "string"}
_LINE: Json = {"type": "integer"}
_NAMES: Json = {"type": "array", "items": _TEXT}
_CODE: Json = {"type": "string", "maxLength": LONGEST_TEXT}


def schema(*, checked: bool = False, loose: bool = False, pattern: Json | None = None) -> Json:
    """What `agents.ask` holds an answer to. A `checked` draft is the panel's last, which weighs the others.

    A model is held to one form. A program of the user's own is `loose`: it may rate the risk in a
    bare word, and name the finders in one string. With the schema of a `pattern`, a finding may state one.
    """
    claim = {
        "path": _prose(1000),
        "severity": _one_of(RATINGS),
        "title": _prose(LONGEST_TITLE),
        "body": _prose(LONGEST_TEXT),
    }
    details = {"line": _LINE, "start_line": _LINE, "suggestion": _CODE, "evidence": _CODE}
    extras: Json = {}
    if pattern:
        details["pattern"] = pattern
    if checked:
        details["found_by"] = _NAMES
        details["repeats"] = _TEXT
        extras["merge_risk"] = _object({"level": _one_of(RISKS)}, {"reason": _TEXT})
        extras["dropped"] = {"type": "array", "items": _object({"title": _TEXT, "reason": _TEXT}, {})}
    if checked and loose:
        details["found_by"] = {**_NAMES, "type": ["array", "string"]}
        extras["merge_risk"] = {}
    findings = {"type": "array", "maxItems": 100, "items": _object(claim, details)}
    opinion = {"summary": _prose(LONGEST_TEXT), "verdict": _one_of(VERDICTS), "findings": findings}
    return _object(opinion, extras)


def _object(required: Json, optional: Json) -> Json:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _prose(longest: int) -> Json:
    return {"type": "string", "minLength": 1, "maxLength": longest}


def _one_of(choices: tuple[str, ...]) -> Json:
    return {"type": "string", "enum": list(choices)}


def read(answer: Json, worktree: Path | None = None) -> AgentDraft:
    """An answer that fits `schema`, tidied: the worst finding first, and no folder of this machine."""

    def cleaned(text: str) -> str:
        if worktree:
            text = text.replace(f"{worktree}/", "")
        return postable(text)

    answer = each_text(answer, cleaned)
    findings = [read_finding(finding) for finding in answer["findings"]]
    findings.sort(key=lambda finding: SEVERITIES.index(finding["severity"]))
    draft: AgentDraft = {"summary": answer["summary"], "verdict": answer["verdict"], "findings": findings}
    if "merge_risk" in answer:
        draft["merge_risk"] = risk(answer["merge_risk"])
    if "dropped" in answer:
        draft["dropped"] = answer["dropped"]
    return draft


def read_finding(given: Json) -> DraftFinding:
    """Only the format's keys: any other would pass for one that we add, such as `thread`."""
    finding = {
        "path": posixpath.normpath(given["path"]),
        "severity": given["severity"],
        "title": words.one_line(given["title"]) or words.one_line(given["body"], 80),
        "body": given["body"],
    }
    # Line 0 is how a model says "the whole file".
    lines = {given.get("line", 0), given.get("start_line", 0)}
    last_first = sorted((line for line in lines if line > 0), reverse=True)
    finding.update(zip(("line", "start_line"), last_first))
    for key in ("suggestion", "evidence", "found_by", "repeats", "pattern"):
        if given.get(key):
            finding[key] = given[key]
    if isinstance(finding.get("found_by"), str):
        finding["found_by"] = finding["found_by"].split(",")
    return cast(DraftFinding, finding)


def risk(value: object) -> Risk | None:
    """From `level` and `reason`, or from a text such as "High: it moves money"."""
    if isinstance(value, dict):
        level, reason = str(value.get("level")), str(value.get("reason") or "")
    else:
        level, _, reason = str(value).partition(":")
    for known in RISKS:
        if known == level.strip().lower():
            return {"level": known, "reason": words.one_line(reason, 500)}
    return None


def postable(text: str) -> str:
    """JSON can spell a NUL or half a character, which neither git nor GitHub takes."""
    return text.replace("\0", "").encode(errors="replace").decode()


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of some JSON, with `change` applied to each string in it."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    if isinstance(value, str):
        return change(value)
    return value
