"""What stands between the pull request and its merge. sweeploop itself never merges."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.loop.state import ci
from sweeploop.loop.state.session import Session
from sweeploop.model import Check, Json, PullRef, Review, Thread

Code = Literal[
    "findings",
    "unreviewed",
    "ci_failed",
    "ci_running",
    "ci_incomplete",
    "ci_unreadable",
    "conflicts",
    "behind",
    "draft",
    "changes_requested",
    "approval_required",
    "unresolved_threads",
    "branch_rules",
    "undetermined",
]

SECOND_LOOK_AFTER = 3.0  # seconds
_OPINIONS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")  # a mere comment changes none


class Blocker(NamedTuple):
    code: Code
    problem: str
    remedy: str

    def as_json(self) -> Json:
        return {"code": self.code, "message": f"{self.problem} {self.remedy}"}


def as_json(session: Session) -> Json:
    """The scripts' `merge`; empty once the pull request is closed.

    The messages name no path of this machine, but they quote the names of checks and branches.
    """
    pull = session.pull
    if pull.state != "OPEN":
        return {}
    found = blockers(session)
    return {
        "ready": not found,
        "blockers": [blocker.as_json() for blocker in found],
        "auto_merge": pull.auto_merge,
        "queued": pull.queued,
    }


def blockers(session: Session) -> list[Blocker]:
    sources = (_reviews, _checks, _branch, _opinions, _threads)
    found = [blocker for source in sources for blocker in source(session)]
    return found or list(_unexplained(session))


def is_undetermined(merge: Json) -> bool:
    """GitHub starts to test a merge only when it is asked, so a second look usually knows."""
    return any(blocker["code"] == "undetermined" for blocker in merge.get("blockers", ()))


def notices(session: Session) -> list[str]:
    """What the user should know before any work starts."""
    pull = session.pull
    if pull.state != "OPEN":
        return []
    said = []
    if pull.queued:
        said.append(
            "This pull request is in the merge queue. GitHub may merge it at any moment, "
            "and refuses pushes until it is taken out."
        )
    elif pull.auto_merge:
        said.append(
            "Auto-merge is armed. GitHub merges once the branch rules are met, whether or not "
            f"a reviewer has seen the head. To disarm it: {disarming(session)}"
        )
    if pull.conflicts:
        said.append(f"The branch has a merge conflict with {pull.base_branch}.")
    return said


def disarming(session: Session) -> str:
    return f"gh pr merge {session.url} --disable-auto"


def _reviews(session: Session) -> Iterator[Blocker]:
    if session.open_items:
        count = words.count(len(session.open_items), "open finding")
        yield Blocker("findings", f"It has {count}.", "Fix or answer each.")
    missing = [s.name for s in session.roster.standings if s.move not in ("done", "ignore")]
    if session.lagging:
        problem = f"GitHub does not show the pushed commit {session.lagging[:7]} yet."
        yield Blocker("unreviewed", problem, "Wait for it, and then for its review.")
    elif not session.roster.chosen:
        yield Blocker("unreviewed", "No AI reviewer has reviewed it.", "Name one with --reviewer.")
    elif missing:
        problem = f"The head has no review by {words.listing(missing)}."
        yield Blocker("unreviewed", problem, "Request one, or wait for it.")


def _checks(session: Session) -> Iterator[Blocker]:
    state = ci.state(session)
    running = state.running
    if len({check.name for check in state.around_us}) > 1:  # which one is ours cannot be told
        running = [*running, *state.around_us]
    table: list[tuple[Code, list[Check], str, str]] = [
        ("ci_failed", state.failed, "CI fails", "Fix it or, if it is unrelated, run it again."),
        ("ci_running", running, "CI is still running", "Wait for it."),
        ("ci_incomplete", state.cancelled, "CI was cancelled or is stale", "Run it again."),
        ("ci_incomplete", state.overdue, "CI has been pending for long", "See what it waits for."),
        ("ci_incomplete", state.for_a_person, "CI waits for a person", "Have it approved or started."),
        ("ci_incomplete", state.for_the_review, "CI seems to wait for the review", "Get that first."),
    ]
    for code, checks, problem, remedy in table:
        if checks:
            yield Blocker(code, f"{problem}: {ci.names(checks)}.", remedy)
    if "checks" in session.pr.unreadable:
        remedy = "Look at the checks on GitHub, or use a token that may, such as gh's own."
        yield Blocker("ci_unreadable", "This token may not read all of CI.", remedy)


def _branch(session: Session) -> Iterator[Blocker]:
    pull, base = session.pull, session.pull.base_branch
    if pull.conflicts:
        remedy = f"Merge {base} in, and resolve the conflicts."
        yield Blocker("conflicts", f"The branch conflicts with {base}.", remedy)
    elif pull.merge_state == "behind":
        problem = f"The branch is behind {base}, whose rules want it up to date."
        yield Blocker("behind", problem, f"Merge {base} in.")
    if pull.draft:
        yield Blocker("draft", "It is a draft.", f"Mark it ready: gh pr ready {session.url}")


def _opinions(session: Session) -> Iterator[Blocker]:
    latest = {review.author: review for review in session.pr.reviews if review.state in _OPINIONS}
    objections = [review for review in latest.values() if review.state == "CHANGES_REQUESTED"]
    for review in objections:
        yield _objection(session, review)
    decision = session.pull.review_decision
    if decision == "CHANGES_REQUESTED" and not objections:
        yield Blocker("changes_requested", "Changes were requested.", "Ask for another review.")
    if decision == "REVIEW_REQUIRED":
        asked = [author.login for author in session.pr.requested if not author.is_bot]
        remedy = "Ask someone with write access for one."
        if asked:
            remedy = f"A review is requested from {words.listing(asked)}."
        yield Blocker("approval_required", "It lacks a required approval.", remedy)


def _objection(session: Session, review: Review) -> Blocker:
    """Many bots never take back a request for changes, however clean their later reviews."""
    problem = f"{review.author.login or 'A deleted account'} requested changes."
    names = [bot.name for bot in session.roster.everyone if bot.wrote(review.author)]
    if not (names or review.author.is_bot):
        return Blocker("changes_requested", problem, "Make them, and ask for another review.")
    if any(item.is_open and item.finding.reviewer in names for item in session.items):
        return Blocker("changes_requested", problem, "Deal with its findings first.")
    if session.pull.auto_merge and not session.roster.all_done:
        return Blocker("changes_requested", problem, "Leave that until the head is reviewed.")
    remedy = f"None of its findings is open. To dismiss it: {_dismissal(session.pull.ref, review)}"
    return Blocker("changes_requested", problem, remedy)


def _dismissal(ref: PullRef, review: Review) -> str:
    command = ["gh", "api", "-X", "PUT"]
    if ref.host != "github.com":
        command += ["--hostname", ref.host]
    route = f"repos/{ref.repo}/pulls/{ref.number}/reviews/{review.id}/dismissals"
    return shlex.join([*command, route, "-f", "message=Addressed"])


def _threads(session: Session) -> Iterator[Blocker]:
    unresolved = [thread for thread in session.pr.threads if thread.resolved is False]
    accounted_for = _threads_of_findings(session)
    left = [thread for thread in unresolved if thread.id not in accounted_for]
    if left:
        shown = list(dict.fromkeys(map(_whose_and_where, left)))
        problem = f"It has {words.count(len(left), 'unresolved thread')}: {words.listing(shown)}."
        yield Blocker("unresolved_threads", problem, "Settle and resolve each on GitHub.")


def _threads_of_findings(session: Session) -> set[str]:
    """Those listed as findings, and those that the user's filters excuse unless GitHub objects."""
    items = list(session.open_items)
    if session.pull.merge_state != "blocked":
        items += [item for item in session.items if item.is_open and not item.finding.from_person]
    return {item.finding.thread.id for item in items if item.finding.thread}


def _whose_and_where(thread: Thread) -> str:
    place = words.place(words.one_line(words.printable(thread.path)), thread.line)
    return f"{thread.comments[0].author.login or 'ghost'} at {place}"


def _unexplained(session: Session) -> Iterator[Blocker]:
    """With nothing else in the way, GitHub has the last word."""
    pull = session.pull
    if pull.queued:
        return
    if pull.merge_state == "blocked":
        suspects = ci.names(ci.state(session).ignored) or "a check that never reported"
        remedy = f"The merge box on GitHub names the rule. It may be about {suspects}."
        yield Blocker("branch_rules", f"A rule of {pull.base_branch} blocks the merge.", remedy)
    elif pull.conflicts is None:
        problem = "GitHub has not yet worked out whether the branch merges cleanly."
        yield Blocker("undetermined", problem, "Look again in a few seconds.")
