"""Edit your own draft review in a file. Nothing else ever touches a draft.

In the file, change any "body", or set a comment's "delete" to true.

Example:
  sweeploop pending-review fetch --output draft.json
  sweeploop pending-review update draft.json --submit comment
"""

from __future__ import annotations

import argparse
import json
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
    return _fetch(args, ctx) if args.verb == "fetch" else _update(args, ctx)


def _fetch(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import files
    from sweeploop.github import drafts
    from sweeploop.loop import draft_file
    from sweeploop.loop import session as sessions
    from sweeploop.loop.scope import Scope

    ref = sessions.find(ctx, Scope.of(args))
    draft = drafts.read(ctx.github(ref.host), ref)
    if draft is None:
        return {"status": "ok", "message": f"You have no draft review on {ref.url}.", "comments": 0}
    default = ctx.ledger.folder / "drafts" / f"{ref.repo.replace('/', '+')}+{ref.number}.json"
    path = ctx.cwd / args.output if args.output else default
    if not args.dry_run:
        files.write_text(path, json.dumps(draft_file.export(draft, ref.url), indent=2, ensure_ascii=False) + "\n")
    message = f"{'Would write' if args.dry_run else 'Wrote'} {words.count(len(draft.comments), 'comment')} to {path}."
    status = "dry_run" if args.dry_run else "ok"
    return {"status": status, "message": message, "file": str(path), "comments": len(draft.comments)}


def _update(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import locate
    from sweeploop.github import drafts, snapshot
    from sweeploop.loop import draft_file
    from sweeploop.loop import session as sessions
    from sweeploop.loop.scope import Scope

    file = ctx.read_json(args.file)
    draft_file.check(file)
    ref = locate.from_url(str(file.get("pr"))) or sessions.find(ctx, Scope.of(args))
    client = ctx.github(ref.host)
    draft = drafts.read(client, ref)
    if draft is None or draft.id != file.get("id"):
        if args.submit and any(r.mine and r.body == file.get("body") for r in snapshot.read(client, ref).reviews):
            return {"status": "ok", "message": "That review has been submitted already.", "edits": 0}
        return {"status": "refused", "message": "Nothing was changed: that draft has been submitted or discarded."}
    edits, conflicts = draft_file.edits(file, draft)
    if conflicts:
        message = f"Nothing was changed: {words.listing(conflicts)} was edited on GitHub too. Fetch to another file."
        return {"status": "refused", "message": message}
    summary = words.count(len(edits), "edit") + (f", then the review submitted as {args.submit}" if args.submit else "")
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
    return {"status": "ok", "message": f"Applied {summary}.", "edits": len(edits), "submitted": args.submit}
