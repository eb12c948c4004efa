"""Rebuilds real pull requests, and their reviews, on the stand-in GitHub."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from real.mirror import Mirror
from standin import shop
from standin.github import GitHub
from standin.pulls import PullRequest
from standin.repository import Checkout
from standin.user import User

_LOGINS = {"Copilot": "copilot-pull-request-reviewer[bot]"}


@contextmanager
def opened(base: dict[str, str], head: dict[str, str]) -> Iterator[tuple[PullRequest, User]]:
    """A pull request from one set of files to another, and its author, whose checks always pass."""
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github:
        repo = github.create_repo(shop.REPO, base, {shop.BRANCH: dict.fromkeys(base) | head})
        pr = github.open_pr(repo, shop.BRANCH)
        user = User(github, pr.checkout)
        user.configure(check="true")
        yield pr, user


@contextmanager
def reviewed(mirror: Mirror, labels: list[dict]) -> Iterator[tuple[User, dict[str, str]]]:
    """Its author in an open run, and for each label's id the id of the finding, if sweeploop lists it."""
    base, head = labels[0]["base"], labels[0]["commit"]
    paths = mirror.changed(base, head) | {label["path"] for label in labels}
    with opened(mirror.texts(base, paths), mirror.texts(head, paths)) as (pr, user):
        posted = review(pr, mirror, labels)
        user.call("loop_status", "--start")
        yield user, {label["id"]: finding for finding, label in listed(user, posted).items()}


def review(pr: PullRequest, mirror: Mirror, labels: list[dict]) -> dict[str, dict]:
    """Posts the comments that the labels point to. Returns the labels by the comment's URL."""
    reviews = {bot: pr.review(_LOGINS.get(bot, bot)) for bot in sorted({label["bot"] for label in labels})}
    posted = {}
    for label in labels:
        body = mirror.comment(label["saved"])
        thread = reviews[label["bot"]].add_thread(label["path"], label["line"], body, label["start_line"])
        posted[thread.comments[0].url] = label
    return posted


def listed(user: User, posted: dict[str, dict]) -> dict[str, dict]:
    """The labels of the open findings, by the finding's id."""
    from sweeploop.loop.state import session
    from sweeploop.loop.state.scope import Scope

    findings = [item.finding for item in session.load(user.context(), Scope()).open_items]
    return {finding.id: posted[finding.url] for finding in findings if finding.url in posted}


def stage(checkout: Checkout, files: dict[str, str]) -> None:
    """The checkout and its index then hold exactly these."""
    checkout.git("rm", "-r", "--quiet", "--force", "--ignore-unmatch", ".")
    for path, text in files.items():
        checkout.write(path, text)
    checkout.git("add", "--all", "--force")
