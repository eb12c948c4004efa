"""Committing the agent's work, and taking back the commits that it made itself."""

from __future__ import annotations

import re

from sweeploop import process, words
from sweeploop.git import Git
from sweeploop.loop.state.session import Session

# An agent that commits against its brief does so under this address, so that its commits are told from the user's.
AGENTS_ADDRESS = "agent@sweeploop.invalid"

_PLAIN_SUBJECT = "Address review findings"
# A subject could otherwise ping someone, close an issue or turn CI off.
_POWERS = r"(?i)@|#\d|\bGH-\d|://|\[[^\]]{0,20}(?:skip|no ci)|skip-checks"


def make(session: Session, subject: str, agent: str) -> process.Done:
    """The repository's hooks run, as they would for a person."""
    subject = words.one_line(subject.replace("\0", ""), 100)
    if session.work and session.work.operation:
        subject = f"Merge {session.pull.base_branch} into {session.pull.head_branch}"
    elif not subject or re.search(_POWERS, subject):
        subject = _PLAIN_SUBJECT
    assert session.work, "only a checkout has work to commit"
    return session.work.commit(f"{subject}\n\nWritten by an agent ({agent}) in sweeploop.", *identity(session))


def undo_agents(git: Git, before: str) -> None:
    """Its `git add -A` may have taken in the user's files. Every file stays as it is."""
    made = git.text("log", "--format=%ce %p", f"{before}..HEAD").splitlines()
    are_the_agents = all(line.split()[0] == AGENTS_ADDRESS for line in made)
    has_merge = any(len(line.split()) > 2 for line in made)
    if made and are_the_agents and not has_merge:
        git.text("reset", "-q", "--mixed", before, "--")


def identity(session: Session) -> list[str]:
    """Settings for git. On a fresh CI runner it knows nobody, so the commit is the signed-in account's."""
    if session.ctx.checkout.maybe("var", "GIT_COMMITTER_IDENT"):
        return []
    viewer = session.pr.viewer
    login = viewer.login or "sweeploop"
    if viewer.is_bot:
        login += "[bot]"
    return ["-c", f"user.name={login}", "-c", f"user.email={login}@users.noreply.{session.pull.ref.host}"]
