"""Rebuilds one real pull request, with its first round of review, on the stand-in GitHub."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from real.mirror import Mirror
from standin import shop
from standin.github import GitHub
from standin.user import User

_LOGINS = {"Copilot": "copilot-pull-request-reviewer[bot]"}


@contextmanager
def reviewed(mirror: Mirror, labels: list[dict]) -> Iterator[tuple[User, dict[str, str]]]:
    """Its author in an open run, and for each label's id the id of the finding, if sweeploop lists it."""
    base, head = labels[0]["base"], labels[0]["commit"]
    paths = mirror.changed(base, head) | {label["path"] for label in labels}
    before, after = mirror.texts(base, paths), mirror.texts(head, paths)
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github:
        repo = github.create_repo(shop.REPO, before, {shop.BRANCH: dict.fromkeys(before) | after})
        pr = github.open_pr(repo, shop.BRANCH)
        reviews = {bot: pr.review(_LOGINS.get(bot, bot)) for bot in sorted({label["bot"] for label in labels})}
        urls = {}
        for label in labels:
            body = mirror.comment(label["saved"])
            thread = reviews[label["bot"]].add_thread(label["path"], label["line"], body, label["start_line"])
            urls[thread.comments[0].url] = label["id"]
        user = User(github, pr.checkout)
        user.configure(check="true")
        user.call("loop_status", "--start")
        yield user, _ids(user, urls)


def _ids(user: User, urls: dict[str, str]) -> dict[str, str]:
    from sweeploop.loop.state import session
    from sweeploop.loop.state.scope import Scope

    findings = [item.finding for item in session.load(user.context(), Scope()).open_items]
    return {urls[finding.url]: finding.id for finding in findings if finding.url in urls}
