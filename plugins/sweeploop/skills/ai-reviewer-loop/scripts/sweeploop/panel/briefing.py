"""What agents are told: briefs, which are templates, and the guides that fill them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from sweeploop import fields, files, process, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.panel import settings
from sweeploop.panel.settings import Repo, Seat

BUNDLED = Path(__file__).parent
_CASE = ("repo", "subject", "title", "description", "head", "base", "round", "context", "diff", "earlier")
_COMMON = (*_CASE, "name", "access", "notes", "style_guide", "format")
PLACEHOLDERS = {
    "review": (*_COMMON, "changes", "review_guide"),
    "resume": (*_COMMON, "changes", "review_guide"),
    "check": (*_COMMON, "drafts", "siblings", "check_guide", "merge_risk_guide", "review_guide"),
    "retry": ("problem", "format"),
    "format": (),
}
_PLACEHOLDER = r"\{\{ *(\w+) *\}\}"
_COMMAND_SECONDS = 60


def own_briefs(ctx: Context) -> Path:
    return ctx.preferences_path.parent / "briefs"


def template(ctx: Context, name: str) -> str:
    """The user's copy if there is one."""
    own = own_briefs(ctx) / f"{name}.md"
    source = own if own.exists() else BUNDLED / "briefs" / own.name
    text = _lines(files.read_text(source, "bad_config"))
    if not text:
        raise UsageError("bad_config", f"{source} is empty.", "Delete it to use the bundled brief.")
    for key in re.findall(_PLACEHOLDER, text):
        if key.lower() not in PLACEHOLDERS[name]:
            fix = f"It may use: {', '.join(PLACEHOLDERS[name]) or 'none'}."
            raise UsageError("bad_config", f"{source} has no placeholder {{{{{key}}}}}.", fix)
    return text


def fill(text: str, values: dict[str, str]) -> str:
    """In one pass, so that a placeholder inside a pull request's text stays text. An empty one leaves no gap."""
    filled = (
        re.sub(_PLACEHOLDER, lambda found: values[found[1].lower()], paragraph) for paragraph in text.split("\n\n")
    )
    return "\n\n".join(filter(str.strip, filled)) + "\n"


def guide(ctx: Context, repo: Repo, slot: str, *seats: Seat) -> str:
    """All that those seats have in the slot, each part once."""
    parts = {}
    for seat in seats:
        given = seat.guides.get(slot, "bundled")
        if not isinstance(given, list):
            given = [given]
        parts.update({repr(part): part for part in given})
    texts = [_lines(_source(ctx, repo, slot, part)) for part in parts.values()]
    return "\n\n".join(filter(None, texts))


def fenced(text: str, language: str = "") -> str:
    """In a fence that nothing in the text can close."""
    longest = max(map(len, re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return "\n".join(filter(None, [fence + language, text, fence]))


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _source(ctx: Context, repo: Repo, slot: str, given: Any) -> str:
    if given is False:
        return ""
    if isinstance(given, str) and given.strip().lower() == "bundled":
        return files.read_text(BUNDLED / "guides" / f"{slot}.md")
    source = given if isinstance(given, dict) else {}
    if isinstance(source.get("text"), str):
        return str(source["text"])
    if isinstance(source.get("file"), str):
        file = settings.path(ctx, source["file"])
        written = files.read_text(file, "bad_config")
        if not written.strip():
            raise UsageError("bad_config", f"{file} is empty.", f"Write the {slot} guide in it, or set that to false.")
        return written
    command: Any = source.get("command")
    is_words = isinstance(command, list) and command and all(isinstance(word, str) for word in command)
    if is_words or isinstance(command, str):
        return _printed(ctx, repo, slot, command)
    forms = '"bundled", false, {"file": PATH}, {"text": TEXT}, {"command": COMMAND} or a list of those'
    raise fields.invalid(f"The {slot} guide", f"must be {forms}")


def _printed(ctx: Context, repo: Repo, slot: str, command: str | list[str]) -> str:
    """It runs beside the settings, never in an agent's clone, whose content the pull request chooses."""
    env = {**ctx.env, "SWEEPLOOP_REPO": repo.name, "SWEEPLOOP_CHECKOUT": str(repo.checkout), "SWEEPLOOP_GUIDE": slot}
    done = process.run(command, cwd=ctx.preferences_path.parent, env=env, timeout=_COMMAND_SECONDS)
    if done.code or not done.text.strip():
        cause = words.one_line(done.err) or "it printed nothing"
        if done.timed_out:
            cause = "it timed out"
        raise UsageError("bad_config", f"The {slot} guide's command failed: {cause}.", "Run it by hand to see why.")
    return done.text
