"""The user's draft review as a file to edit, and the edits that the file then asks for."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from sweeploop import files
from sweeploop.errors import UsageError
from sweeploop.github.drafts import Draft
from sweeploop.model import MAX_BODY_BYTES, Json


class Edit(NamedTuple):
    id: str  # of a comment, or of the draft for its body
    text: str | None  # None deletes the comment


def export(draft: Draft, url: str) -> Json:
    """`fetched` is a digest of each text, by which an edit made on GitHub meanwhile is noticed."""
    comments = [
        {"id": c.id, "path": c.path, "line": c.line, "code": c.hunk.split("\n")[-4:], "body": c.body, "delete": False}
        | {"fetched": _digest(c.body)}
        for c in draft.comments
    ]
    return {"pr": url, "id": draft.id, "body": draft.body, "fetched": _digest(draft.body), "comments": comments}


def check(file: Json) -> None:
    """An edit that is passed over would be submitted unmade, so whatever is unclear is refused."""
    entries = file.get("comments", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise _bad('"comments" must be a list of objects')
    for entry in [file, *entries]:
        if slip := files.misspelling(entry, ("pr", "id", "body", "fetched", "comments", "delete")):
            raise _bad(slip)
        if not isinstance(entry.get("id"), str):
            raise _bad('the review and each comment must keep their "id"')
        if not isinstance(entry.get("delete", False), bool):
            raise _bad(f'"delete" of {entry["id"]} must be true or false, without quotes')


def edits(file: Json, draft: Draft) -> tuple[list[Edit], list[str]]:
    """What a checked file changes, and the ids that changed on GitHub too. Comments that it leaves out stay."""
    current = {draft.id: draft.body} | {comment.id: comment.body for comment in draft.comments}
    wanted, conflicts = [], []
    for entry in [file, *file.get("comments", [])]:
        key, text, delete = entry["id"], entry.get("body"), entry is not file and entry.get("delete")
        if key not in current:
            if delete:
                continue
            raise _bad(f"the draft has no comment {key}")
        if not isinstance(text, str) or len(text.encode(errors="replace")) > MAX_BODY_BYTES:
            raise _bad(f"the body of {key} must be text of at most {MAX_BODY_BYTES} bytes")
        if not (text.strip() or delete or entry is file):
            raise _bad(f'the body of {key} is empty; set "delete" to true to remove the comment')
        if delete or _digest(text) not in (entry.get("fetched"), _digest(current[key])):
            wanted.append(Edit(key, None if delete else text))
            if entry.get("fetched") != _digest(current[key]):
                conflicts.append(key)
    return wanted, conflicts


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.replace(chr(13), '').strip().encode(errors='replace')):08x}"


def _bad(problem: str) -> UsageError:
    return UsageError("bad_input", f"In the file, {problem}. Nothing was changed.", "Correct it, or fetch again.")
