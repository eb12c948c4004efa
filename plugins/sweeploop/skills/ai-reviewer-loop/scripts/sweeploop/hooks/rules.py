"""What the hooks allow during a run. They have no network, so they go by the ledger and the checkout."""

from __future__ import annotations

from sweeploop import config, words
from sweeploop.context import Context
from sweeploop.git import Git
from sweeploop.hooks.posts import Post
from sweeploop.hooks.pushes import Push
from sweeploop.ledger import notes, rounds
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify import gate, profiles, weakened


def refuse_push(ctx: Context, git: Git, run: Run, push: Push) -> str | None:
    if push.forced:
        return (
            f"A run never forces or deletes {run.head_branch}, which could lose commits. "
            f"Merge what is on the remote, then push with: {ctx.command('push_verified')}"
        )
    if push.without_hooks:
        return f"A run does not skip git's hooks. Push with: {ctx.command('push_verified')}"
    if push.commit is None:
        return (
            "It cannot be known yet which commit this would push, so nothing on this line was run. "
            f"Run the rest without the push, then push with: {ctx.command('push_verified')}"
        )
    if push.commit == push.replaces:
        return None
    settings = _settings(ctx, run)
    profile = profiles.load(settings, *(remote.repo for remote in git.remotes()))
    if reason := _past_cap(ctx, run, push.commit):
        return reason
    if reason := gate.refusal(git, ctx.ledger, profile, run, push.commit):
        return f"{reason} Next: {ctx.command('run_profile' if profile else 'detect_profile')}"
    accepted = {note.subject for note in notes.of(ctx.ledger, run.pr, run) if note.kind == "test_changes"}
    if git.resolve(f"{push.commit}^{{tree}}") in accepted:
        return None
    if found := weakened.find(git, _last_pushed(git, run, push), push.commit, profile):
        changes = words.listing([f"{words.place(entry['path'], entry['line'])} {entry['what']}" for entry in found])
        return (
            f"The tests were weakened: {changes}. Restore them or, on the user's word, push with: "
            f"{ctx.command('push_verified', '--accept-test-changes', 'REASON')}"
        )
    return None


def spend_round(ctx: Context, git: Git, run: Run, push: Push) -> str | None:
    """Counts an allowed push. It can still refuse, if another process has just taken the last round."""
    if push.commit is None or push.commit == push.replaces:
        return None
    entry = rounds.Round(push.commit, ctx.clock.now(), True, _last_pushed(git, run, push), cap=_cap(ctx, run))
    # Not the pull request's lock: push_verified holds that while git runs this hook.
    with ctx.ledger.transaction():
        reason = _past_cap(ctx, run, push.commit)
        if reason is None:
            rounds.record(ctx.ledger, run.pr, entry)
        return reason


def asks_for_review(post: Post, bots: Json) -> bool:
    from sweeploop import reviewers

    return post.asks_copilot or reviewers.trigger_in(post.text, bots) is not None


def refuse_post(ctx: Context, run: Run, post: Post) -> str | None:
    mention = run.options.get("review_trigger_mention")
    if asks_for_review(post, _settings(ctx, run).bots()) or (mention and mention.lower() in post.text.lower()):
        return f"During a run, each request for a review is counted. Ask with: {ctx.command('request_rereview')}"
    return None


def _settings(ctx: Context, run: Run) -> config.Settings:
    return config.Settings(ctx.preferences(), config.parse_team(run.team_settings), run.repo)


def _cap(ctx: Context, run: Run) -> int:
    given = run.options.get("max_rereview_requests")
    return int(_settings(ctx, run).get("max_rereview_requests") if given is None else given)


def _past_cap(ctx: Context, run: Run, commit: str) -> str | None:
    cap, used = _cap(ctx, run), [entry.head for entry in rounds.of(ctx.ledger, run.pr)]
    if commit in used or len(used) < cap:
        return None
    return (
        f"The cap of {words.count(cap, 'round')} is reached. Only the user can raise it, with: "
        f"{ctx.command('loop_status', '--start', '--max-rereview-requests', 'N')}"
    )


def _last_pushed(git: Git, run: Run, push: Push) -> str:
    """The newest commit that this checkout knows the remote branch to have had."""
    known = [commit for commit in (push.replaces, run.start_head) if commit and git.has_commit(commit)]
    if len(known) == 2 and git.is_ancestor(*known):
        return run.start_head
    return known[0] if known else run.start_head
