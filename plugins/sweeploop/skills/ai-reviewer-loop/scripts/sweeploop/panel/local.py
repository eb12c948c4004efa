"""The panel on the user's own work, before any bot has seen it. It needs no GitHub, and posts nothing."""

from __future__ import annotations

import contextlib
import hashlib

from sweeploop import words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import Ledger
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import Json, Verdict
from sweeploop.panel import dossier, findings, settings
from sweeploop.panel.dossier import Dossier
from sweeploop.panel.hearing import Room
from sweeploop.panel.settings import Repo
from sweeploop.panel.sitting import Sitting
from sweeploop.panel.workspace import Workspace
from sweeploop.shapes import StoredReview

_USUAL_BASES = ("upstream/HEAD", "origin/HEAD", "upstream/main", "origin/main", "origin/master", "main", "master")


def review(ctx: Context, base: str | None) -> Json:
    repo = settings.for_checkout(ctx)
    name = f"local+{hashlib.sha256(bytes(repo.checkout)).hexdigest()[:12]}"
    space = Workspace(ctx, repo.checkout, name)
    with ctx.ledger.lock(f"panel-{name}"), space.git.staging() as staging:
        space.remove()  # the last run's logs, or all that a killed one left
        space.git = staging  # so that no uncommitted file is copied into the user's .git
        case = _case(space, base)
        try:
            checked = _sit(ctx, repo, space, case)
        finally:
            space.remove_clones()
    found = [findings.plain(finding) for finding in checked["findings"]]
    return {
        "status": "ok",
        "message": f"{words.count(len(found), 'finding')} in {case.subject}.",
        "verdict": _verdict(checked),
        "summary": checked["summary"],
        "merge_risk": checked["merge_risk"],
        "reviewers": [{"name": seat["name"], "state": "reviewed"} for seat in checked["reviewers"]],
        "findings": [{**finding, "reviewer": "panel", "state": "open"} for finding in found],
        "changed_files": case.changed_files,
    }


def _verdict(checked: StoredReview) -> Verdict:
    if checked["findings"]:
        return "findings"
    return "clean" if checked["verdict"] == "approve" else "unconfirmed"


def _base(git: Git, named: str | None) -> str:
    fix = "Name it with --base, as in --base origin/develop."
    if named and not git.has_commit(named):
        raise UsageError("bad_usage", f"There is no branch or commit {named}.", fix)
    found = named or next(filter(git.has_commit, _USUAL_BASES), None)
    if found is None:
        raise UsageError("bad_usage", "The base branch could not be guessed.", fix)
    return found


def _case(space: Workspace, named: str | None) -> Dossier:
    git = space.git
    base = _base(git, named)
    tip, head = git.text("rev-parse", f"{base}^{{commit}}"), _as_it_stands(git)
    start = space.branch_point(tip, head)
    diff = git.diff_text(start, head, context=3)
    if not diff:
        raise UsageError("no_changes", f"Nothing here differs from {base}.", "Change branch, or pass --base.")
    branch = git.branch() or "HEAD"
    story = dossier.commits(git, start, git.head(), "%s%n%n%b")
    return Dossier(f"the unpushed work on {branch}", branch, story, head, start, tip, diff, "run")


def _as_it_stands(git: Git) -> str:
    """A temporary commit of the working tree, so that findings carry the line numbers that the user sees."""
    git.text("add", "--all")
    tree = git.text("write-tree")
    if tree == git.text("rev-parse", "HEAD^{tree}"):
        return git.head()
    nobody = ("-c", "user.name=sweeploop", "-c", "user.email=sweeploop@localhost")
    return git.text(*nobody, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Work that is not committed", tree)


def _sit(ctx: Context, repo: Repo, space: Workspace, case: Dossier) -> StoredReview:
    """In a ledger of its own: this is no review of anyone's, and belongs in no recap."""
    dossier.write(space, case)
    with contextlib.closing(Ledger(space.folder)) as ledger:
        only = store.add_round(ledger, PanelRound(0, "", 1, "queued", case.head))
        sitting = Sitting(Room(ctx, ledger, space, case, only), repo)
        sitting.review()
        return sitting.check(viewer="")
