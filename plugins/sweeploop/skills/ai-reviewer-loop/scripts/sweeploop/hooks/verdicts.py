"""Why a shell line, or a list of updates from git, is refused. Outside a run nothing is.

A host lets a command through when its hook crashes. So once a command is known to push or post,
every failure becomes a refusal.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.git import Git
from sweeploop.hooks import attempts, posts, powershell, pushes, rules, shell
from sweeploop.hooks.posts import Posting
from sweeploop.hooks.pushes import Push
from sweeploop.ledger import runs
from sweeploop.ledger.runs import Run

MAX_LINE = 1_000_000
MAX_ACTIONS = 20
_UNCHECKED = "sweeploop: This cannot be checked, so it is refused."


def on_line(ctx: Context, line: str, *, is_powershell: bool = False) -> str | None:
    return _closed_on_failure(ctx, lambda: _judge_line(ctx, line, is_powershell))


def on_updates(ctx: Context, updates: str) -> str | None:
    return _closed_on_failure(ctx, lambda: _judge_updates(ctx, updates))


def _closed_on_failure(ctx: Context, judge: Callable[[], str | None]) -> str | None:
    with contextlib.closing(ctx.ledger):
        try:
            reason = judge()
        except SweeploopError as error:
            return f"{_UNCHECKED} {error.message} {error.fix}"
        except Exception as error:
            return f"{_UNCHECKED} {type(error).__name__}: {error}"
    return reason and f"sweeploop: {reason}"


def _judge_line(ctx: Context, line: str, is_powershell: bool) -> str | None:
    text = line[:MAX_LINE]
    if is_powershell:
        text = powershell.as_posix(text)
    commands = shell.commands(text, ctx.cwd, ctx.env)
    pushing = list(islice(attempts.on_line(commands), MAX_ACTIONS + 1))
    posting = list(islice(posts.ShellLine(commands).posts(), MAX_ACTIONS + 1))
    is_too_long = len(line) > MAX_LINE or len(pushing) + len(posting) > MAX_ACTIONS
    if is_too_long and _runs_of(ctx, ctx.cwd):
        return "This command is too long to check. Run it in parts."
    for post in posting:
        reason = _judge_post(ctx, post)
        if reason:
            return reason
    sent: list[Push] = []
    for attempt in pushing:
        for git, run in _runs_of(ctx, attempt.place.folder):
            sent += pushes.of_attempt(attempt, git, run)
    return _judge_pushes(ctx, sent)


def _judge_updates(ctx: Context, updates: str) -> str | None:
    sent: list[Push] = []
    for git, run in _runs_of(ctx, ctx.cwd):
        sent += pushes.of_updates(updates, git, run)
    return _judge_pushes(ctx, sent)


def _judge_pushes(ctx: Context, sent: list[Push]) -> str | None:
    """No round is spent unless all of them may go."""
    for rule in (rules.refuse_push, rules.spend_round):
        for push in sent:
            reason = rule(ctx, push)
            if reason:
                return reason
    return None


def _judge_post(ctx: Context, post: Posting) -> str | None:
    try:
        for run in runs.all_open(ctx.ledger, ctx.clock.now()):
            reason = _is_about(ctx, post, run) and rules.refuse_post(ctx, run, post)
            if reason:
                return reason
    except SweeploopError:
        if posts.asks_for_review(post, {}):  # a damaged file must not silence an ordinary comment
            raise
    return None


def _is_about(ctx: Context, post: Posting, run: Run) -> bool:
    if post.number is not None and not run.pr.endswith(f"/{post.number}"):
        return False
    if post.repo and post.repo.lower() != run.repo.lower():
        return False
    if post.repo and post.number:
        return True
    for git, found in _runs_of(ctx, post.folder):
        if found.id == run.id:
            return post.number is not None or (git.branch() or "") == run.branch
    return False


def _runs_of(ctx: Context, folder: Path) -> list[tuple[Git, Run]]:
    """The folder's checkout, with each run that is open in any worktree of its repository."""
    open_runs = runs.all_open(ctx.ledger, ctx.clock.now())
    git = open_runs and Git.discover(folder, ctx.env)
    if not git:
        return []
    listed = git.text("worktree", "list", "--porcelain").splitlines()
    worktrees = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    roots = {_spelling(root) for root in (str(git.root), *worktrees)}
    return [(git, run) for run in open_runs if _spelling(run.checkout) in roots]


def _spelling(folder: str) -> str:
    return os.path.normcase(os.path.realpath(folder))
