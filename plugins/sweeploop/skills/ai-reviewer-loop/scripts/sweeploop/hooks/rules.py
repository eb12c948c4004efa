"""What the hooks allow during a run. With no network, they go by the ledger and the checkout."""

from __future__ import annotations

from pathlib import Path

from sweeploop import config, words
from sweeploop.context import Context
from sweeploop.git import Git
from sweeploop.hooks import posts
from sweeploop.hooks.posts import Posting
from sweeploop.hooks.pushes import Push
from sweeploop.ledger import rounds
from sweeploop.ledger.runs import Run
from sweeploop.verify import gate, history, outgoing, profiles
from sweeploop.verify.outgoing import Outgoing
from sweeploop.verify.profiles import Profile


def refuse_push(ctx: Context, push: Push) -> str | None:
    instead = f"push with: {ctx.command('push_verified')}"
    if push.forced and not (push.commit and _outgoing(ctx, push, push.commit).may_force):
        return (
            f"A run never forces or deletes {push.run.head_branch}, which could lose commits. "
            f"Merge what is on the remote, then {instead} "
            "(for a rebase, on the user's word, add --rewrite REASON)"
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
    sending = _outgoing(ctx, push, push.commit)
    return (
        _past_cap(ctx, push, sending)
        or _unverified(ctx, push, push.commit, profile)
        or _unfit(ctx, sending)
        or _weakened(ctx, sending, profile)
    )


def spend_round(ctx: Context, push: Push) -> str | None:
    """Counts an allowed push. It refuses if another process has just taken the last round."""
    if push.commit is None or push.commit == push.replaces:
        return None
    sending = _outgoing(ctx, push, push.commit)
    if sending.only_moves_base:
        return None
    entry = rounds.Round(push.commit, ctx.clock.now(), True, sending.tip, cap=_cap(ctx, push.run))
    # Not the pull request's lock: push_verified holds that while git runs this hook.
    with ctx.ledger.transaction():
        rounds.settle(ctx.ledger, push.run.pr, push.replaces or "", but=push.commit)
        reason = _past_cap(ctx, push, sending)
        if reason is None:
            rounds.record(ctx.ledger, push.run.pr, entry, push.fate)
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
    return rounds.cap(run.options, _settings(ctx, run).get)


def _outgoing(ctx: Context, push: Push, commit: str) -> Outgoing:
    run = push.run
    bases = history.base_tips(push.git, run.base_branch)
    return Outgoing(push.git, ctx.ledger, run.pr, run, _last_pushed(push), commit, bases)


def _past_cap(ctx: Context, push: Push, sending: Outgoing) -> str | None:
    cap = _cap(ctx, push.run)
    used = rounds.of(ctx.ledger, push.run.pr, push.replaces)
    if rounds.allow(used, sending.commit, cap) or sending.only_moves_base:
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


def _unfit(ctx: Context, sending: Outgoing) -> str | None:
    objections = sending.objections()
    if not objections:
        return None
    command = ctx.command("push_verified", "--dry-run")
    return f"{outgoing.explain(objections)} For the way out: {command}"


def _weakened(ctx: Context, sending: Outgoing, profile: Profile | None) -> str | None:
    found = sending.weakened_tests(profile)
    if not found:
        return None
    changes = [f"{words.place(entry['path'], entry['line'])} {entry['what']}" for entry in found]
    return (
        f"The tests were weakened: {words.listing(changes)}. Restore them or, on the user's word, "
        f"push with: {ctx.command('push_verified', '--accept-test-changes', 'REASON')}"
    )


def _home(push: Push) -> Git:
    """The worktree that the run is open in."""
    return Git(Path(push.run.checkout), push.git.plain_env)


def _last_pushed(push: Push) -> str:
    """The newest commit that this checkout knows the remote branch to have had."""
    seen, first = push.replaces, push.run.start_head
    if seen and push.git.has_commit(seen) and not push.git.is_ancestor(seen, first):
        return seen
    return first
