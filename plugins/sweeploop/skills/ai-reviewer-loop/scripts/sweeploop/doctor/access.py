"""GitHub: the sign-in, the pull request, and what the account may do there."""

from __future__ import annotations

from sweeploop import config, locate, offline, process, words
from sweeploop.context import Context
from sweeploop.doctor.result import Result, failed, ok, skipped, warning
from sweeploop.errors import UsageError
from sweeploop.git import failure
from sweeploop.github import account, transport
from sweeploop.lazy import lazy
from sweeploop.loop import listing
from sweeploop.loop import session as sessions
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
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
        if ref := locate.from_url(self.scope.pr or ""):
            return Remote("", ref.host, ref.repo)
        if self.scope.repo:
            return locate.named_repo(self.scope.repo, self.ctx.git, self.ctx.env)
        return next(iter(locate.remotes(self.ctx.git, self.ctx.env)), None)

    @property
    def host(self) -> str:
        return self.place.host if self.place else default_host(self.ctx.env)

    def settings(self) -> config.Settings:
        if self.session:
            return self.session.settings
        return offline.settings(self.ctx, offline.repo(self.ctx, self.scope.repo) or "")

    def sign_in(self) -> Result:
        client = self.ctx.github(self.host)
        who, has_graphql = account.signed_in(client)
        self.is_app = who.is_bot
        means = "gh" if isinstance(client.transport, transport.Gh) else "a token"
        detail = f"{who.login} on {self.host}, through {means}"
        if not has_graphql:
            fix = "Allow GraphQL in the proxy, or resolve threads by hand."
            return warning(f"{detail}. GraphQL is refused, so threads cannot be resolved.", fix)
        return ok(detail)

    def pull_request(self) -> Result:
        try:
            self.session = session = sessions.load(self.ctx, self.scope, closed_too=True)
        except UsageError as error:
            if self.scope.pr or error.code not in _NO_PULL_REQUEST:
                raise
            return skipped(error.message)
        if session.pull.state != "OPEN":
            return skipped(f"{session.url} is {session.pull.state.lower()}.")
        if session.pr.has_draft_review:
            return warning("Your draft review is open, and would swallow replies.", "Submit or discard it on GitHub.")
        if notes := [*session.pr.gaps, *listing.token_warnings(session)]:
            return warning(" ".join(notes), "Use a user's token that may read checks and write pull requests.")
        if not session.roster.chosen:
            fix = "Install one on the repository, or name the one to ask with `configure set default_reviewers NAME`."
            return warning(f"No AI reviewer has reviewed {session.url}.", fix)
        present = {reviewer.name for reviewer in session.roster.present}
        if absent := [r.name for r in session.roster.chosen if not (r.known or r.trigger or r.name in present)]:
            fix = "Check the spelling with `configure get reviewers`."
            return warning(f"No bot called {words.listing(absent)} has posted on {session.url}.", fix)
        return ok(f"{session.url}, with {words.listing([reviewer.name for reviewer in session.roster.chosen])}")

    def permissions(self) -> Result:
        """A fine-grained token's own limits show only when it writes, which the doctor never does."""
        pull = self.session.pull if self.session and self.session.pull.state == "OPEN" else None
        repo = (pull.head_repo or pull.ref.repo) if pull else self.place and self.place.repo
        if not repo:
            return skipped("There is no GitHub repository here.")
        found = account.access(self.ctx.github(self.host), repo)
        if found.scopes is not None and not {"repo", "repo" if found.private else "public_repo"} & set(found.scopes):
            fix = f"Run `gh auth refresh --hostname {self.host} --scopes repo`, or use a token with that scope."
            return failed("The token lacks the repo scope, so it cannot comment.", fix)
        threads = self.session.pr.threads if self.session and pull else ()
        if any(thread.id and thread.resolved is False and not thread.can_resolve for thread in threads):
            fix = "Act as the pull request's author, or get write access. An app needs `contents: write`."
            return failed("This account may not resolve the pull request's threads.", fix)
        if found.can_push:
            return ok(f"This account may push to {repo}.")
        if self.is_app:
            fix = "Give it `contents: write` and `pull-requests: write`."
            return warning("GitHub does not say what an app's token may do.", fix)
        if pull and repo.lower() != pull.ref.repo.lower():
            fix = "Ask its author to allow edits by maintainers."
            return warning(f"This account can push to the fork {repo} only if the pull request allows it.", fix)
        fix = "Ask for write access, sign in as another account, or work from a fork."
        return (failed if pull else warning)(f"This account may not push to {repo}.", fix)

    def remote(self) -> Result:
        """git has credentials of its own, so GitHub's answer says nothing about them."""
        git, local = self.ctx.git, self.session.local if self.session else None
        remotes = sorted(locate.remotes(git, self.ctx.env), key=lambda remote: remote.name != "origin")
        if git is None or not (local or remotes):
            return skipped("There is no checkout with a GitHub remote here.")
        name = local.remote if local else remotes[0].name
        quiet = {**git.env, "GIT_TERMINAL_PROMPT": "0"}
        done = process.run(["git", "ls-remote", "--", name, "HEAD"], cwd=git.root, env=quiet, timeout=20)
        if done.code:
            said = "git had no answer within 20 seconds." if done.timed_out else failure("ls-remote", done).message
            return warning(said, "Check that `git fetch` works with no prompt. Over HTTPS, run `gh auth setup-git`.")
        return ok(f"git reaches {name}.")
