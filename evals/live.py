#!/usr/bin/env python3
"""Check the stand-in's assumptions against a real GitHub, on a scratch repository of yours.

It pushes a branch, opens a pull request, plays a round, prints which assumptions hold, then closes the pull
request and deletes the branch. It writes nothing until you have confirmed the repository by its name.
Exits 0 if all that was checked holds, 1 if something does not or is left behind, 2 if it was not confirmed,
and 3 if it could not start.
"""

from __future__ import annotations

import argparse
import os
import signal
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import standin  # noqa: F401 (it puts sweeploop on the path, which must come first)

# isort: split
from livecheck import assumptions
from livecheck.scene import Contradicted, NotChecked, Scene
from sweeploop import files, locate, redaction, reviewers, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.github import account
from sweeploop.remotes import Remote

PLAN = """\
As {login}, on https://{host}/{repo}, this will:
  - push a new branch with one small file, and open a pull request against {base};
  - post about 30 comments, reviews and reactions, and one failing commit status, all on that pull request;
  - close the pull request and delete the branch. GitHub keeps a closed pull request for good.
Watchers are notified, and workflows and review bots may run and charge for it. Use a scratch repository."""


def main(argv: Sequence[str], ctx: Context) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo", metavar="[HOST/]OWNER/NAME", help="a scratch repository with at least one commit")
    parser.add_argument("--confirm", metavar="OWNER/NAME", help="its name again, in place of the question")
    parser.add_argument("--reviewer", choices=reviewers.NAMES, help="also ask this bot for one review")
    args = parser.parse_args(argv)
    try:
        place = locate.named_repo(args.repo, None, ctx.env, by="The argument")
        login, base = _look_around(ctx, place)
        print(PLAN.format(login=login, base=base, **place._asdict()), flush=True)
        _require_confirmation(ctx, place, args.confirm)
        with files.scratch_folder("sweeploop-live-") as folder:
            return _play(Scene(ctx, place, login, folder.resolve(), args.reviewer), base)
    except SweeploopError as error:
        print(redaction.redact(f"{error.message}\n{error.fix}", ctx.env))
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted.")
        return 130


def _look_around(ctx: Context, place: Remote) -> tuple[str, str]:
    """The account's login and the default branch. It only reads."""
    client = ctx.github(place.host)
    who = account.signed_in(client).who
    about = client.get(f"repos/{place.repo}")
    if about["full_name"].lower() != place.repo.lower():
        problem = f"{place.repo} has moved to {about['full_name']}."
        raise UsageError("bad_usage", problem, "Give that name, if it is the one that you mean.")
    if not account.access(client, place.repo).can_push:
        problem = f"{who.login or 'This token'} may not push to {place.repo}."
        raise UsageError("bad_usage", problem, "Use a person's token that may write contents and pull requests.")
    return who.login, about["default_branch"]


def _require_confirmation(ctx: Context, place: Remote, typed: str | None) -> None:
    if typed is None and ctx.stdin:
        print(f"\nType {place.repo} to go on: ", end="", flush=True)
        typed = ctx.stdin.readline().decode("utf-8-sig", errors="replace")
    if (typed or "").strip().lower() != place.repo.lower():
        fix = f"To go on, type {place.repo}, or pass --confirm {place.repo}."
        raise UsageError("bad_usage", "The repository was not confirmed.", fix, nothing_was="changed")


def _play(scene: Scene, base: str) -> int:
    outcomes: Counter[str] = Counter()
    try:
        scene.open(base)
        print(f"\nOpened {scene.pr.url}\n", flush=True)
        for assumption in assumptions.ALL:
            outcome, detail = _check(assumption, scene)
            outcomes[outcome] += 1
            _row(outcome, assumption.__doc__ or "")
            if detail:
                _row("", words.one_line(redaction.redact(detail, scene.env), 600))
    finally:
        left = scene.clean_up()
        print("", *(left or ["Nothing is left open."]), sep="\n", flush=True)
    print(textwrap.fill(f"Out of this check's reach: {'; '.join(assumptions.OUT_OF_REACH)}.", 100))
    print(f"Holding: {outcomes['holds']}. Not holding: {outcomes['FAILS']}. Not checked: {outcomes['not checked']}.")
    return int(bool(outcomes["FAILS"] or left))


def _check(assumption: assumptions.Assumption, scene: Scene) -> tuple[str, str]:
    try:
        assumption(scene)
    except NotChecked as reason:
        return "not checked", str(reason)
    except (Contradicted, SweeploopError) as error:
        return "FAILS", str(error)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return "FAILS", f"An answer had another shape: {error!r}"
    return "holds", ""


def _row(label: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"  {label:13}", subsequent_indent=" " * 15), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    typing = sys.stdin.buffer if sys.stdin else None
    raise SystemExit(main(sys.argv[1:], Context(Path.cwd(), dict(os.environ), stdin=typing)))
