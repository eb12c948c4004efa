"""The agent's work in progress, kept in the ledger: which edits are its own, and what it decided."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from sweeploop.ledger import unattended
from sweeploop.loop.actions.batches import Ruling
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.verify.worktree import Worktree


class Desk:
    """Its public attributes are stored under their names."""

    def __init__(self, session: Session) -> None:
        self._ledger, self._url, self._git = session.ctx.ledger, session.url, session.ctx.checkout
        saved = unattended.load(self._ledger, self._url, self._git.root)
        self.edits: dict[str, str] = saved.get("edits", {})  # each uncommitted file's digest
        self.decisions: dict[str, Json] = saved.get("decisions", {})
        self.fixed_in: str | None = saved.get("fixed_in")  # the commit that makes the `fixed` decisions true
        self.subject: str = saved.get("subject", "")
        self.unfinished: bool = saved.get("unfinished", False)  # the agent was cut off
        self.reread_on: str = saved.get("reread_on", "")  # the head whose fix has been reread

    def save(self) -> None:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        unattended.save(self._ledger, self._url, self._git.root, state)

    def look(self, session: Session) -> dict[str, str]:
        """The digest of each file that has changed during the run, as of now."""
        work = Worktree(self._git, self._ledger, session.run)
        return {path: _digest(self._git.root / path) for path in work.uncommitted}

    def adopt(self, session: Session, paths: Iterable[str] | None = None) -> list[str]:
        """Take these files, or all, as the agent's work as they now are. Returns the uncommitted ones that are left."""
        found = self.look(session)
        own = set(found if paths is None else paths)
        self.edits = {path: digest for path, digest in found.items() if path in own}
        self.save()
        return [path for path in found if path not in own]

    def foreign(self, session: Session) -> list[str]:
        """What someone other than the agent has changed during the run."""
        if not session.uncommitted:
            return []
        return [path for path, digest in self.look(session).items() if self.edits.get(path) != digest]

    def forget_undone(self, session: Session) -> None:
        """Once someone has taken away an edit, nothing is known to be fixed."""
        if self.edits.keys() <= set(session.uncommitted):
            return
        self.edits = {path: digest for path, digest in self.edits.items() if path in session.uncommitted}
        self.decisions = {name: said for name, said in self.decisions.items() if said["decision"] != "fixed"}
        self.unfinished = bool(self.edits)
        self.save()

    def decide(self, session: Session, rulings: Iterable[Ruling]) -> None:
        for ruling in rulings:
            said = {"decision": ruling.decision, "reply": ruling.text, "where": ruling.where}
            self.decisions[ruling.id] = {**said, "at": session.pr.read_at}
        self.fixed_in = None if self.edits else self._git.head()
        self.unfinished = False
        self.save()

    def committed(self) -> None:
        self.edits, self.subject = {}, ""
        self.fixed_in = self._git.head()
        self.save()

    def rulings(self, session: Session) -> list[Ruling]:
        """The decisions that still hold: nobody has spoken since, and a fix is in the pull request."""
        has_landed = self.fixed_in is not None and self._git.is_ancestor(self.fixed_in, session.pull.head)
        found = []
        for item in session.open_items:
            said = self.decisions.get(item.finding.id)
            if not said or _was_raised_since(item, said["at"]):
                continue
            if has_landed or said["decision"] != "fixed":
                found.append(Ruling(item.finding.id, said["decision"], said["reply"], said.get("where", "")))
        return found

    def answered(self) -> None:
        self.decisions = {}
        self.save()


def _was_raised_since(item: Item, time: float) -> bool:
    is_undated = item.cause in ("fix_dropped", "unresolved")
    return item.raised_at > time and not is_undated


def _digest(file: Path) -> str:
    """Empty for a file that was deleted."""
    try:
        content = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    except OSError:
        return ""
    return hashlib.sha256(content).hexdigest()
