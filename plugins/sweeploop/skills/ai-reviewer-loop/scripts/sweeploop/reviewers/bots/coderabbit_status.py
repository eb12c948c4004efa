"""CodeRabbit's state: the one summary comment that it edits in place, and its replies to commands."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import ACKNOWLEDGED, SHA, Item, Report, first, opening, refusal, unread
from sweeploop.reviewers.prose import Noise

_EDGE = r"<!-- (This is an|end of) auto-generated comment: ([\w ]{1,60}) by coderabbit\.ai"
_NOTICES = ("review in progress", "rate limited", "failure", "skip review", "review paused")  # the weightiest first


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
        return Report("skipped", reason="CodeRabbit's Free plan writes a summary, but no review.", lasting=True)
    return Report()


def missed_files(text: str) -> list[Item]:
    """Files that it meant to review and could not, unlike those that its settings leave out."""
    return [
        unread(fold.label[:120], fold.inner, Noise())
        for fold in folds.named(text, r"Files? not (?:fully )?reviewed (?:due to \w+ or processing|because their)")
    ]


def commit_in(text: str) -> str | None:
    return first(rf"Reviewing files that changed from the base of the PR and (?:between \w+ and|up to) {SHA}", text)


def _split(text: str) -> tuple[dict[str, str], str]:
    """The notices by kind, and all that is outside them."""
    parts: dict[str, list[str]] = {"summarize": []}
    current = "summarize"
    for kind, part in markdown.pieces(text):
        if kind == "comment" and (edge := re.match(_EDGE, part)):
            current = "summarize" if edge[1] == "end of" else edge[2]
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
    report = refusal(said, "rate_limited")._replace(commit=commit)
    if kind == "rate limited" and not opening(said).startswith("Review skipped"):
        return report._replace(state="rate_limited", wait=report.wait or refusal(body).wait)
    return report._replace(state="failed" if kind == "failure" else "skipped", wait=None)


def _reply(text: str) -> Report:
    """Accepted and refused commands carry the same note, so only the fold's label and first words count.

    "Review finished" is no evidence: it is written after a refusal too.
    """
    for fold in folds.named(text, r"Actions? (?:performed|not completed)"):
        said = opening(markdown.without_quotes(fold.inner))
        if fold.named("Actions? performed"):
            return Report(ACKNOWLEDGED if re.match(r"(?i)(?:full )?reviews? (?:triggered|resumed)", said) else None)
        return refusal(said)
    said = opening(text)
    limited = re.match(r"(?i)(?:Review |You are )?(?:rate limit|limit reached)", said)
    return refusal(text) if limited and "chat messages" not in said else Report()
