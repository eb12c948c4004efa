"""Flags that several commands share."""

from __future__ import annotations

import argparse

from sweeploop.model import SEVERITIES


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def seconds(text: str) -> float:
    if not 0 <= float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")
    return float(text)


def reason(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("this cannot be blank")
    return text.strip()


def pull_request(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pr", metavar="NUMBER|URL", help="default: the current branch's open pull request")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="default: the checkout's repository")


def loop(parser: argparse.ArgumentParser) -> None:
    """Which pull request, whose findings and how many rounds. `loop_status --start` keeps them for the run."""
    pull_request(parser)
    group = parser.add_argument_group("scope (given to `loop_status --start`, these hold for the whole run)")
    group.add_argument(
        "--reviewer", action="append", metavar="NAME", help="only this bot, by name or login; repeatable"
    )
    group.add_argument(
        "--review-trigger-mention", metavar="TEXT", help="the comment that asks an unknown bot to review"
    )
    group.add_argument("--min-severity", type=str.lower, choices=SEVERITIES[:-1], help="hide less severe findings")
    group.add_argument("--drop-unknown-severity", action="store_true", help="hide findings that have no severity")
    group.add_argument("--humans", action="store_true", help="add people's threads, review bodies and comments")
    group.add_argument("--max-rereview-requests", type=whole_number, metavar="N", help="the cap on rounds (default: 3)")
    group.add_argument("--ignore-check", action="append", metavar="NAME", help="a failing CI check that is not ours")


def dry_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done, and change nothing")
