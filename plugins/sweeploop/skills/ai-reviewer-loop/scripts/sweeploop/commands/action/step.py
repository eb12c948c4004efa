"""Runs the action's step, and owns what the runner reads: the log, the summary, the outputs and the exit code."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from pathlib import Path

from sweeploop import cli, redaction, words
from sweeploop.agents import drafts
from sweeploop.commands.action import check, loop
from sweeploop.commands.action import job as jobs
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.github import statuses
from sweeploop.model import Json
from sweeploop.report import job_summary

# Through these, a check could set a later step's variables, or write in our summary and outputs.
_RUNNERS_OWN = r"ACTIONS_.*|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"


def main() -> int:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return run(Context(Path.cwd(), dict(os.environ), stderr=sys.stdout))  # one stream, so the log keeps its order


def run(ctx: Context) -> int:
    runner = ctx.env
    env = {name: value for name, value in runner.items() if not re.fullmatch(_RUNNERS_OWN, name)}
    # On an Enterprise Server, gh would ignore GH_TOKEN.
    ctx = ctx.having(env={**env, "SWEEPLOOP_TRANSPORT": "http"})
    resume = os.urandom(16).hex()
    ctx.say(f"::stop-commands::{resume}")  # the log quotes bots and agents, and the runner obeys some lines
    try:
        outcome = _outcome(ctx)
        assert not isinstance(outcome.result, str)
        result = dict(drafts.each_text(outcome.result, lambda text: redaction.redact(text, env)))
        ctx.say(job_summary.log(result))
    finally:
        ctx.say(f"::{resume}::")
    if outcome.exit_code:
        said = " ".join([result["message"], *job_summary.advice(result)])
        ctx.say(f"::error title=sweeploop::{words.one_line(words.printable(said), 1000).replace('%', '%25')}")
    _append(runner.get("GITHUB_STEP_SUMMARY"), job_summary.page(result))
    outputs = _outputs(outcome.result)
    _append(runner.get("GITHUB_OUTPUT"), "".join(f"{name}={value}\n" for name, value in outputs.items()))
    return outcome.exit_code


def _outcome(ctx: Context) -> cli.Outcome:
    try:
        return _dispatch(ctx, jobs.read(ctx.env))
    except SweeploopError as error:
        return cli.Outcome(error.as_json(), error.exit_code)
    except KeyboardInterrupt:
        stopped = SweeploopError("interrupted", "The job was cancelled.", "Run it again.")
        return cli.Outcome(stopped.as_json(), cli.INTERRUPTED)
    finally:
        ctx.ledger.close()


def _dispatch(ctx: Context, job: jobs.Job) -> cli.Outcome:
    if job.number is None and "issue" in job.event:
        return cli.Outcome({"status": "skipped", "message": "This is an issue, not a pull request."}, 0)
    if job.number is None and job.mode == "check" and "merge_group" in job.event:
        return check.pass_merge_group(ctx, job)
    head = statuses.head(ctx.github(job.host), job.ref)
    if not head.is_open:
        return cli.Outcome({"status": "skipped", "message": f"{job.repo}#{job.number} is not open."}, 0)
    if job.mode == "check":
        return check.run(ctx, job, head)
    return loop.run(ctx, job, head)


def _outputs(result: Json) -> Json:
    """Only numbers and our own words, so that a later step can use them anywhere."""
    if "counts" not in result:
        return {"status": result["status"]}
    return {
        "status": result["status"],
        "verdict": result["verdict"],
        "pr": result["pr"]["number"],
        "head": result["pr"]["head"],
        "open": len(result["open"]),
        "counts": json.dumps(result["counts"], separators=(",", ":")),
        "rounds": result["rounds"]["used"],
        "ready": json.dumps(result["merge"].get("ready", False)),
    }


def _append(path: str | None, text: str) -> None:
    if path:
        with open(path, "a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
