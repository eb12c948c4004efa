"""The two hooks: an agent host's, before each shell command, and git's, before each push.

Outside a run they allow everything. A host lets a command through when its hook crashes, so once a command is
known to push or post, every failure becomes a refusal.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.git import Git
from sweeploop.hooks import posts, pushes, rules, shell
from sweeploop.hooks.posts import Post
from sweeploop.hooks.pushes import Push
from sweeploop.ledger import runs
from sweeploop.ledger.runs import Run

MAX_COMMAND = 1_000_000
MAX_ACTIONS = 20


def pre_tool_use() -> int:
    """For Claude Code, Codex and Pi: an event on stdin, and a denial or nothing on stdout."""
    try:
        event = json.load(sys.stdin.buffer)
        command, folder = event["tool_input"]["command"], Path(event.get("cwd") or ".")
    except (ValueError, TypeError, KeyError, RecursionError):
        print("sweeploop's hook expects a PreToolUse event for a shell command on stdin.", file=sys.stderr)
        return 1
    if reason := refuse_command(Context(folder, dict(os.environ)), str(command)):
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        print(json.dumps({"hookSpecificOutput": denial}))
    return 0


def pre_push() -> int:
    """For git, which lists the refs that it is about to update on stdin."""
    reason = refuse_updates(Context(Path.cwd(), dict(os.environ)), sys.stdin.buffer.read().decode(errors="replace"))
    if reason:
        print(reason, file=sys.stderr)
    return 1 if reason else 0


def refuse_command(ctx: Context, line: str) -> str | None:
    return _closed_on_failure(ctx, lambda: _judge_command(ctx, line))


def refuse_updates(ctx: Context, updates: str) -> str | None:
    return _closed_on_failure(ctx, lambda: _judge_updates(ctx, updates))


def _closed_on_failure(ctx: Context, judge: Callable[[], str | None]) -> str | None:
    with contextlib.closing(ctx.ledger):
        try:
            reason = judge()
        except SweeploopError as error:
            reason = f"This cannot be checked, so it is refused. {error.message} {error.fix}"
        except Exception as error:
            reason = f"This cannot be checked, so it is refused: {type(error).__name__}: {error}"
    return reason and f"sweeploop: {reason}"


def _judge_command(ctx: Context, line: str) -> str | None:
    commands = shell.commands(line[:MAX_COMMAND], ctx.cwd, ctx.env)
    requests = list(itertools.islice(pushes.requests(commands), MAX_ACTIONS + 1))
    posting = list(itertools.islice(posts.Line(line[:MAX_COMMAND], commands).posts(), MAX_ACTIONS + 1))
    if len(line) > MAX_COMMAND or len(requests) + len(posting) > MAX_ACTIONS:
        in_run = _runs_in(ctx.git, runs.all_open(ctx.ledger, ctx.clock.now()))
        return "This command is too long to check. Run it in parts." if in_run else None
    if reason := next(filter(None, (_judge_post(ctx, post) for post in posting)), None):
        return reason
    open_runs = runs.all_open(ctx.ledger, ctx.clock.now()) if requests else []
    attempts = [
        (git, run, push)
        for request in requests
        if open_runs and (git := Git.discover(request.folder, ctx.env))
        for run in _runs_in(git, open_runs)
        for push in pushes.resolve(request, git, run)
    ]
    return _judge_pushes(ctx, attempts)


def _judge_post(ctx: Context, post: Post) -> str | None:
    try:
        about = (run for run in runs.all_open(ctx.ledger, ctx.clock.now()) if _is_about(ctx, post, run))
        return next(filter(None, (rules.refuse_post(ctx, run, post) for run in about)), None)
    except SweeploopError:
        if rules.asks_for_review(post, {}):
            raise
        return None  # a damaged file is no reason to silence an ordinary comment


def _judge_updates(ctx: Context, updates: str) -> str | None:
    attempts = []
    for run in _runs_in(ctx.git, runs.all_open(ctx.ledger, ctx.clock.now())):
        for new, ref, old in (line.split()[-3:] for line in updates.splitlines() if line.strip()):
            if ref == f"refs/heads/{run.head_branch}":
                exists = bool(old.strip("0"))
                forced = exists and not ctx.checkout.is_ancestor(old, new)
                attempts.append((ctx.checkout, run, Push(new, old if exists else None, forced)))
    return _judge_pushes(ctx, attempts)


def _judge_pushes(ctx: Context, attempts: list[tuple[Git, Run, Push]]) -> str | None:
    """No round is spent unless all of them may go."""
    steps = (step(ctx, *push) for step in (rules.refuse_push, rules.spend_round) for push in attempts)
    return next(filter(None, steps), None)


def _runs_in(git: Git | None, open_runs: list[Run]) -> list[Run]:
    return [run for run in open_runs if git and run.checkout == str(git.root)]


def _is_about(ctx: Context, post: Post, run: Run) -> bool:
    if post.number is not None and not run.pr.endswith(f"/{post.number}"):
        return False
    if post.repo and post.repo.lower() != run.repo.lower():
        return False
    if post.repo and post.number:
        return True
    git = Git.discover(post.folder, ctx.env)
    return bool(git and _runs_in(git, [run]) and (post.number or (git.branch() or "") == run.branch))
