"""A pull request's head commit, and setting a status on it."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import words
from sweeploop.github.client import Client, Refused
from sweeploop.model import PullRef


class Head(NamedTuple):
    commit: str
    is_open: bool
    in_fork: bool


def head(client: Client, ref: PullRef) -> Head:
    node = client.get(f"repos/{ref.repo}/pulls/{ref.number}")
    home = (node["head"]["repo"] or {}).get("full_name")  # a deleted fork has none
    return Head(node["head"]["sha"], node["state"] == "open", home != node["base"]["repo"]["full_name"])


class Status(NamedTuple):
    """One named commit status. The latest write to a commit is the one that counts."""

    client: Client
    repo: str
    name: str
    link: str

    def set(self, commit: str, state: str, description: str) -> None:
        # GitHub refuses a description of over 140 characters, or with one that takes four bytes.
        short = words.one_line(re.sub(r"[^\x00-\uffff]", "", words.printable(description)), 140)
        body = {"context": self.name, "state": state, "description": short, "target_url": self.link}
        try:
            self.client.write("POST", f"repos/{self.repo}/statuses/{commit}", body, repeatable=True)
        except Refused as refusal:
            if refusal.status in (403, 404):
                refusal.fix = (
                    "Give the job `statuses: write`. A fork's pull_request and review events cannot have it: "
                    "relay them through workflow_run, as the example workflows do."
                )
            raise
