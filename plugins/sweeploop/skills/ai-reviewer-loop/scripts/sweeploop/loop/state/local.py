"""How the checkout relates to the pull request."""

from __future__ import annotations

import re
from typing import Literal

from sweeploop.errors import ServiceError, UsageError
from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger
from sweeploop.ledger.runs import Run
from sweeploop.model import Snapshot
from sweeploop.remotes import parse as parse_remote
from sweeploop.verify import history
from sweeploop.verify.outgoing import Outgoing

Relation = Literal["same", "ahead", "behind", "diverged"]
WORKFLOW_ADVICE = (
    "Run `gh auth refresh -s workflow`, give a fine-grained token or an app the Workflows "
    "permission, or push over ssh. The token of GitHub Actions can never do it."
)
_WORKFLOW_REFUSED = r"refusing to allow [\w ]{1,40} to create or update workflow"


class Local:
    def __init__(self, git: Git, pr: Snapshot) -> None:
        self.git, self.pull = git, pr.pull
        self._reviewed = {post.commit for post in pr.reviews}
        self._reviewed |= {thread.commit for thread in pr.threads}
        self.head = git.resolve("HEAD") or ""

    def is_the_place(self, run: Run | None, *, is_named: bool) -> bool:
        """Whether work here belongs in the pull request, which was named or found from the
        branch.
        """
        branch = self.git.branch()
        if run and run.is_in(self.git.root, branch):
            return True
        if branch is None:  # but not the merge commit that CI checks out
            is_ci_merge = self.git.resolve("HEAD^2") == self.pull.head
            return self.git.is_ancestor(self.pull.head, self.head) and not is_ci_merge
        if self._is_another_branch(branch):
            return False
        return not is_named or self._is_on_pull_request(branch)

    def _is_another_branch(self, branch: str) -> bool:
        """One that is stacked on the pull request's, or merely tracks it, and is no other name
        for it.
        """
        theirs = self.pull.head_branch
        if branch == theirs:
            return False
        tracks_it = self._tracked(branch) == f"refs/heads/{theirs}"
        if self.head == self.pull.head and not tracks_it:
            return False
        is_published = bool(self.git.text("for-each-ref", f"refs/remotes/*/{branch}"))
        if self._is_fork:  # a local branch of the same name is then somebody else's
            return is_published and not tracks_it
        return is_published or self.git.resolve(f"refs/heads/{theirs}") is not None

    def _is_on_pull_request(self, branch: str) -> bool:
        pull, tracked = self.pull, self._tracked(branch)
        # Even with the pull request merged into it.
        if branch == pull.base_branch != pull.head_branch:
            return False
        usual = (None, f"refs/heads/{pull.base_branch}", f"refs/heads/{pull.head_branch}")
        is_stacked = tracked not in usual
        builds_on_it = not is_stacked and self.git.is_ancestor(pull.head, self.head)
        if self.head == pull.head or builds_on_it:
            return True
        repos = {remote.repo.lower() for remote in self.git.remotes()}
        has_head_repo = (pull.head_repo or "").lower() in repos
        if repos and not (has_head_repo or pull.ref.repo.lower() in repos):
            return False
        if tracked == f"refs/pull/{pull.ref.number}/head":
            return True
        # A fork's `main` is not ours.
        if pull.head_branch == pull.base_branch and not has_head_repo:
            return False
        return branch == pull.head_branch or tracked == f"refs/heads/{pull.head_branch}"

    def _tracked(self, branch: str) -> str | None:
        return self.git.maybe("config", f"branch.{branch}.merge")

    @property
    def _is_fork(self) -> bool:
        return (self.pull.head_repo or "").lower() != self.pull.ref.repo.lower()

    def outgoing(self, ledger: Ledger, run: Run | None, tip: str | None = None) -> Outgoing:
        """The push of HEAD, to a branch that is at `tip` or else at the pull request's head."""
        return Outgoing(self.git, ledger, self.pull.ref.url, run, tip or self.pull.head, self.head, self._bases)

    @lazy
    def _bases(self) -> list[str]:
        return history.base_tips(self.git, self.pull.base_branch, self.pull.base, self.pull.base_tip or "")

    @lazy
    def relation(self) -> Relation:
        return self.relation_to(self.pull.head)

    def relation_to(self, commit: str) -> Relation:
        """Of HEAD to a commit of the remote branch."""
        if self.head == commit:
            return "same"
        if self.git.is_ancestor(commit, self.head):
            return "ahead"
        if self.git.has_commit(commit):
            has_all_our_work = self.git.is_ancestor(self.head, commit) or self._was_rewritten_as(commit)
            return "behind" if has_all_our_work else "diverged"
        # A fork's branch often has no tracking ref, but what was reviewed was pushed too.
        pushed = ("--remotes", *filter(None, self._reviewed))
        unpushed = self.git.text("rev-list", "-1", "--ignore-missing", "HEAD", "--not", *pushed)
        return "diverged" if unpushed else "behind"

    def _was_rewritten_as(self, commit: str) -> bool:
        """By someone else, after HEAD was pushed: GitHub's "Update with rebase" does that."""
        if self.pull.head_repo is None or self._was_checked_out(commit):
            return False
        once_the_tip = self.git.maybe("merge-base", "--fork-point", self._tracking_ref, self.head)
        was_pushed = self.head == once_the_tip or self.head in self._reviewed
        return was_pushed and not history.lacking(self.git, self.head, commit, self._bases)

    def lacks_the_base_of(self, tip: str) -> bool:
        """Whether someone else has moved the branch to a newer base, which a forced push would undo."""
        if not self.git.has_commit(tip) or self._was_checked_out(tip):
            return False
        ours, theirs = (history.fork_point(self.git, commit, self._bases) for commit in (self.head, tip))
        return bool(ours and theirs and ours != theirs and self.git.is_ancestor(ours, theirs))

    def _was_checked_out(self, commit: str) -> bool:
        return commit in (self.git.maybe("rev-list", "-g", "HEAD", "--") or "").split()

    @property
    def _tracking_ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.pull.head_branch}"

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
        namesakes.sort(key=lambda each: (each.host != self.pull.ref.host, each.name != tracked))
        names = [remote.name for remote in namesakes]
        for name in [*names, tracked]:
            target = parse_remote(name, self._push_url(name), self.git.env)
            if target and target.repo.lower() == wanted.lower():
                return name
            if target is None and (name in names or not remotes):
                return name
        model = self.git.text("config", f"remote.{remotes[0].name}.url") if remotes else ""
        if remotes and remotes[0].repo in model and "://" not in model:
            return model.replace(remotes[0].repo, wanted)
        return f"https://{self.pull.ref.host}/{wanted}.git"

    def remote_tip(self) -> str | None:
        """The branch's commit by git, which unlike the API does not lag."""
        ref = f"refs/heads/{self.pull.head_branch}"
        listed = self.git.text("ls-remote", "--", self._push_url(self.remote), ref).splitlines()
        return next((line.split()[0] for line in listed if line.split()[1] == ref), None)

    def last_seen_tip(self) -> str | None:
        """Where the branch was when git last fetched or pushed it."""
        if self.pull.head_repo is None:
            return None
        return self.git.resolve(self._tracking_ref)

    def push(self, *, over: str | None = None) -> None:
        """Exactly the commit that was checked, with no tags or other branches.

        It forces only `over` a commit, and only while the branch is still there.
        """
        ref = f"refs/heads/{self.pull.head_branch}"
        lease = [f"--force-with-lease={ref}:{over}"] if over else []
        try:
            self.git.text("push", "--no-follow-tags", *lease, "--", self.remote, f"{self.head}:{ref}")
        except ServiceError as error:
            if not re.search(_WORKFLOW_REFUSED, error.message):
                raise
            problem = "GitHub refused the push, because git's token may not change workflow files."
            raise ServiceError("workflow_scope", problem, WORKFLOW_ADVICE) from error

    def pushes_with_a_token(self) -> bool:
        """Rather than with an ssh key."""
        return self.pull.head_repo is not None and self._push_url(self.remote).startswith("http")

    def fetch(self) -> None:
        self.git.text("fetch", "-q", "--no-tags", "--", self.remote, f"refs/heads/{self.pull.head_branch}")

    def update_arguments(self) -> list[str]:
        """For git, in a checkout that is behind. Neither way touches uncommitted work."""
        head = self.pull.head
        was_rewritten = self.git.has_commit(head) and not self.git.is_ancestor(self.head, head)
        if not was_rewritten:
            return self.pull_arguments("-q", "--ff-only", "--no-rebase")
        branch = self.git.branch()
        if branch is None:
            return ["checkout", "-q", "--detach", head]
        return ["checkout", "-q", "-B", branch, head]  # `reset --keep` would refuse a file that was only touched

    def pull_arguments(self, *flags: str) -> list[str]:
        return ["pull", *flags, "--", self.remote, self.pull.head_branch]

    def _push_url(self, remote: str) -> str:
        return self.git.maybe("remote", "get-url", "--push", "--", remote) or remote
