"""The case that is put before the agents, and the context folder that holds the whole of it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from sweeploop import files, patches, words
from sweeploop.clock import iso
from sweeploop.git import Git
from sweeploop.model import Comment, Review, Snapshot
from sweeploop.panel.briefing import fenced
from sweeploop.panel.workspace import Workspace
from sweeploop.shapes import Trust

_INLINE_DIFF = 60_000  # characters; a longer one is read from the context folder, a part at a time
_CONVENTIONS = ("REVIEW.md", "AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/copilot-instructions.md")


class Dossier(NamedTuple):
    subject: str  # "pull request acme/widgets#7", or "the unpushed branch fix-totals"
    title: str
    description: str
    head: str
    base: str  # where the change branched off
    base_tip: str
    diff: str
    access: Trust
    round: int = 1
    earlier: str = ""

    @property
    def patches(self) -> list[patches.FilePatch]:
        return patches.parse(self.diff)

    @property
    def changed_files(self) -> list[str]:
        return [patch.new_path for patch in self.patches if patch.new_path]


def write(space: Workspace, case: Dossier, pr: Snapshot | None = None) -> None:
    pages = {
        "description.md": f"# {case.title}\n\n{case.description}",
        "diff.patch": case.diff,
        "commits.txt": commits(space.git, case.base, case.head, "%h %s%n%w(0,4,4)%b"),
        "conventions.md": _conventions(space.git, case.base_tip),
        **dict.fromkeys(("reviews.md", "comments.md", "ci.md"), ""),
    }
    if pr:
        pages["reviews.md"] = _reviews(pr)
        pages["comments.md"] = "\n\n".join(map(_said, pr.comments))
        pages["ci.md"] = _ci(pr)
    files.remove_folder(space.context)
    for name, text in pages.items():
        files.write_text(space.context / name, f"{text.strip() or 'None.'}\n")


def commits(git: Git, old: str, new: str, layout: str = "%h %s") -> str:
    flags = ("--no-show-signature", "--reverse", "--max-count=250", f"--format={layout}")
    return git.text("log", *flags, f"{old}..{new}")


def shown(diff: str, file: Path) -> str:
    """A diff for a brief: all of it, or where it is and what it touches."""
    if len(diff) <= _INLINE_DIFF:
        return fenced(diff, "diff")
    touched = [f"{patch.path} (+{len(patch.added_lines())})" for patch in patches.parse(diff)]
    listed = fenced(words.listing(touched, 300))
    return f"It is too long to show here. Read {file} in parts. It touches:\n\n{listed}"


def changes(space: Workspace, case: Dossier, seen: str | None) -> str:
    """What has happened to the code since a reviewer read `seen`."""
    git, heading = space.git, "## What changed since your last review"
    if seen is None or not git.has_commit(seen):
        return ""
    if seen == case.head:
        return f"{heading}\n\nNothing was pushed: the request is about the same commit. Weigh the answers."
    before = git.diff(git.merge_base(case.base_tip, seen) or case.base, seen)
    touched = {patch.path for patch in (*case.patches, *before)}
    sections = re.split(r"(?m)^(?=diff --git )", git.diff_text(seen, case.head, context=3))
    diff = "".join(section for section in sections if _touches(section, touched))
    file = space.context / f"since-{seen[:7]}.patch"
    files.write_text(file, diff)
    if git.is_ancestor(seen, case.head):
        news = f"You read {seen[:7]}. These commits followed:\n\n{fenced(commits(git, seen, case.head))}"
    else:
        news = f"You read {seen[:7]}. The branch was rewritten since, so part of this may come from its base."
    return f"{heading}\n\n{news}\n\n{shown(diff.rstrip(), file)}"


def _touches(diff: str, paths: set[str]) -> bool:
    return any(patch.path in paths for patch in patches.parse(diff))


def _conventions(git: Git, base_tip: str) -> str:
    """From the base branch: a change does not get to say how it is reviewed."""
    found = ((name, git.show(base_tip, name)) for name in _CONVENTIONS)
    return "\n\n".join(f"# {name}\n\n{text}" for name, text in found if text)


def _said(post: Comment | Review, detail: str = "") -> str:
    who = post.author.login or "A deleted account"
    if post.author.is_bot:
        who += " (a bot)"
    return f"### {who}, {iso(post.created_at)}{detail}\n\n{fenced(post.body.strip())}"


def _reviews(pr: Snapshot) -> str:
    parts = [_said(review, f": {review.state.lower()}") for review in pr.reviews]
    for thread in pr.threads:
        state = "resolved" if thread.resolved else "open"
        if thread.outdated:
            state += ", outdated"
        parts.append(f"## Thread on {words.place(thread.path, thread.line)} ({state})")
        parts += map(_said, thread.comments)
    return "\n\n".join(parts)


def _ci(pr: Snapshot) -> str:
    parts = list(pr.gaps)
    for check in pr.checks:
        parts.append(f"- {words.one_line(check.name)}: {check.conclusion or 'still running'}")
        if check.summary and check.conclusion != "success":
            parts.append(fenced(check.summary[:4000]))
    return "\n\n".join(parts)
