"""The checker's draft as the review that is saved: all that previewing and posting it will need, without git."""

from __future__ import annotations

from typing import cast

from sweeploop.git import Git
from sweeploop.ledger.panel import AgentTurn
from sweeploop.panel import findings
from sweeploop.panel.dossier import Dossier
from sweeploop.shapes import AgentDraft, Credit, DraftFinding, ReviewFinding, StoredReview

_MOST_LINES = 12


def review(
    draft: AgentDraft, checker: AgentTurn, reviewers: list[AgentTurn], case: Dossier, git: Git, viewer: str
) -> StoredReview:
    by_id: dict[str, ReviewFinding] = {}
    for drafted in draft["findings"]:
        finding = cast(ReviewFinding, {key: value for key, value in drafted.items() if key != "pattern"})
        finding["id"] = findings.identifier(drafted)
        finding["found_by"] = _finders(drafted, reviewers)
        finding["excerpt"] = _excerpt(drafted, git, case.head)
        by_id.setdefault(finding["id"], finding)
    hunks = {}
    for patch in case.patches:
        hunks[patch.path] = [[hunk.start, hunk.stop] for hunk in patch.hunks]
    return {
        "summary": draft["summary"].strip(),
        "verdict": draft["verdict"],
        "merge_risk": draft.get("merge_risk"),
        "findings": list(by_id.values()),
        "dropped": draft.get("dropped", []),
        "reviewers": [_credit(turn) for turn in reviewers],
        "checker": _credit(checker),
        "access": case.access,
        "hunks": hunks,
        "viewer": viewer,
    }


def _credit(turn: AgentTurn) -> Credit:
    return {"name": turn.name, "agent": turn.agent, "model": turn.model}


def _finders(finding: DraftFinding, reviewers: list[AgentTurn]) -> list[str]:
    """The checker's word, for names that exist. Where it gives none, whoever flagged the same line or claim."""
    named = {name.strip().lower() for name in finding.get("found_by", ())}
    possible = [*(turn.name for turn in reviewers), "sweep"]
    known = [name for name in possible if name.lower() in named]
    if known:
        return known

    def is_same(other: DraftFinding) -> bool:
        same_place = (other["path"], other.get("line")) == (finding["path"], finding.get("line"))
        return same_place or findings.claim_of(other) == findings.claim_of(finding)

    return [turn.name for turn in reviewers if any(map(is_same, turn.findings))]


def _excerpt(finding: DraftFinding, git: Git, head: str) -> list[tuple[int, str]]:
    """The flagged lines as committed, for the preview."""
    last = finding.get("line", 0)
    text = last and git.show(head, finding["path"])
    if not text:
        return []
    first = max(1, finding.get("start_line", last) - 2, last - _MOST_LINES)
    lines = text.removesuffix("\n").split("\n")[first - 1 : last + 1]
    return [(number, line.rstrip()[:200]) for number, line in enumerate(lines, first)]
