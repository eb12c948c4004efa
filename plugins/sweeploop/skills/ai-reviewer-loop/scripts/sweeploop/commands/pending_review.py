"""Edit your own draft review in a file. Nothing else ever touches a draft.

In the file, change any "body", or set a comment's "delete" to true. Fetching again never
overwrites edits that were not applied: it moves them to NAME.unsaved-1.json.

Example:
  sweeploop pending-review fetch --output draft.json
  sweeploop pending-review update draft.json --submit comment
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context

EVENTS = ("COMMENT", "APPROVE", "REQUEST_CHANGES")


def arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", metavar="{fetch,update}", required=True)
    fetch = verbs.add_parser("fetch", help="write the draft to a file")
    fetch.add_argument("--output", metavar="FILE", help="default: a file in sweeploop's state folder")
    update = verbs.add_parser("update", help="apply the file's edits")
    update.add_argument("file", metavar="FILE", help="the file that fetch wrote")
    update.add_argument(
        "--submit", type=lambda word: word.upper().replace("-", "_"), choices=EVENTS, help="then submit"
    )
    for verb in (fetch, update):
        flags.dry_run(verb)
        flags.pull_request(verb)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    if args.verb == "fetch":
        return _fetch(args, ctx)
    return _update(args, ctx)


def _fetch(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.github import drafts
    from sweeploop.loop.actions import draft_file
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    ref = sessions.find(ctx, Scope.of(args))
    draft = drafts.read(ctx.github(ref.host), ref)
    if draft is None:
        return {"status": "ok", "message": f"You have no draft review on {ref.url}.", "comments": 0}
    path = ctx.ledger.folder / "drafts" / f"{ref.repo.replace('/', '+')}+{ref.number}.json"
    if args.output:
        path = ctx.cwd / args.output
    comments = words.count(len(draft.comments), "comment")
    found = {"file": str(path), "comments": len(draft.comments)}
    if args.dry_run:
        return {"status": "dry_run", "message": f"Would write {comments} to {path}.", **found}
    kept = draft_file.write(path, draft, ref.url)
    message = f"Wrote {comments} to {path}."
    if kept:
        message += f" Its edits had not been applied, and are now in {kept}."
        found["unsaved"] = str(kept)
    return {"status": "ok", "message": message, **found}


def _update(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import locate
    from sweeploop.github import drafts, snapshot
    from sweeploop.loop.actions import draft_file
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    file = ctx.read_json(args.file)
    draft_file.check(file)
    ref = locate.from_url(str(file.get("pr"))) or sessions.find(ctx, Scope.of(args))
    client = ctx.github(ref.host)
    draft = drafts.read(client, ref)
    if draft is None or draft.id != file.get("id"):
        submitted = [review.body for review in snapshot.read(client, ref).reviews if review.mine]
        if args.submit and file.get("body") in submitted:
            return {"status": "ok", "message": "That review has been submitted already.", "edits": 0}
        return _refused("that draft has been submitted or discarded.")
    edits, conflicts = draft_file.edits(file, draft)
    if conflicts:
        return _refused(f"{words.listing(conflicts)} was edited on GitHub too. Fetch to another file.")
    summary = words.count(len(edits), "edit")
    if args.submit:
        summary += f", then the review submitted as {args.submit}"
    if args.dry_run:
        return {"status": "dry_run", "message": f"Would apply {summary}."}
    body = draft.body
    for edit in edits:
        if edit.text is None:
            drafts.delete_comment(client, edit.id)
        elif edit.id != draft.id:
            drafts.edit_comment(client, edit.id, edit.text)
        else:
            body = edit.text
    if args.submit:
        drafts.submit(client, draft, args.submit, body)
    elif body != draft.body:
        drafts.edit_body(client, draft, body)
    message = f"Applied {summary}."
    return {"status": "ok", "message": message, "edits": len(edits), "submitted": args.submit}


def _refused(why: str) -> Json:
    return {"status": "refused", "message": f"Nothing was changed: {why}"}
