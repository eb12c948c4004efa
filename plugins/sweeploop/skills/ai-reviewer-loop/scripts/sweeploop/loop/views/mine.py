"""The user's open pull requests, each with its next step."""

from __future__ import annotations

from sweeploop import locate, remotes, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.github import search
from sweeploop.github.client import GraphQLRefused, Refused
from sweeploop.loop import steps
from sweeploop.loop.rules import builders
from sweeploop.loop.state import merging
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.model import Json, Snapshot


def listed(ctx: Context, scope: Scope) -> Json:
    """Judged by GitHub and the ledger. Unpushed work in a checkout is not seen."""
    if scope.pr is not None:
        raise UsageError("bad_usage", "--mine lists every pull request, so it takes no --pr.", "Leave one out.")
    ctx.preferences()  # damaged settings stop a command before its first request
    host, terms = _where(ctx, scope)
    entries = _entries(ctx, scope, host, terms)
    if any(merging.is_undetermined(entry.get("merge", {})) for entry in entries):
        ctx.clock.sleep(merging.SECOND_LOOK_AFTER)
        entries = _entries(ctx, scope, host, terms)
    ready = sum(entry["merge"]["ready"] for entry in entries if "merge" in entry)
    place = f"on {host}"
    if scope.repo:
        place = f"in {scope.repo}"
    message = f"You have {words.count(len(entries), 'open pull request')} {place}"
    if entries:
        message += f", {ready} ready to merge"
    return {"status": "ok", "message": f"{message}.", "pull_requests": entries}


def _where(ctx: Context, scope: Scope) -> tuple[str, str]:
    """The host, and the terms of the search."""
    terms = "is:open author:@me archived:false sort:updated-desc"
    if scope.repo is not None:
        named = locate.named_repo(scope.repo, ctx.git, ctx.env)
        return named.host, f"{terms} repo:{named.repo}"
    known = locate.remotes(ctx.git, ctx.env)
    if known and not ctx.env.get("GH_HOST"):
        return known[0].host, terms
    return remotes.default_host(ctx.env), terms


def _entries(ctx: Context, scope: Scope, host: str, terms: str) -> list[Json]:
    try:
        # One that is updated between two pages can be on both.
        found = {pr.pull.ref: pr for pr in search.pulls(ctx.github(host), terms)}
    except GraphQLRefused as refusal:
        refusal.fix = "--mine needs GraphQL. Here, ask about one pull request at a time, with --pr."
        raise
    except Refused as refusal:
        refusal.fix = "Authorise the token for that organisation, or list one repository with --repo."
        raise
    # The search's index lags behind a merge.
    return [_entry(ctx, scope, pr) for pr in found.values() if pr.pull.state == "OPEN"]


def _entry(ctx: Context, scope: Scope, pr: Snapshot) -> Json:
    """One pull request that is damaged, or closed to the token in part, does not hide the others."""
    pull = pr.pull
    about = {"repo": pull.ref.repo, "number": pull.ref.number, "url": pull.ref.url, "head": pull.head}
    entry = {"pr": {**about, "title": words.one_line(pull.title)}}
    try:
        session = Session(ctx, scope._replace(pr=pull.ref.url, repo=None), pr, use_checkout=False)
        return entry | _standing(session)
    except (UsageError, Refused) as error:
        return entry | {"error": error.as_json()["error"]}


def _standing(session: Session) -> Json:
    """The step's own command may need the checkout, so the one given only leads there."""
    step = steps.next_step(session)
    brief = {"action": step.action, "cause": step.cause, "reason": step.reason}
    brief["command"] = builders.command(session, "loop_status")
    return {
        "verdict": session.verdict,
        "open": session.open_by_severity,
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "merge": merging.as_json(session),
        "next": {key: value for key, value in brief.items() if value},
    }
