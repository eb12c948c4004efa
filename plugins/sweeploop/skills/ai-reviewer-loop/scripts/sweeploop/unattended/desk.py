"""The agent's work in progress, kept in the ledger: which edits are its own, and what it decided."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from sweeploop.ledger import unattended
from sweeploop.loop.batches import Reply
from sweeploop.loop.items import FIX_DROPPED
from sweeploop.loop.session import Session
from sweeploop.model import Json
from sweeploop.verify.worktree import Worktree


class Desk:
    def __init__(self, session: Session, *, shared: bool) -> None:
        """A `shared` checkout is the user's, where an edit is theirs unless the agent is known to have made it."""
        self._ledger, self._url, self._git = session.ctx.ledger, session.url, session.ctx.checkout
        self._shared = shared
        saved = unattended.load(self._ledger, self._url, self._git.root)
        self.edits: dict[str, str] = saved.get("edits", {})  # each uncommitted file's digest
        self.decisions: dict[str, Json] = saved.get("decisions", {})
        self.fixed_in: str | None = saved.get("fixed_in")  # the commit that makes the `fixed` decisions true
        self.subject: str = saved.get("subject", "")
        self.unfinished: bool = saved.get("unfinished", False)  # the agent was cut off

    def save(self) -> None:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        unattended.save(self._ledger, self._url, self._git.root, state)

    def look(self, session: Session) -> dict[str, str]:
        """The digest of each uncommitted file, as of now."""
        work = Worktree(self._git, self._ledger, session.run)
        return {path: _digest(self._git.root / path) for path in work.uncommitted}

    def adopt(self, session: Session, paths: Iterable[str] | None = None) -> list[str]:
        """Take these files, or all, as the agent's work as they now are. Returns the uncommitted ones that are left."""
        found = self.look(session)
        own = set(found if paths is None or not self._shared else paths)
        self.edits = {path: digest for path, digest in found.items() if path in own}
        self.save()
        return [path for path in found if path not in own]

    def foreign(self, session: Session) -> list[str]:
        """Uncommitted changes that are not the agent's."""
        if not (self._shared and session.uncommitted):
            return []
        found = self.look(session)
        return [path for path in session.uncommitted if path in found and self.edits.get(path) != found[path]]

    def forget_undone(self, session: Session) -> None:
        """Once someone has taken away an edit, nothing is known to be fixed."""
        if not self.edits.keys() <= set(session.uncommitted):
            self.edits = {path: digest for path, digest in self.edits.items() if path in session.uncommitted}
            self.decisions = {name: said for name, said in self.decisions.items() if said["decision"] != "fixed"}
            self.unfinished = bool(self.edits)
            self.save()

    def decide(self, session: Session, replies: Iterable[Reply]) -> None:
        for reply in replies:
            self.decisions[reply.id] = {"decision": reply.decision, "reply": reply.text, "at": session.pr.read_at}
        self.fixed_in, self.unfinished = None if self.edits else self._git.head(), False
        self.save()

    def committed(self) -> None:
        self.edits, self.fixed_in, self.subject = {}, self._git.head(), ""
        self.save()

    def replies(self, session: Session) -> list[Reply]:
        """The decisions that still hold: nobody has spoken since, and a fix is in the pull request."""
        landed = self.fixed_in is not None and self._git.is_ancestor(self.fixed_in, session.pull.head)
        return [
            Reply(item.finding.id, said["decision"], said["reply"])
            for item in session.open_items
            if (said := self.decisions.get(item.finding.id))
            and (item.raised_at <= said["at"] or item.reopened == FIX_DROPPED)
            and (landed or said["decision"] != "fixed")
        ]

    def answered(self) -> None:
        self.decisions = {}
        self.save()


def _digest(file: Path) -> str:
    """Empty for a file that was deleted."""
    try:
        return hashlib.sha256(os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()).hexdigest()
    except OSError:
        return ""
