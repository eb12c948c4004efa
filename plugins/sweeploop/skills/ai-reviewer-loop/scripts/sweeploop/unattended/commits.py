"""Committing the agent's work, and only that."""

from __future__ import annotations

import os
import re

from sweeploop import process, words
from sweeploop.git import Git
from sweeploop.loop.session import Session

_FALLBACK = "Address review findings"
# A subject could otherwise ping someone, close an issue or turn CI off.
_POWERS = r"(?i)@|#\d|\bGH-\d|://|\[[^\]]{0,20}(?:skip|no ci)|skip-checks"


def make(session: Session, paths: list[str], subject: str, agent: str) -> process.Done:
    """The repository's hooks run, as they would for a person."""
    git, flat = session.ctx.checkout, words.one_line(subject.replace("\0", ""), 100)
    from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
    if new := sorted(set(paths) & set(git.untracked())):
        git.text("add", *from_stdin, stdin=_literally(new))
    message = (
        f"{_FALLBACK if not flat or re.search(_POWERS, flat) else flat}\n\nWritten by an agent ({agent}) in sweeploop."
    )
    return git.run(*_identity(session, git), "commit", "--only", "-m", message, *from_stdin, stdin=_literally(paths))


def _literally(paths: list[str]) -> bytes:
    return os.fsencode("\0".join(f":(literal){path}" for path in paths))


def _identity(session: Session, git: Git) -> list[str]:
    """On a fresh CI runner git knows nobody, so the commit is the signed-in account's."""
    if git.maybe("var", "GIT_COMMITTER_IDENT"):
        return []
    viewer = session.pr.viewer
    login = f"{viewer.login or 'sweeploop'}{'[bot]' if viewer.is_bot else ''}"
    return ["-c", f"user.name={login}", "-c", f"user.email={login}@users.noreply.{session.pull.ref.host}"]
