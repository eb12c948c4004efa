"""Put a question to Qodo, CodeRabbit, Gemini or Sourcery, and return the answer.

Other bots are refused, because a mention can start their coding agent. A pull request gets five questions
at most, and the same question is never posted twice.

Example:
  sweeploop ask-reviewer --reviewer coderabbit "Which caller passes user input as key?"
  sweeploop ask-reviewer --reviewer qodo --recheck
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.report.loop import question as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("words", nargs="?", type=flags.reason, metavar="QUESTION", help="the question")
    what.add_argument("--question", type=flags.reason, metavar="TEXT", help="the same, as a flag")
    what.add_argument("--recheck", action="store_true", help="ask Qodo about answered items that it still lists")
    parser.add_argument("--reviewer", required=True, metavar="NAME", help="qodo, coderabbit, gemini or sourcery")
    parser.add_argument("--timeout", type=flags.seconds, default=100, metavar="S", help="seconds (default: 100)")
    flags.dry_run(parser)
    flags.pull_request(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import reviewers
    from sweeploop.loop.actions import questions
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    with sessions.locked(ctx, Scope(args.pr, args.repo), dry_run=args.dry_run) as session:
        reviewer = reviewers.named(args.reviewer, session.settings.bots())
        if reviewer.chat is None:
            why = "takes no questions, and a mention may start a coding agent"
            return {"status": "refused", "message": f"Nothing was posted: {reviewer.name} {why}."}
        question = args.words or args.question
        if args.recheck and reviewer.name != "qodo":
            fix = "Ask the others with request_rereview."
            raise UsageError("bad_usage", "--recheck is for Qodo's summary.", fix)
        if args.recheck:
            question = questions.recheck_question(session, reviewer)
        if question is None:
            return {"status": "ok", "message": "Qodo lists no item that has been answered."}
        posted = questions.ask(session, reviewer, question, dry_run=args.dry_run)
    if isinstance(posted, dict):
        return posted
    return questions.await_answer(session, reviewer, posted, args.timeout)
