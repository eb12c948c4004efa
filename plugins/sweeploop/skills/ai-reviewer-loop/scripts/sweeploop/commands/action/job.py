"""What the runner says about this job: the action's inputs, and the event."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import cli, files, remotes
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json, PullRef

_NOT_IN_ARGS = ("--pr", "--repo", "-h", "--help")  # they would get round the guard against forks, or pass unread


class Job(NamedTuple):
    mode: str
    host: str
    repo: str
    number: int | None
    args: list[str]
    status: str
    wait: float
    event: Json
    url: str  # of the page with its summary

    @property
    def ref(self) -> PullRef:
        if self.number is None:
            raise UsageError("no_pull_request", "This event is about no pull request.", "Set the input `pr`.")
        return PullRef(self.host, self.repo, self.number)


def read(env: Mapping[str, str]) -> Job:
    for name in ("GITHUB_REPOSITORY", "GITHUB_EVENT_PATH"):
        if not env.get(name):
            fix = "Outside GitHub Actions, use the other scripts."
            raise UsageError("bad_usage", f"{name} is not set.", fix)
    if not env.get("GH_TOKEN", "").strip():
        fix = "Check the secret's name. Runs for forks and for Dependabot do not get the repository's secrets."
        raise UsageError("bad_usage", "The input `token` is empty.", fix)
    parser = cli.Parser("the action")
    parser.add_argument("mode", type=str.lower, choices=("check", "loop"))
    parser.add_argument("wait", type=flags.seconds)
    parser.add_argument("pr", type=flags.whole_number, nargs="?")
    inputs = ("MODE", "WAIT", "PR", "STATUS")
    mode, wait, pr, status = (env.get(f"SWEEPLOOP_{name}", "").strip() for name in inputs)
    positional = [mode, wait or "0"]
    if pr:
        positional.append(pr.removeprefix("#"))
    given = parse(parser, ["--", *positional])
    event = files.parse_object(files.read_text(Path(env["GITHUB_EVENT_PATH"])), "The event")
    host, repo = remotes.default_host(env), env["GITHUB_REPOSITORY"]
    number = given.pr
    if number is None:
        number = _number_in(event)
    return Job(
        mode=given.mode,
        host=host,
        repo=repo,
        number=number,
        args=_words(env.get("SWEEPLOOP_ARGS", "")),
        status=status,
        wait=given.wait,
        event=event,
        url=f"https://{host}/{repo}/actions/runs/{env.get('GITHUB_RUN_ID', '')}",
    )


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    try:
        return parser.parse_args(words)
    except UsageError as error:
        raise _bad_input(error.message) from error


def _number_in(event: Json) -> int | None:
    """A comment on a pull request's conversation comes as one on an issue."""
    if event.get("pull_request"):
        return int(event["pull_request"]["number"])
    issue = event.get("issue") or {}
    if "pull_request" in issue:
        return int(issue["number"])
    return None


def _words(args: str) -> list[str]:
    try:
        words = shlex.split(args.replace("\\\n", " "))
    except ValueError as error:
        raise _bad_input(f"The input `args` cannot be read: {error}.") from error
    for word in words:
        if word.partition("=")[0] in _NOT_IN_ARGS:
            why = "A job is about the one pull request in `pr`."
            raise _bad_input(f"The input `args` cannot hold {word}. {why}")
    return words


def _bad_input(problem: str) -> UsageError:
    return UsageError("bad_usage", problem, "Correct the step's `with:`. The action's action.yml lists its inputs.")
