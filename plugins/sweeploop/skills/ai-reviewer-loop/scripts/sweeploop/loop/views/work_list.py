"""The work list: each open finding with its code and its evident siblings, and what the pull request is for."""

from __future__ import annotations

import textwrap

from sweeploop import markdown, words
from sweeploop.loop.rules import judging
from sweeploop.loop.state import likeness
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import siblings
from sweeploop.model import SEVERITIES, Finding, Json

MOST_CODE_LINES = 12
CODE_WIDTH = 200
DESCRIPTION_WIDTH = 600
COMMENT_WIDTH = 800


def whole(session: Session, fetched: Json, *, dry_run: bool = False) -> Json:
    """`fetched` is what `listing.fetch` gave. A dry run asks no judge, and remembers nothing."""
    if fetched["findings"] and not dry_run and judging.is_due(session, finishing=False):
        _judge(session, fetched)
    swept = siblings.evident(session, fetched["findings"], remember=not dry_run)
    by_id = {item.finding.id: item for item in session.items}
    sweeps = [_entry(session, sweep, by_id) for sweep in swept.sweeps]
    sweeps.sort(key=lambda sweep: _rank(sweep, by_id))
    listed = {key: value for key, value in fetched.items() if key not in ("findings", "changed_files", "warnings")}
    listed["pr"] = {**fetched["pr"], **purpose(session)}
    warnings = [*fetched.get("warnings", ()), *({"message": warning} for warning in swept.warnings)]
    extras = {"people": people(session), "warnings": warnings}
    return {**listed, "sweeps": sweeps, **{key: value for key, value in extras.items() if value}}


def purpose(session: Session) -> Json:
    about = {"title": session.pull.title, "description": _visible(session.pull.body, DESCRIPTION_WIDTH)}
    return {key: value for key, value in about.items() if value}


def people(session: Session) -> list[Json]:
    """Their open comments, newest first. Under `--humans` these are findings instead."""
    hidden = [item.finding for item in session.items if item.is_open and session.hidden_because(item) == "people"]
    return [_comment(finding) for finding in sorted(hidden, key=lambda finding: -finding.created_at)]


def _comment(finding: Finding) -> Json:
    comment = {"author": finding.reviewer, "path": finding.path, "line": finding.line}
    comment["body"] = _visible(finding.original, COMMENT_WIDTH)
    if finding.thread and finding.thread.comments[1:]:
        last = finding.thread.comments[-1]
        comment["last_reply"] = f"{last.author.login}: {_visible(last.body, COMMENT_WIDTH // 2)}"
    return {key: value for key, value in comment.items() if value}


def _visible(text: str, width: int) -> str:
    return words.one_line(markdown.without(markdown.normal(text), "comment"), width)


def _judge(session: Session, fetched: Json) -> None:
    """It only advises, so its failure costs nothing but its advice."""
    from sweeploop.judge import opinions

    session.ctx.say(opinions.advise(session.ctx, session.settings, fetched))


def _entry(session: Session, sweep: Json, by_id: dict[str, Item]) -> Json:
    """The cluster's title is one of its findings', and an empty sweep needs no status."""
    entry = {key: value for key, value in sweep.items() if key not in ("title", "siblings", "reason")}
    entry["findings"] = [_with_code(session, shown, by_id[shown["id"]]) for shown in sweep["findings"]]
    sure = [sibling for sibling in sweep.get("siblings", ()) if sibling["confidence"] == "high"]
    if sure:
        return {**entry, "siblings": sure}
    return {key: value for key, value in entry.items() if key not in ("status", "pattern", "more")}


def _rank(sweep: Json, by_id: dict[str, Item]) -> tuple[int, float]:
    newest = max(by_id[shown["id"]].raised_at for shown in sweep["findings"])
    return SEVERITIES.index(sweep["severity"]), -newest


def _with_code(session: Session, shown: Json, item: Item) -> Json:
    lines = _flagged(session, item.finding)
    if len(lines) > MOST_CODE_LINES:
        half = MOST_CODE_LINES // 2
        lines = [*lines[:half], "…", *lines[-half:]]
    dedented = textwrap.dedent("\n".join(lines)).split("\n")
    code = "\n".join(line[:CODE_WIDTH] for line in dedented)
    return {**shown, "code": code} if code.strip() else shown


def _flagged(session: Session, finding: Finding) -> list[str]:
    """The lines as the reviewer saw them. They never cost a request, which a large review could not afford."""
    span, thread, sources = likeness.flagged_lines(finding), finding.thread, session.sources
    if not (finding.path and span):
        return []
    first, last = span
    commit, head = finding.commit or session.pull.head, session.pull.head
    if sources.is_local(commit):
        return sources.lines(commit, finding.path)[first - 1 : last]
    if thread is None:
        return []
    if thread.line and sources.is_local(head):
        return sources.lines(head, finding.path)[(thread.start_line or thread.line) - 1 : thread.line]
    new_side = [line[1:] for line in thread.hunk.splitlines() if line.startswith(("+", " "))]
    return new_side[first - last - 1 :]  # a thread's hunk ends at its last line
