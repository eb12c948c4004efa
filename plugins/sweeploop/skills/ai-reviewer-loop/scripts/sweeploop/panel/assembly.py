"""The checker's draft as the review that is saved: all that previewing and posting it will need, without git."""

from __future__ import annotations

from sweeploop.git import Git
from sweeploop.ledger.panel import Turn
from sweeploop.model import Json
from sweeploop.panel import drafts
from sweeploop.panel.dossier import Case


def review(draft: Json, checker: Turn, reviewers: list[Turn], case: Case, git: Git) -> Json:
    findings: dict[str, Json] = {}
    for finding in draft["findings"]:
        key = drafts.identifier(finding)
        added = {"id": key, "found_by": _finders(finding, reviewers), "excerpt": _excerpt(finding, git, case.head)}
        findings.setdefault(key, finding | added)
    return {
        "summary": draft["summary"].strip(),
        "verdict": draft["verdict"],
        "merge_risk": draft["merge_risk"],
        "findings": list(findings.values()),
        "dropped": draft.get("dropped", []),
        "reviewers": [_credit(turn) for turn in reviewers],
        "checker": _credit(checker),
        "access": case.access,
        "hunks": {patch.path: [[hunk.start, hunk.stop] for hunk in patch.hunks] for patch in case.patches},
    }


def _credit(turn: Turn) -> Json:
    return {"name": turn.name, "agent": turn.agent, "model": turn.model}


def _finders(finding: Json, reviewers: list[Turn]) -> list[str]:
    """The checker's word, for names that exist. Where it gives none, whoever flagged the same line or claim."""
    said = finding.get("found_by") or []
    named = {name.strip().lower() for name in (said.split(",") if isinstance(said, str) else said)}
    if known := [name for name in (*(turn.name for turn in reviewers), "sweep") if name.lower() in named]:
        return known

    def same(other: Json) -> bool:
        place = (other["path"], other.get("line")) == (finding["path"], finding.get("line"))
        return place or drafts.claim(other) == drafts.claim(finding)

    return [turn.name for turn in reviewers if any(map(same, (turn.draft or {})["findings"]))]


def _excerpt(finding: Json, git: Git, head: str) -> list[tuple[int, str]]:
    """The flagged lines as committed, for the preview."""
    last: int = finding.get("line", 0)
    if not last or not (text := git.show(head, finding["path"])):
        return []
    first = max(1, finding.get("start_line", last) - 2, last - 12)
    lines = text.removesuffix("\n").split("\n")[first - 1 : last + 1]
    return [(number, line.rstrip()[:200]) for number, line in enumerate(lines, first)]
