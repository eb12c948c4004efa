"""Gathers what rereading a fix needs from the pull request, the checkout and the ledger, and counts what it caught."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import files, offline, redaction, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import notes
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing, siblings
from sweeploop.loop.views.workplace import Workplace
from sweeploop.model import Json
from sweeploop.reread import brief, fix, hits, names, rules, scratch
from sweeploop.reread.fix import Fix
from sweeploop.sweep.stated import Pattern
from sweeploop.verify.worktree import Worktree


class Checked(NamedTuple):
    fix: Fix
    brief: brief.Brief
    notes: list[Json]
    warnings: list[str]


def look(ctx: Context, place: Workplace, base: str | None = None) -> Checked:
    """`base` is what the branch grew from, if the user named it."""
    git, session = ctx.checkout, place.session
    fork = _fork_point(ctx, session, base)
    start = _start_of_fix(git, session) or fork
    if start is None:
        raise UsageError(
            "no_base",
            "This checkout does not have the branch that this one grew from, so its changes cannot be told.",
            "Fetch that branch with its history (in GitHub Actions, fetch-depth: 0), or name it with --base REF.",
        )
    work = Worktree(git, ctx.ledger, place.run)
    is_in_a_commit_hook = "GIT_INDEX_FILE" in ctx.env  # where an untracked file is not being committed
    new_files = [] if is_in_a_commit_hook else work.new_files
    the_fix = branch = fix.beyond(work, start, new_files)
    if fork and fork != start:
        branch = fix.beyond(work, fork, new_files)
        if not git.is_ancestor(fork, start):  # the base was merged in, and its changes are no part of the fix
            own = {file.path for file in branch.files}
            the_fix = Fix(start, [file for file in the_fix.files if file.path in own])
    stated = siblings.remembered(session) if session else []
    found = hits.notes(hits.wanted(stated, rules.in_force(place.settings)), branch, git.root)
    found += [*scratch.notes(the_fix, git), *names.notes(the_fix, git)]
    maybe_private = () if work.belongings else new_files  # outside a run, nothing tells whose they are
    written = brief.write(the_fix, _findings(session), git.root, only_named=maybe_private)
    warnings = []
    if written.cut:
        warnings.append(f"The brief was cut, and says so. It does not show all of {words.listing(written.cut)}.")
    return Checked(the_fix, written._replace(text=redaction.redact(written.text, ctx.env)), found, warnings)


def save(ctx: Context, session: Session | None, checked: Checked) -> Path:
    """Returns the brief's file, which is one for each checkout."""
    root = ctx.checkout.root
    name = f"{root.name}-{hashlib.sha256(bytes(root)).hexdigest()[:8]}.md"
    path = ctx.ledger.subfolder("briefs") / name
    files.write_text(path, checked.brief.text)
    if session and session.run and _as_first_read(session) is None:
        notes.record(
            ctx.ledger, session.url, session.run, notes.Note("reread", session.pull.head, checked.fix.digest())
        )
    return path


def record_catches(session: Session, now: Fix, caught: Sequence[str]) -> bool:
    """A catch counts only once the fix differs from the one that was read. Returns whether these did."""
    if _as_first_read(session) in (None, now.digest()):
        return False
    for what in caught:
        line = words.one_line(what)
        notes.record(session.ctx.ledger, session.url, session.run, notes.Note("caught", line, line))
    return True


def keep(session: Session, patterns: Sequence[Pattern]) -> list[str]:
    """Make rules of these, each under the title of its first finding. Returns their ids."""
    titles = {item.finding.id: item.finding.title for item in session.items}
    kept = []
    for pattern in patterns:
        title = titles[pattern.findings[0]] if pattern.findings else pattern.describe()
        kept.append(rules.Rule(words.one_line(title), pattern))
    if kept:
        rules.keep(session.ctx.preferences_path, session.pull.ref.repo, kept)
    return [rule.id for rule in kept]


def _as_first_read(session: Session) -> str | None:
    """The digest of this round's fix when its first brief was written."""
    said = notes.of(session.ctx.ledger, session.url, session.run)
    return next((note.text for note in said if (note.kind, note.subject) == ("reread", session.pull.head)), None)


def _fork_point(ctx: Context, session: Session | None, base: str | None) -> str | None:
    git = ctx.checkout
    if base:
        found = git.merge_base(base, "HEAD")
        if found is None:
            raise UsageError("no_base", f"{base} is no commit that shares a history with HEAD.", "Check --base.")
        return found
    tips = [*offline.default_branches(git), "main", "master"]
    if session:
        tips = [session.pull.base_tip or "", session.pull.base, *tips]
    elif ctx.env.get("GITHUB_BASE_REF"):
        tips = [f"origin/{ctx.env['GITHUB_BASE_REF']}"]
    forks = (git.merge_base(tip, "HEAD") for tip in tips if tip)
    return next(filter(None, forks), None)


def _start_of_fix(git: Git, session: Session | None) -> str | None:
    if session is None:
        return None
    session.require_local()
    return git.merge_base(session.pull.head, "HEAD") or git.head()


def _findings(session: Session | None) -> list[Json]:
    if session is None:
        return []
    return listing.findings(session, [item for item in session.actionable if not item.finding.unread])
