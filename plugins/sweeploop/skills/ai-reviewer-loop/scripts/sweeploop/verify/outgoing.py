"""What a push would send, and whether it may. It needs no network, so the hooks ask it too."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from sweeploop import redaction, words
from sweeploop.git import SUBMODULE, Git, PathChange
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, notes
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify import gate, history, weakened
from sweeploop.verify.belongings import LARGEST_READ, Belongings, contents, is_among, marks
from sweeploop.verify.profiles import Profile
from sweeploop.verify.worktree import CONFLICT_MARKER, LARGEST_NEW_FILE

Permission = Literal["test_changes", "rewrite"]  # kinds of note


class Objection(NamedTuple):
    path: str
    what: str
    can_be_included: bool = False  # on the user's word

    def __str__(self) -> str:
        return f"{self.path} {self.what}"


class Outgoing:
    """The push of `commit` to a branch that is at `tip`. `bases` are commits of the base branch."""

    def __init__(
        self,
        git: Git,
        ledger: Ledger,
        pr: str,
        run: Run | None,
        tip: str,
        commit: str,
        bases: Sequence[str],
    ) -> None:
        self._git, self._ledger, self._pr, self._run = git, ledger, pr, run
        self.tip, self.commit, self._bases = tip, commit, bases

    @lazy
    def only_moves_base(self) -> bool:
        """Such a push is no round."""
        return history.only_moves_base(self._git, self.tip, self.commit, self._bases)

    @lazy
    def rewrites(self) -> bool:
        return not self._git.is_ancestor(self.tip, self.commit)

    @lazy
    def lacking(self) -> list[str]:
        """The branch's commits whose work a forced push would lose."""
        return history.lacking(self._git, self.tip, self.commit, self._bases)

    def objections(self, included: Collection[str] = ()) -> list[Objection]:
        """What must not be published. Every commit counts, since the history is pushed too."""
        if self.belongings:
            included = [*included, *self.belongings.stock.included]
        found = [*self._secrets(), *self._unfit_files()]
        allowed = [each for each in found if is_among(each.path, included)]
        allowed = [each for each in allowed if each.can_be_included]
        return list(dict.fromkeys(each for each in found if each not in allowed))

    def weakened_tests(self, profile: Profile | None) -> list[Json]:
        """Unless the user has accepted this tree.

        What came with the base is not the push's doing.
        """
        if profile is None or self._is_allowed("test_changes"):
            return []
        old_fork, new_fork = (self._fork_point(commit) for commit in (self.tip, self.commit))
        if old_fork and new_fork and old_fork != new_fork:
            found = weakened.find(self._git, self.tip, self.commit, profile)
            upstream = weakened.find(self._git, old_fork, new_fork, profile) if found else []
            theirs = {(entry["path"], entry["what"]) for entry in upstream}
            return [entry for entry in found if (entry["path"], entry["what"]) not in theirs]
        before = gate.counts_of(self._git, self._ledger, profile, self.tip)
        after = gate.counts_of(self._git, self._ledger, profile, self.commit)
        return weakened.find(self._git, self.tip, self.commit, profile, before, after)

    @property
    def may_force(self) -> bool:
        return self._is_allowed("rewrite") and not self.lacking

    def allow(self, what: Permission, reason: str) -> None:
        """On the user's word, for this tree. The reason goes in the receipt."""
        notes.record(self._ledger, self._pr, self._run, notes.Note(what, self._tree, reason))

    def _is_allowed(self, what: Permission) -> bool:
        said = notes.of(self._ledger, self._pr, self._run)
        return any(note.kind == what and note.subject == self._tree for note in said)

    @lazy
    def _tree(self) -> str:
        return self._git.text("rev-parse", f"{self.commit}^{{tree}}")

    def _fork_point(self, commit: str) -> str | None:
        return history.fork_point(self._git, commit, self._bases)

    @lazy
    def belongings(self) -> Belongings | None:
        return Belongings(self._git, self._ledger, self._run) if self._run else None

    @lazy
    def _messages(self) -> dict[str, str]:
        """Of the commits that are not published yet."""
        published = ("--not", self.tip, *self._bases, "--remotes", "--")
        listed = self._git.text("rev-list", "--ignore-missing", "--format=%B%x00", self.commit, *published)
        parts = (entry.strip().partition("\n") for entry in listed.split("\0")[:-1])
        return {header.split()[-1]: message for header, _, message in parts}

    @lazy
    def _changes(self) -> list[PathChange]:
        return self._git.changes_of(list(self._messages))

    @lazy
    def _sizes(self) -> dict[str, int]:
        return self._git.sizes(change.blob for change in self._changes if change.mode != SUBMODULE)

    @lazy
    def _contents(self) -> dict[str, bytes]:
        paths = {change.blob: change.path for change in self._changes}
        return contents(self._git, {blob: paths[blob] for blob, size in self._sizes.items() if size <= LARGEST_READ})

    def _secrets(self) -> Iterator[Objection]:
        texts = [(f"The message of {commit[:7]}", text) for commit, text in self._messages.items()]
        for change in self._changes:
            texts.append((change.path, self._content(change).decode(errors="replace")))
        env = self._git.env
        held = redaction.found_in("\0".join(text for _, text in texts), env)
        for secret, name in held.items():
            search = ("grep", "-q", "-F", "-f", "-", self.tip, "--")
            is_published = self._git.run(*search, stdin=os.fsencode(secret)).code == 0
            for place, text in texts:
                if secret in text and not is_published:
                    yield Objection(place, f"holds the value of ${name}")

    def _unfit_files(self) -> Iterator[Objection]:
        old_blobs = {blob for change in self._changes for blob in change.old_blobs}
        for change in self._changes:
            path, size = change.path, self._sizes.get(change.blob, 0)
            is_new = change.is_new and not self._was_moved(change, old_blobs)
            if self._holds_the_users_work(change, is_new):
                yield Objection(path, "holds the user's own work from before the run", True)
            elif is_new and size > LARGEST_NEW_FILE:
                yield Objection(path, f"is a new file of {size // 10**6} MB", True)
            elif self._adds_conflict_markers(change):
                yield Objection(path, "holds conflict markers", True)
            elif change.mode == SUBMODULE and self._is_unpublished_submodule(change):
                yield Objection(path, f"names {change.blob[:7]}, which none of its remotes has", True)

    def _was_moved(self, change: PathChange, old_blobs: set[str]) -> bool:
        """From a path that the branch has."""
        if change.blob not in old_blobs:
            return False
        return change.blob in self._git.text("ls-tree", "-r", self.tip)

    def _content(self, change: PathChange) -> bytes:
        return self._contents.get(change.blob, b"")

    def _holds_the_users_work(self, change: PathChange, is_new: bool) -> bool:
        theirs, path = self.belongings, change.path
        if theirs is None:
            return False
        if is_new and (theirs.was_there(path) or theirs.twin_of(self._content(change))):
            return True
        if change.is_new and theirs.was_moved_into(self._content(change)):
            return True
        if not theirs.may_have_edited(path):
            return False
        return theirs.holds_their_edit(path, self._marks(change))

    def _marks(self, change: PathChange) -> set[bytes]:
        """Of a merge, what differs from every parent."""
        old = contents(self._git, dict.fromkeys(change.old_blobs, change.path))
        each = [marks(old.get(blob, b""), self._content(change)) for blob in change.old_blobs]
        return set.intersection(*each)

    def _adds_conflict_markers(self, change: PathChange) -> bool:
        """And the commit that is pushed still has them."""
        if not re.search(CONFLICT_MARKER, self._content(change)):
            return False
        before = self._git.checked_out(self.tip, change.path)
        after = self._git.checked_out(self.commit, change.path)
        return bool(re.search(CONFLICT_MARKER, after)) and not re.search(CONFLICT_MARKER, before)

    def _is_unpublished_submodule(self, change: PathChange) -> bool:
        inner = self._git.submodule(change.path)
        if inner is None or self._git.resolve(f"{self.commit}:{change.path}") != change.blob:
            return False
        return bool(inner.maybe("rev-list", "-1", change.blob, "--not", "--remotes"))


def explain(objections: list[Objection]) -> str:
    listed = words.listing([str(objection) for objection in objections])
    return f"The unpushed commits must not be published: {listed}."
