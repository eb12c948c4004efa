"""What the hooks allow during a run. They have no network, so they go by the ledger and the checkout."""

from __future__ import annotations

from pathlib import Path

from sweeploop import config, words
from sweeploop.context import Context
from sweeploop.git import Git
from sweeploop.hooks import posts
from sweeploop.hooks.posts import Posting
from sweeploop.hooks.pushes import Push
from sweeploop.ledger import notes, rounds
from sweeploop.ledger.runs import Run
from sweeploop.verify import gate, profiles, weakened
from sweeploop.verify.profiles import Profile

# Git sets these for its hook, and they would outweigh the folder of any other worktree.
_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def refuse_push(ctx: Context, push: Push) -> str | None:
    instead = f"push with: {ctx.command('push_verified')}"
    if push.forced:
        return (
            f"A run never forces or deletes {push.run.head_branch}, which could lose commits. "
            f"Merge what is on the remote, then {instead}"
        )
    if push.without_hooks:
        return f"A run does not skip git's hooks. Instead, {instead}"
    if push.commit is None:
        return (
            "It cannot be known yet which commit this would push, so nothing on this line was run. "
            f"Run the rest without the push, then {instead}"
        )
    if push.commit == push.replaces:
        return None
    repos = [remote.repo for remote in push.git.remotes()]
    profile = profiles.load(_settings(ctx, push.run), *repos)
    return (
        _past_cap(ctx, push.run, push.commit)
        or _unverified(ctx, push, push.commit, profile)
        or _weakened(ctx, push, push.commit, profile)
    )


def spend_round(ctx: Context, push: Push) -> str | None:
    """Counts an allowed push. It can still refuse, if another process has just taken the last round."""
    if push.commit is None or push.commit == push.replaces:
        return None
    cap = _cap(ctx, push.run)
    entry = rounds.Round(push.commit, ctx.clock.now(), True, _last_pushed(push), cap=cap)
    # Not the pull request's lock: push_verified holds that while git runs this hook.
    with ctx.ledger.transaction():
        reason = _past_cap(ctx, push.run, push.commit)
        if reason is None:
            rounds.record(ctx.ledger, push.run.pr, entry)
        return reason


def refuse_post(ctx: Context, run: Run, post: Posting) -> str | None:
    mention = run.options.get("review_trigger_mention")
    has_mention = mention and mention.lower() in post.text.lower()
    if has_mention or posts.asks_for_review(post, _settings(ctx, run).bots()):
        command = ctx.command("request_rereview")
        return f"During a run, each request for a review is counted. Ask with: {command}"
    return None


def _settings(ctx: Context, run: Run) -> config.Settings:
    return config.Settings(ctx.preferences(), config.parse_team(run.team_settings), run.repo)


def _cap(ctx: Context, run: Run) -> int:
    given = run.options.get("max_rereview_requests")
    return int(_settings(ctx, run).get("max_rereview_requests") if given is None else given)


def _past_cap(ctx: Context, run: Run, commit: str) -> str | None:
    cap = _cap(ctx, run)
    used = [entry.head for entry in rounds.of(ctx.ledger, run.pr)]
    if commit in used or len(used) < cap:
        return None
    return (
        f"The cap of {words.count(cap, 'round')} is reached. Only the user can raise it, with: "
        f"{ctx.command('loop_status', '--start', '--max-rereview-requests', 'N')}"
    )


def _unverified(ctx: Context, push: Push, commit: str, profile: Profile | None) -> str | None:
    """A pass counts if it was in the worktree that pushes, or in the run's."""
    reason = gate.refusal(push.git, ctx.ledger, profile, push.run, commit)
    if reason is None or gate.refusal(_home(push), ctx.ledger, profile, push.run, commit) is None:
        return None
    return f"{reason} Next: {ctx.command('run_profile' if profile else 'detect_profile')}"


def _weakened(ctx: Context, push: Push, commit: str, profile: Profile | None) -> str | None:
    said = notes.of(ctx.ledger, push.run.pr, push.run)
    if push.git.resolve(f"{commit}^{{tree}}") in {note.subject for note in said if note.kind == "test_changes"}:
        return None
    found = weakened.find(push.git, _last_pushed(push), commit, profile)
    if not found:
        return None
    changes = [f"{words.place(entry['path'], entry['line'])} {entry['what']}" for entry in found]
    return (
        f"The tests were weakened: {words.listing(changes)}. Restore them or, on the user's word, "
        f"push with: {ctx.command('push_verified', '--accept-test-changes', 'REASON')}"
    )


def _home(push: Push) -> Git:
    """The worktree that the run is open in."""
    env = {name: value for name, value in push.git.env.items() if name not in _LOCATION}
    return Git(Path(push.run.checkout), env)


def _last_pushed(push: Push) -> str:
    """The newest commit that this checkout knows the remote branch to have had."""
    seen, first = push.replaces, push.run.start_head
    if seen and push.git.has_commit(seen) and not push.git.is_ancestor(seen, first):
        return seen
    return first
