"""How the checkout relates to the pull request."""

from __future__ import annotations

from sweeploop.errors import UsageError
from sweeploop.git import Git, parse_remote
from sweeploop.lazy import lazy
from sweeploop.model import Snapshot


class Local:
    def __init__(self, git: Git, pr: Snapshot) -> None:
        self.git, self.pull = git, pr.pull
        self._reviewed = {post.commit for post in pr.reviews} | {thread.commit for thread in pr.threads}
        self.head = git.resolve("HEAD") or ""

    def is_on_pull_request(self) -> bool:
        """For a pull request that was named, rather than found from the branch."""
        pull, branch = self.pull, self.git.branch()
        if branch is None:  # but not the merge commit that CI checks out
            return self.git.is_ancestor(pull.head, self.head) and self.git.resolve("HEAD^2") != pull.head
        if branch == pull.base_branch != pull.head_branch:  # even with the pull request merged into it
            return False
        tracked = self.git.maybe("config", f"branch.{branch}.merge")
        is_stacked = tracked not in (None, f"refs/heads/{pull.base_branch}", f"refs/heads/{pull.head_branch}")
        if self.head == pull.head or (not is_stacked and self.git.is_ancestor(pull.head, self.head)):
            return True
        repos = {remote.repo.lower() for remote in self.git.remotes()}
        if repos and not repos & {pull.ref.repo.lower(), (pull.head_repo or "").lower()}:
            return False
        same_name = branch == pull.head_branch or tracked == f"refs/heads/{pull.head_branch}"
        # A fork's `main` is not our `main`.
        same_name &= pull.head_branch != pull.base_branch or (pull.head_repo or "").lower() in repos
        return same_name or tracked == f"refs/pull/{pull.ref.number}/head"

    @lazy
    def relation(self) -> str:
        return self.relation_to(self.pull.head)

    def relation_to(self, commit: str) -> str:
        """HEAD is the `same` as a commit of the remote branch, `ahead`, `behind` or `diverged`."""
        if self.head == commit:
            return "same"
        if self.git.is_ancestor(commit, self.head):
            return "ahead"
        if self.git.has_commit(commit):
            return "behind" if self.git.is_ancestor(self.head, commit) else "diverged"
        # A fork's branch often has no tracking ref, but what was reviewed was pushed too.
        pushed = ("--remotes", *filter(None, self._reviewed))
        return "diverged" if self.git.text("rev-list", "-1", "--ignore-missing", "HEAD", "--not", *pushed) else "behind"

    @lazy
    def remote(self) -> str:
        """Where the pull request's branch lives: a remote's name, or a URL."""
        wanted = self.pull.head_repo
        if wanted is None:
            raise UsageError(
                "no_head_repository",
                "The fork that this pull request came from was deleted, so nothing can be pushed to it.",
                "Open a new pull request from another branch.",
            )
        remotes = self.git.remotes()
        tracked = self.git.maybe("config", f"branch.{self.git.branch()}.remote") or "origin"
        namesakes = [remote for remote in remotes if remote.repo.lower() == wanted.lower()]
        # One on another host may be a mirror, or only an ssh alias.
        names = [r.name for r in sorted(namesakes, key=lambda r: (r.host != self.pull.ref.host, r.name != tracked))]
        for name in [*names, tracked]:
            target = parse_remote(name, self._push_url(name))
            if target.repo.lower() == wanted.lower() if target else name in names or not remotes:
                return name
        model = self.git.text("config", f"remote.{remotes[0].name}.url") if remotes else ""
        if remotes and remotes[0].repo in model and "://" not in model:
            return model.replace(remotes[0].repo, wanted)
        return f"https://{self.pull.ref.host}/{wanted}.git"

    @lazy
    def tree(self) -> str:
        return self.git.text("rev-parse", f"{self.head}^{{tree}}")

    def remote_tip(self) -> str | None:
        """The branch's commit by git, which unlike the API does not lag."""
        ref = f"refs/heads/{self.pull.head_branch}"
        listed = self.git.text("ls-remote", "--", self._push_url(self.remote), ref).splitlines()
        return next((line.split()[0] for line in listed if line.split()[1] == ref), None)

    def last_seen_tip(self) -> str | None:
        """Where the branch was when git last fetched or pushed it."""
        return self.pull.head_repo and self.git.resolve(f"refs/remotes/{self.remote}/{self.pull.head_branch}")

    def push(self) -> None:
        """Exactly the commit that was checked: never forced, and with no tags or other branches."""
        refspec = f"{self.head}:refs/heads/{self.pull.head_branch}"
        self.git.text("push", "--no-follow-tags", "--", self.remote, refspec)

    def fast_forward(self) -> None:
        flags = ("-q", "--ff-only", "--no-rebase")
        self.git.text("pull", *flags, "--", self.remote, self.pull.head_branch)

    def pull_command(self, *flags: str) -> str:
        import shlex

        return shlex.join(["git", "pull", *flags, "--", self.remote, self.pull.head_branch])

    def _push_url(self, remote: str) -> str:
        return self.git.maybe("remote", "get-url", "--push", "--", remote) or remote
