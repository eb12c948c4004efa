"""CodeRabbit's state: the one summary comment that it edits in place, and its replies to commands."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import SHA, Point, Report, first, opening, point, refusal, unread, wait_in
from sweeploop.reviewers.prose import Noise

_EDGE = r"<!-- (This is an|end of) auto-generated comment: ([\w ]{1,60}) by coderabbit\.ai"
# The weightiest first.
_NOTICES = ("review in progress", "rate limited", "failure", "skip review", "review paused")
_MISSED = r"Files? not (?:fully )?reviewed (?:due to \w+ or processing|because their)"
_RANGE = rf"Reviewing files that changed from the base of the PR and (?:between \w+ and|up to) {SHA}"
_SEEN_ALREADY = r"Already reviewed|.{0,20}No new commits|CodeRabbit does not re-review"


def read(text: str) -> Report | None:
    hidden = markdown.comments(text)
    if "auto-generated reply by CodeRabbit" in hidden:
        return _reply(text)
    notices, rest = _split(text)
    if not notices and "summarize by coderabbit.ai" not in hidden:
        return None
    # The last run's "No actionable comments" stays in place under a notice, so a notice wins.
    for kind in _NOTICES:
        if kind in notices:
            return _notice(kind, notices[kind])
    for body in notices.values():
        if re.search(r"\[!(?:WARNING|CAUTION|IMPORTANT)\]", body):
            return refusal(body, "unknown")
    if re.search(r"(?m)^\W{0,4}No actionable comments were generated", markdown.mask(rest)):
        covered = first(rf'(?:"coveredCommitId"|change_assessment_commit):"{SHA}', hidden)
        return Report("clean", commit_in(rest) or covered)
    if folds.named(rest, "Summarized by CodeRabbit Free"):
        reason = "CodeRabbit's Free plan writes a summary, but no review."
        return Report("skipped", reason=reason, lasting=True)
    return Report()


def missed_files(text: str) -> list[Point]:
    """Files that it meant to review and could not, unlike those that its settings leave out."""
    return [unread(fold.label[:120], fold.inner, Noise()) for fold in folds.named(text, _MISSED)]


def failed_checks(summary: str) -> list[Point]:
    """The pre-merge checks that block. One that only warns is optional, and is left out."""
    points = []
    for row in markdown.unquote(summary.partition("Failed checks")[2]).split("\n"):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]
        if len(cells) > 2 and re.fullmatch(r"\W{0,4}Error", cells[1]):
            title = f"Pre-merge check failed: {cells[0]}"
            points.append(point("\n\n".join(cells[2:]), Noise(), title=title, severity="high"))
    return points


def commit_in(text: str) -> str | None:
    return first(_RANGE, text)


def _split(text: str) -> tuple[dict[str, str], str]:
    """The notices by kind, and all that is outside them."""
    parts: dict[str, list[str]] = {"summarize": []}
    current = "summarize"
    for kind, part in markdown.pieces(text):
        edge = kind == "comment" and re.match(_EDGE, part)
        if edge and edge[1] == "end of":
            current = "summarize"
        elif edge:
            current = edge[2]
        parts.setdefault(current, []).append(part)
    rest = "".join(parts.pop("summarize"))
    return {kind: "".join(body) for kind, body in parts.items()}, rest


def _notice(kind: str, body: str) -> Report:
    commit = commit_in(body)
    if kind == "review in progress":
        return Report("in_progress", commit)
    if kind == "review paused":
        return Report("paused", reason="CodeRabbit has paused its automatic reviews.", lasting=True)
    said = re.sub(r"(?m)^(#+ .*\w)$", r"\1:", folds.without(markdown.unquote(body), "."))
    report = refusal(said)._replace(commit=commit)
    if kind == "failure":
        return Report("failed", commit, reason=report.reason)
    if kind == "skip review" or opening(said).startswith("Review skipped"):
        return report._replace(state="skipped", wait=None)
    wait = wait_in(opening(said)) or wait_in(opening(body))
    if report.state == "quota" and wait is None and re.search(r"(?i)\b(?:week|month)", report.reason):
        return report
    return report._replace(state="rate_limited", wait=wait, remedy=None)


def _reply(text: str) -> Report:
    """Accepted and refused commands carry the same note, so only labels and first words count.

    "Review finished" is no evidence: it is written after a refusal too.
    """
    for fold in folds.named(text, r"Actions? (?:performed|not completed)"):
        said = opening(markdown.without_quotes(fold.inner))
        if not fold.named("Actions? performed"):
            return _refused(said)
        if re.match(r"(?i)(?:full )?reviews? (?:triggered|resumed)", said):
            return Report("acknowledged")
        return Report()
    said = opening(text)
    limited = re.match(r"(?i)(?:Review |You are )?(?:rate limit|limit reached)", said)
    if (limited and "chat messages" not in said) or re.match(_SEEN_ALREADY, said):
        return _refused(said)
    return Report(chat=True)


def _refused(said: str) -> Report:
    """It can say "Already reviewed" of a commit that it has never seen."""
    report = refusal(said)
    if re.match(_SEEN_ALREADY, said):
        return report._replace(state="skipped", remedy="insist")
    return report
