"""Adding a repository to the panel."""

from __future__ import annotations

from collections.abc import Sequence

from sweeploop import config, files, locate, process
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.panel import briefing, queue, settings
from sweeploop.panel.steps import PanelStep

_CLIS = ("claude", "codex")


def setup(
    ctx: Context,
    *,
    checkout: str | None,
    repo: str | None,
    reviewers: Sequence[str],
    checker: str | None,
    options: Json,
    copy_briefs: bool,
    dry_run: bool,
) -> Json:
    """Whatever is not named keeps the value that it has."""
    git = _clone(ctx, checkout or "")
    name = _name(ctx, git, repo)

    def change(saved: Json) -> None:
        panel = config.section(saved, "panel")
        config.section(saved, "panel", "repos", name).update(checkout=str(git.root), **options)
        if reviewers or not panel.get("reviewers"):
            panel["reviewers"] = _seats(reviewers or _installed(ctx))
        if checker:
            panel["checker"] = {**_seats([checker])[0], "name": "checker"}

    settings.names(ctx)  # a section of the wrong shape is reported rather than written into
    saved = ctx.preferences()
    change(saved)
    result: Json = {
        "status": "ok",
        "message": f"The panel reviews {name}.",
        "file": str(ctx.preferences_path),
        "panel": saved["panel"],
        "briefs": [],
        "next": PanelStep("doctor", "See that it can run:", queue.command(ctx, "doctor", None)).as_json(),
    }
    if dry_run:
        result.update(status="dry_run", message=f"The panel would review {name}.")
    else:
        config.update(ctx.preferences_path, change)
    if copy_briefs:
        result["briefs"] = _copy_briefs(ctx, dry_run)
    return result


def _clone(ctx: Context, checkout: str) -> Git:
    folder = ctx.cwd / checkout
    if checkout.startswith("~"):
        folder = settings.path(ctx, checkout)
    git = folder.is_dir() and Git.discover(folder, ctx.env)
    if not git:
        fix = "Run it in a clone, or pass --checkout."
        raise UsageError("no_repository", f"{folder} is not in a git checkout.", fix)
    return git


def _name(ctx: Context, git: Git, repo: str | None) -> str:
    remote = next(iter(locate.remotes(git, ctx.env)), None)
    if repo:
        remote = locate.named_repo(repo, git, ctx.env)
    if remote is None:
        raise UsageError("no_repository", f"{git.root} has no GitHub remote.", "Add one, or pass --repo OWNER/NAME.")
    usual = locate.named_repo(remote.repo, git, ctx.env).host
    return remote.repo if remote.host == usual else f"{remote.host}/{remote.repo}"


def _installed(ctx: Context) -> list[str]:
    found = [name for name in _CLIS if process.which(name, ctx.env)]
    if found:
        return found
    fix = f'Install one, or add a reviewer with "agent": "command" to panel.reviewers in {ctx.preferences_path}.'
    raise UsageError("no_agent", "Neither claude nor codex is on PATH.", fix)


def _seats(wanted: Sequence[str]) -> list[Json]:
    """From `claude` or `codex:MODEL`."""
    if len(wanted) > settings.MOST_REVIEWERS:
        raise UsageError("bad_usage", f"A panel has {settings.MOST_REVIEWERS} reviewers at most.", "Name fewer.")
    seats: list[Json] = []
    for text in wanted:
        kind, _, model = (part.strip() for part in text.partition(":"))
        kind = kind.lower()
        if kind not in _CLIS:
            fix = 'Name claude or codex, as in claude:opus. Another program goes in the settings, as a "command" agent.'
            raise UsageError("bad_usage", f"{text!r} is not an agent that setup knows.", fix)
        twins = sum(seat["agent"] == kind for seat in seats)
        seat = {"name": kind, "agent": kind}
        if twins:
            seat["name"] = f"{kind}-{twins + 1}"
        if model:
            seat["model"] = model
        seats.append(seat)
    return seats


def _copy_briefs(ctx: Context, dry_run: bool) -> list[str]:
    """A copy that the user already has is left alone."""
    copies = [briefing.own_briefs(ctx) / f"{name}.md" for name in briefing.PLACEHOLDERS]
    for copy in copies:
        if not (dry_run or copy.exists()):
            files.write_text(copy, files.read_text(briefing.BUNDLED / "briefs" / copy.name))
    return list(map(str, copies))
