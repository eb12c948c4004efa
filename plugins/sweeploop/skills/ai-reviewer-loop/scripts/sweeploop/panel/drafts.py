"""The draft that an agent answers with, and what a review must satisfy before it goes out under the user's name."""

from __future__ import annotations

import hashlib
import posixpath
import re
from pathlib import Path
from typing import Any

from sweeploop import words
from sweeploop.model import SEVERITIES, Json

VERDICTS = ("approve", "comment", "request_changes")
RISKS = ("low", "medium", "high")
_PLAIN_KEYS = ("id", "severity", "path", "start_line", "line", "title", "body", "suggestion", "evidence", "found_by")
_TEXT: Json = {"type": "string"}
_NAMES: Json = {"type": "array", "items": _TEXT}
_LINE: Json = {"type": "integer"}
_QUOTED = r'(?s:```.*?(?:```|\Z))|`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|(?m:^ *>.*)|https?://\S+'
_LOOKALIKE = r"\b(?:(?:Type|Phase|Part|Class|Level|Stage|Tier|Annex|Appendix|Section|Table|letter) I|\d+ us)\b"
_FIRST_PERSON = (
    r"(?<![\w./$@#<-])(?:_?(?:I|[Ww]e)(?=[ '’])|i(?=['’][dmv]| (?:think|believe|would)\b)"
    r"|(?:I|[Ww]e|[Mm]y(?:self)?|me|[Oo]ur(?:s|selves)?|us|[Ll]et['’]s)(?![\w/(-]|\.\w))"
)


def _object(required: Json, optional: Json) -> Json:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _prose(longest: int) -> Json:
    return {"type": "string", "minLength": 1, "maxLength": longest}


def schema(*, checked: bool, loose: bool = False) -> Json:
    """A model is held to one form. A program of the user's own is `loose`: it may rate the risk in a bare word."""
    finding = {"path": _prose(1000), "severity": {**_TEXT, "enum": list(SEVERITIES[:-1])}}
    finding |= {"title": _prose(200), "body": _prose(6000)}
    code = {**_TEXT, "maxLength": 6000}
    optional: Json = {"line": _LINE, "start_line": _LINE, "suggestion": code, "evidence": code}
    extras: Json = {}
    if checked:
        optional |= {"found_by": {**_NAMES, "type": ["array", "string"]} if loose else _NAMES, "repeats": _TEXT}
        risk = _object({"level": {**_TEXT, "enum": list(RISKS)}}, {"reason": _TEXT})
        dropped = {"type": "array", "items": _object({"title": _TEXT, "reason": _TEXT}, {})}
        extras = {"merge_risk": {} if loose else risk, "dropped": dropped}
    findings = {"type": "array", "maxItems": 100, "items": _object(finding, optional)}
    verdict = {**_TEXT, "enum": list(VERDICTS)}
    return _object({"summary": _prose(6000), "verdict": verdict, "findings": findings}, extras)


def tidy(draft: Json, worktree: Path | None = None) -> Json:
    """Paths relative to the repository, ranges in order, the worst first, and nothing of this machine's folders."""
    draft = _without(draft, f"{worktree}/" if worktree else "")
    findings = sorted(map(_tidy_finding, draft["findings"]), key=lambda finding: SEVERITIES.index(finding["severity"]))
    return {**draft, "findings": findings}


def _without(value: Any, prefix: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, prefix) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, prefix) for item in value]
    if isinstance(value, str):  # JSON can spell a NUL or half a character, which neither git nor GitHub takes
        return value.replace(prefix, "").replace("\0", "").encode(errors="replace").decode()
    return value


def _tidy_finding(finding: Json) -> Json:
    """Any other key would pass for one that we add, such as `thread`. Line 0 is how a model says "the whole file"."""
    kept = ("id", "severity", "suggestion", "evidence", "found_by", "repeats")
    lines = sorted({finding[key] for key in ("start_line", "line") if finding.get(key, 0) > 0})
    return {
        "path": posixpath.normpath(finding["path"]),
        **dict(zip(("line", "start_line"), lines[::-1])),
        "title": words.one_line(finding["title"]) or words.one_line(finding["body"], 80),
        "body": finding["body"],
        **{key: finding[key] for key in kept if finding.get(key)},
    }


def plain(finding: Json) -> Json:
    """A checked finding without what only the panel needs."""
    return {key: finding[key] for key in _PLAIN_KEYS if key in finding}


def risk(value: Any) -> Json | None:
    """From `level` and `reason`, or from a text such as "High: it moves money"."""
    level, _, reason = str(value).partition(":")
    if isinstance(value, dict):
        level, reason = str(value.get("level")), str(value.get("reason") or "")
    level = level.strip().lower()
    return {"level": level, "reason": words.one_line(reason, 500)} if level in RISKS else None


def claim(finding: Json) -> tuple[str, str]:
    """What stays the same when a finding is made again and its lines have moved."""
    return finding["path"], " ".join(re.findall(r"\w+", finding["title"].lower()))


def identifier(finding: Json) -> str:
    return hashlib.sha256(repr((*claim(finding), finding.get("line"))).encode()).hexdigest()[:8]


def headline(review: Json) -> str:
    """The summary's first sentence, which the briefs ask to stand alone."""
    return words.one_line(re.split(r"(?<=[.!?])\s+(?=[A-Z`])|\n\n", review["summary"], maxsplit=1)[0], 240)


def objections(review: Json) -> list[Json]:
    """Why this review may not be posted, each with a `code` and a `message`."""
    found = (("verdict_mismatch", _mismatch(review)), ("first_person", _first_person(review)))
    return [{"code": code, "message": message} for code, message in found if message]


def serious(review: Json) -> list[Json]:
    return [finding for finding in review["findings"] if finding["severity"] != "low"]


def _mismatch(review: Json) -> str | None:
    worst = serious(review)
    if review["verdict"] == "approve" and worst:
        return f'The verdict is approve, but "{worst[0]["title"]}" is rated {worst[0]["severity"]}.'
    if review["verdict"] == "request_changes" and not worst:
        return "The verdict is request_changes, but no finding is rated medium or worse."
    return None


def _first_person(review: Json) -> str | None:
    """An "I" would claim that the user read, ran or thinks something. Code and quotations do not count."""
    texts = [("The summary", review["summary"]), ("The merge risk", (review.get("merge_risk") or {}).get("reason", ""))]
    for finding in review["findings"]:
        texts += [(f'"{finding["title"]}"', finding.get(key, "")) for key in ("title", "body", "evidence")]
    for where, text in texts:
        own = re.sub(f"{_QUOTED}|{_LOOKALIKE}", " ", text)
        if found := re.search(_FIRST_PERSON, own):
            phrase = " ".join(own[found.start() : found.start() + 80].split()[:4]).rstrip(".,;:!?")
            return f'{where} speaks in the first person: "{phrase}…".'
    return None
