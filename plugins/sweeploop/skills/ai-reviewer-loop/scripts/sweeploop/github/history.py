"""What a snapshot lacks. Each costs a request, so it is read only when something depends on it."""

from __future__ import annotations

import binascii
from urllib.parse import quote

from sweeploop.github.client import Client, Refused


def file_at(client: Client, repo: str, revision: str, path: str) -> str | None:
    """A file's text; None if it is missing, or is a folder or too large for this route."""
    try:
        file = client.get(f"repos/{repo}/contents/{quote(path)}?ref={quote(revision)}")
    except Refused as refusal:
        if refusal.status == 404:
            return None
        raise
    if not isinstance(file, dict) or file.get("encoding") != "base64":
        return None
    return binascii.a2b_base64(file["content"]).decode(errors="replace")


def can_push(client: Client, repo: str, login: str) -> bool:
    try:
        return client.get(f"repos/{repo}/collaborators/{login}/permission")["permission"] in ("admin", "write")
    except Refused:
        return False
