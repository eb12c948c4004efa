"""Have local agents review the pull requests that request you.

Reviewers work blind to each other, a checker verifies what they find, and you post the result.
PR is a number, OWNER/NAME#N or a URL. Each verb has its own --help.

Example:
  sweeploop review-panel setup && sweeploop review-panel up
  sweeploop review-panel pickup 7 && sweeploop review-panel post 7
"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.report.text import Style

VERBS = {
    "setup": "add this clone's repository to the panel",
    "doctor": "check the settings, the clones, GitHub and the agents",
    "up": "start the watcher",
    "down": "stop the watcher",
    "pause": "let running rounds finish, and start nothing new",
    "resume": "carry on after a pause",
    "check": "look for review requests now",
    "status": "what needs you, what is ready, and what is running",
    "pickup": "run a round now, and return when its review is ready",
    "preview": "show the review before it is posted",
    "post": "post the review that is ready, under your name",
    "dismiss": "set the round aside, and post nothing",
    "restore": "take a dismissal back",
    "local": "review your own unpushed work, and print findings as fetch_threads does",
    "replay": "what the rules would have done on a pull request's history",
    "recap": "what the panel did today, this week or in 30 days",
    "events": "what happened, as JSON lines",
    "service": "a launchd or systemd user unit that keeps the watcher running",
    "dashboard": "serve the dashboard, and print its link",
    "menubar": "print the status as a SwiftBar, xbar or Argos plugin",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    verb = {name: group.add_parser(name, help=about, description=about) for name, about in VERBS.items()}
    for name in ("pickup", "preview", "post", "dismiss", "restore", "replay"):
        verb[name].add_argument("pr", metavar="PR", help="a number, OWNER/NAME#N or a URL")
    _setup_flags(verb["setup"])
    _round_flags(verb)
    _view_flags(verb)
    for name in ("setup", "check", "pickup", "post", "dismiss", "restore", "service"):
        flags.dry_run(verb[name])


def _setup_flags(setup: argparse.ArgumentParser) -> None:
    setup.add_argument("--checkout", metavar="DIR", help="the clone (default: this one)")
    setup.add_argument("--repo", metavar="OWNER/NAME", help="default: the clone's upstream, else its origin")
    setup.add_argument(
        "--reviewer", action="append", default=[], metavar="AGENT[:MODEL]", help="up to four (default: those installed)"
    )
    setup.add_argument("--checker", metavar="AGENT[:MODEL]", help="default: like the first reviewer")
    setup.add_argument("--post", choices=("ask", "auto"), help="for this repository (default: ask)")
    setup.add_argument("--notes", metavar="TEXT", help="what agents should know, such as how to run the tests")
    setup.add_argument(
        "--copy-briefs", action="store_true", help="copy the bundled briefs to where yours override them"
    )


def _round_flags(verb: dict[str, argparse.ArgumentParser]) -> None:
    verb["up"].add_argument("--foreground", action="store_true", help="stay in this terminal")
    verb["check"].add_argument("--run", action="store_true", help="then run the queued rounds, as from cron")
    pickup, post = verb["pickup"], verb["post"]
    pickup.add_argument("--fork", choices=("read", "run"), help="your consent: only read a fork's code, or run it")
    pickup.add_argument("--without", action="append", default=[], metavar="NAME", help="leave a reviewer out")
    pickup.add_argument("--force", action="store_true", help="even past max_rounds, or if this commit is reviewed")
    verb["preview"].add_argument("--output", metavar="FILE", help="also save it as a draft, to edit for post --input")
    post.add_argument("--verdict", choices=("approve", "comment", "request_changes"), help="in place of the checker's")
    post.add_argument("--drop", action="append", default=[], metavar="ID", help="leave a finding out; repeatable")
    post.add_argument("--keep", action="append", default=[], metavar="ID", help="put one back; repeatable")
    post.add_argument("--input", metavar="FILE", help="post this edited draft instead")
    for name in ("pickup", "post", "dismiss", "restore"):
        verb[name].add_argument("--revision", metavar="ID", help="refuse unless it is still what you were shown")
    verb["local"].add_argument("--base", metavar="REF", help="what to compare with (default: the default branch)")
    verb["replay"].add_argument("--as", dest="login", metavar="LOGIN", help="as this reviewer (default: you)")


def _view_flags(verb: dict[str, argparse.ArgumentParser]) -> None:
    verb["recap"].add_argument("period", nargs="?", choices=("today", "week", "30d"), default="week")
    verb["recap"].add_argument("--markdown", action="store_true", help="print it as Markdown")
    verb["events"].add_argument("--after", type=flags.whole_number, default=0, metavar="ID", help="only later ones")
    verb["events"].add_argument("--follow", action="store_true", help="keep printing them as they happen")
    verb["service"].add_argument("action", nargs="?", choices=("install", "uninstall", "status"), default="status")
    dashboard = verb["dashboard"]
    dashboard.add_argument("--port", type=flags.whole_number, default=0, help="default: any free one")
    mode = dashboard.add_mutually_exclusive_group()
    mode.add_argument("--open", action="store_true", help="open it in the browser")
    mode.add_argument("--stop", action="store_true", help="stop serving it")
    mode.add_argument("--foreground", action="store_true", help="stay in this terminal")
    verb["menubar"].add_argument("--install", metavar="DIR", help="write the plugin into that plugin folder")


def run(args: argparse.Namespace, ctx: Context) -> Json | str:
    if sys.platform == "win32":
        raise UsageError("unsupported", "The review panel runs on Linux and macOS.", "On Windows, use it inside WSL.")
    from sweeploop.commands import panel_verbs
    from sweeploop.panel.steps import Hold

    try:
        result: Json | str = getattr(panel_verbs, args.verb)(args, ctx)
    except Hold as hold:
        result = hold.as_refusal()
    if isinstance(result, str):
        return result
    return {**result, "verb": args.verb}


def exit_code(result: Json, args: argparse.Namespace) -> int | None:
    """A check that reached no repository did not say no: it failed."""
    if (args.verb, result["status"]) == ("check", "failed"):
        return 3
    return None


def text(result: Json, style: Style) -> str:
    from sweeploop.report import panel

    return panel.page(result, style)
