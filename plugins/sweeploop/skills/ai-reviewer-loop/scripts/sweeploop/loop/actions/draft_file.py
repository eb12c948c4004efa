"""The user's draft review as a file to edit, and the edits that the file then asks for."""

from __future__ import annotations

import itertools
import json
import zlib
from pathlib import Path
from typing import NamedTuple

from sweeploop import errors, fields, files
from sweeploop.errors import UsageError
from sweeploop.github.drafts import Draft
from sweeploop.model import MAX_BODY_BYTES, Json

_REVIEW_KEYS = ("pr", "id", "body", "fetched", "comments")
_COMMENT_KEYS = ("id", "path", "line", "code", "body", "delete", "fetched")


class Edit(NamedTuple):
    id: str  # of a comment, or of the draft for its body
    text: str | None  # None deletes the comment


def write(path: Path, draft: Draft, url: str) -> Path | None:
    """Returns where the file that was there has gone, if it held anything that GitHub lacks."""
    kept = None
    try:
        if path.is_file() and _has_unsaved_work(path.read_bytes(), draft):
            names = (path.with_stem(f"{path.stem}.unsaved-{n}") for n in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            kept.write_bytes(path.read_bytes())
    except OSError as error:
        raise errors.unwritable(kept or path, error.strerror) from error
    files.write_text(path, json.dumps(_export(draft, url), indent=2, ensure_ascii=False) + "\n")
    return kept


def _export(draft: Draft, url: str) -> Json:
    """`fetched` is a digest of each text, by which an edit here or on GitHub is noticed."""
    comments = [
        {
            "id": comment.id,
            "path": comment.path,
            "line": comment.line,
            "code": comment.hunk.split("\n")[-4:],
            "body": comment.body,
            "delete": False,
            "fetched": _digest(comment.body),
        }
        for comment in draft.comments
    ]
    review = {"pr": url, "id": draft.id, "body": draft.body, "fetched": _digest(draft.body)}
    return {**review, "comments": comments}


def _has_unsaved_work(content: bytes, draft: Draft) -> bool:
    """A file that cannot be read as ours may be half edited, or something else altogether."""
    if not content.strip():
        return False
    current = _texts(draft)
    try:
        file = json.loads(content)
        check(file)
        return any(_is_edited(entry, current.get(entry["id"])) for entry in _entries(file))
    except (ValueError, LookupError, AttributeError, RecursionError, UsageError):
        return True


def check(file: Json) -> None:
    """An edit that is passed over would be submitted unmade, so whatever is unclear is refused."""
    comments = file.get("comments", [])
    if not isinstance(comments, list) or not all(isinstance(entry, dict) for entry in comments):
        raise _bad('"comments" must be a list of objects')
    _check_keys(file, _REVIEW_KEYS)
    for entry in comments:
        _check_keys(entry, _COMMENT_KEYS)
        if not isinstance(entry.get("delete", False), bool):
            raise _bad(f'"delete" of {entry["id"]} must be true or false, without quotes')


def _check_keys(entry: Json, known: tuple[str, ...]) -> None:
    for key in entry:
        if key in known:
            continue
        meant = fields.nearest(key, known)
        if meant:
            raise _bad(f'"{key}" must be spelled "{meant}"')
        raise _bad(f'"{key[:60]}" is not one of {", ".join(known)}')
    if not isinstance(entry.get("id"), str):
        raise _bad('the review and each comment must keep their "id"')


def edits(file: Json, draft: Draft) -> tuple[list[Edit], list[str]]:
    """What a checked file changes, and the ids that changed on GitHub too. What it omits stays."""
    current = _texts(draft)
    wanted, conflicts = [], []
    for entry in _entries(file):
        key, text = entry["id"], entry.get("body")
        if key not in current and entry.get("delete"):
            continue
        if key not in current:
            raise _bad(f"the draft has no comment {key}")
        if not isinstance(text, str) or len(text.encode(errors="replace")) > MAX_BODY_BYTES:
            raise _bad(f"the body of {key} must be text of at most {MAX_BODY_BYTES} bytes")
        if entry.get("delete"):
            text = None
        elif not text.strip() and entry is not file:
            raise _bad(f'the body of {key} is empty; set "delete" to true to remove the comment')
        if _is_edited(entry, current[key]):
            wanted.append(Edit(key, text))
            if entry.get("fetched") != _digest(current[key]):
                conflicts.append(key)
    return wanted, conflicts


def _is_edited(entry: Json, on_github: str | None) -> bool:
    """Whether it asks for something that has not been done."""
    if entry.get("delete"):
        return on_github is not None
    return _digest(entry["body"]) not in (entry.get("fetched"), _digest(on_github or ""))


def _entries(file: Json) -> list[Json]:
    return [file, *file.get("comments", [])]


def _texts(draft: Draft) -> dict[str, str]:
    return {draft.id: draft.body} | {comment.id: comment.body for comment in draft.comments}


def _digest(text: str) -> str:
    plain = text.replace("\r", "").strip()
    return f"{zlib.crc32(plain.encode(errors='replace')):08x}"


def _bad(problem: str) -> UsageError:
    fix = "Correct it, or fetch again."
    return UsageError("bad_input", f"In the file, {problem}.", fix, nothing_was="changed")
