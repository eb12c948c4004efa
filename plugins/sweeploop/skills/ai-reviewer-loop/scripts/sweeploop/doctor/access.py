"""GitHub: the sign-in, the pull request, and what the account may do there."""

from __future__ import annotations

from sweeploop import config, locate, offline, process, words
from sweeploop.context import Context
from sweeploop.doctor.result import Diagnosis, failed, ok, skipped, warning
from sweeploop.errors import UsageError
from sweeploop.git import failure
from sweeploop.github import account, transport
from sweeploop.lazy import lazy
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Snapshot, Thread
from sweeploop.remotes import Remote, default_host

_NO_PULL_REQUEST = ("no_repository", "no_pull_request", "pull_request_closed")


class Access:
    """Later checks use what earlier ones have read."""

    def __init__(self, ctx: Context, scope: Scope) -> None:
        self.ctx, self.scope = ctx, scope
        self.session: Session | None = None
        self.is_app = False

    @lazy
    def place(self) -> Remote | None:
        ref = locate.from_url(self.scope.pr or "")
        if ref:
            return Remote("", ref.host, ref.repo)
        chosen = locate.chosen_repo(self.scope.repo, self.ctx.git, self.ctx.env)
        return chosen or next(iter(locate.remotes(self.ctx.git, self.ctx.env)), None)

    @property
    def host(self) -> str:
        return self.place.host if self.place else default_host(self.ctx.env)

    def settings(self) -> config.Settings:
        if self.session:
            return self.session.settings
        return offline.settings(self.ctx, offline.repo(self.ctx, self.scope.repo) or "")

    def sign_in(self) -> Diagnosis:
        client = self.ctx.github(self.host)
        who, has_graphql = account.signed_in(client)
        self.is_app = who.is_bot
        means = "gh" if isinstance(client.transport, transport.Gh) else "a token"
        detail = f"{who.login} on {self.host}, through {means}"
        if not has_graphql:
            fix = "Allow GraphQL in the proxy, or resolve threads by hand."
            return warning(f"{detail}. GraphQL is refused, so threads cannot be resolved.", fix)
        return ok(detail)

    def pull_request(self) -> Diagnosis:
        try:
            self.session = session = sessions.load(self.ctx, self.scope, closed_too=True)
        except UsageError as error:
            if self.scope.pr or error.code not in _NO_PULL_REQUEST:
                raise
            return skipped(error.message)
        if session.pull.state != "OPEN":
            return skipped(f"{session.url} is {session.pull.state.lower()}.")
        if session.pr.has_draft_review:
            problem = "Your draft review is open, and would swallow replies."
            return warning(problem, "Submit or discard it on GitHub.")
        notes = [*session.pr.gaps, *listing.token_warnings(session)]
        if notes:
            fix = "Use a user's token that may read checks and write pull requests."
            return warning(" ".join(notes), fix)
        return _reviewers(session)

    def permissions(self) -> Diagnosis:
        """A fine-grained token's own limits show only when it writes, which the doctor never does."""
        pr = self._open_pull_request()
        if pr:
            repo = pr.pull.head_repo or pr.pull.ref.repo
        elif self.place:
            repo = self.place.repo
        else:
            return skipped("There is no GitHub repository here.")
        found = account.access(self.ctx.github(self.host), repo)
        if not found.may_comment:
            fix = f"Run `{self._refresh('repo')}`, or use a token with that scope."
            return failed("The token lacks the repo scope, so it cannot comment.", fix)
        if pr and any(map(_cannot_be_resolved, pr.threads)):
            fix = "Act as the pull request's author, or get write access. An app needs `contents: write`."
            return failed("This account may not resolve the pull request's threads.", fix)
        if not found.can_push:
            return self._without_push(pr, repo)
        if pr and self._cannot_push_workflows(pr):
            problem = "The token lacks the workflow scope, so a fix to this pull request's workflows cannot be pushed."
            return warning(problem, self._refresh("workflow"))
        return ok(f"This account may push to {repo}.")

    def remote(self) -> Diagnosis:
        """git has credentials of its own, so GitHub's answer says nothing about them."""
        git, name = self.ctx.git, self._remote_name()
        if git is None or name is None:
            return skipped("There is no checkout with a GitHub remote here.")
        command = ["git", "ls-remote", "--", name, "HEAD"]
        quiet = {**git.env, "GIT_TERMINAL_PROMPT": "0"}
        done = process.run(command, cwd=git.root, env=quiet, timeout=20)
        fix = "Check that `git fetch` works with no prompt. Over HTTPS, run `gh auth setup-git`."
        if done.timed_out:
            return warning("git had no answer within 20 seconds.", fix)
        if done.code:
            return warning(failure("ls-remote", done).message, fix)
        return ok(f"git reaches {name}.")

    def _open_pull_request(self) -> Snapshot | None:
        if self.session and self.session.pull.state == "OPEN":
            return self.session.pr
        return None

    def _remote_name(self) -> str | None:
        if self.session and self.session.local:
            return self.session.local.remote
        names = [remote.name for remote in locate.remotes(self.ctx.git, self.ctx.env) if remote.name]
        return min(names, key=lambda name: name != "origin", default=None)

    def _refresh(self, scope: str) -> str:
        return f"gh auth refresh --hostname {self.host} --scopes {scope}"

    def _cannot_push_workflows(self, pr: Snapshot) -> bool:
        """An ssh key needs no scope."""
        local = self.session and self.session.local
        lacks_scope = account.lacks_workflow_scope(self.ctx.github(self.host), pr.files)
        return bool(local and lacks_scope and local.pushes_with_a_token())

    def _without_push(self, pr: Snapshot | None, repo: str) -> Diagnosis:
        if self.is_app:
            fix = "Give it `contents: write` and `pull-requests: write`."
            return warning("GitHub does not say what an app's token may do.", fix)
        if pr and repo.lower() != pr.pull.ref.repo.lower():
            problem = f"This account can push to the fork {repo} only if the pull request allows it."
            return warning(problem, "Ask its author to allow edits by maintainers.")
        problem = f"This account may not push to {repo}."
        fix = "Ask for write access, sign in as another account, or work from a fork."
        if pr:
            return failed(problem, fix)
        return warning(problem, fix)


def _cannot_be_resolved(thread: Thread) -> bool:
    return bool(thread.id) and thread.resolved is False and not thread.can_resolve


def _reviewers(session: Session) -> Diagnosis:
    chosen = session.roster.chosen
    if not chosen:
        fix = "Install one on the repository, or name the one to ask with `configure set default_reviewers NAME`."
        return warning(f"No AI reviewer has reviewed {session.url}.", fix)
    present = {reviewer.name for reviewer in session.roster.present}
    strangers = [each.name for each in chosen if not (each.known or each.trigger)]
    absent = [name for name in strangers if name not in present]
    if absent:
        fix = "Check the spelling with `configure get reviewers`."
        return warning(f"No bot called {words.listing(absent)} has posted on {session.url}.", fix)
    return ok(f"{session.url}, with {words.listing([reviewer.name for reviewer in chosen])}")
