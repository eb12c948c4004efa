"""Keeps the text that we post from waking anybody, and spots a trigger that someone is about to post."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Json
from sweeploop.reviewers import roster

JOINER = "\u2060"  # invisible, allows no line break, and is no part of any name or command


def trigger_in(text: str, bots: Json) -> str | None:
    """The review trigger that a shell command or a comment holds, quoted or not."""
    matches = (re.search(reviewer.trigger_pattern, text) for reviewer in roster.everyone(bots))
    return next((match[0] for match in matches if match), None)


def defuse(text: str) -> str:
    """The same to a reader, but with an invisible character inside all that a machine would act on.

    Bots match their phrases in the raw text, so those are broken everywhere. GitHub ignores mentions and HTML in
    code, so there they stay as they are, and can be copied.
    """
    text = re.sub(_wakers(), rf"\g<0>{JOINER}", markdown.normal(text))
    parts = markdown.pieces(text)
    trusted = _code_is_certain(parts)
    safe = "".join(part if trusted and kind != "prose" else _inert(part) for kind, part in parts)
    if parts and parts[0][0] == "fence":
        safe = "\n" + safe  # a fence is one only at the start of a line, whatever is put before it
    return safe + (_missing_closer(parts[-1][1]) if parts and parts[-1][0] == "fence" else "")


def mute(body: str, bots: Json) -> str:
    """A finished comment, with the triggers of the settings' own bots broken too. They can be any words at all."""
    for reviewer in roster.everyone(bots):
        if reviewer not in roster.KNOWN and reviewer.trigger:
            phrase = r"\s+".join(map(re.escape, reviewer.trigger.split()))
            body = re.sub(rf"(?i)(?<![\w:\"/])(?={phrase}(?!\w)).", rf"\g<0>{JOINER}", body)
    return body


def _wakers() -> str:
    """Matches the first character of each thing that a bot, or our own marker reader, would react to."""
    everyone = roster.KNOWN
    handles = [handle for reviewer in everyone for handle in reviewer.handles]
    handles += [f"@{login}" for reviewer in everyone for login in reviewer.logins]
    phrases = [r"\s+".join(map(re.escape, reviewer.trigger.split())) for reviewer in everyone if reviewer.trigger]
    anywhere = [*phrases, *(re.escape(h) for h in handles if h[0] == "@"), r"(?:cursor|bugbot)\s+review", "<!--"]
    commands = "|".join(re.escape(handle) for handle in [*handles, "/review"] if handle[0] == "/")
    return (
        rf"(?im)^[ \t>]*(?:/(?=[a-z][\w-]*(?:\s|$))|q(?=odo\b))"
        rf"|(?={'|'.join(anywhere)}).|(?<![\w/.])(?={commands})."
    )


def _code_is_certain(parts: tuple[tuple[str, str], ...]) -> bool:
    """False where GitHub might pair the backticks differently: in lists, tables and addresses, or with one over."""
    for (kind, part), (following, _) in zip(parts, [*parts[1:], ("prose", "")]):
        if (kind == "fence" and part[0] not in "`~") or (kind == "span" and "|" in part):
            return False
        if kind == "prose" and ("`" in part or "~~~" in part):
            return False
        if kind == "prose" and following == "span":
            word = "" if part[-1].isspace() else part.rsplit(None, 1)[-1]
            if "://" in word or "www." in word or part.rfind("](") > part.rfind(")"):
                return False
    return True


def _inert(text: str) -> str:
    text = re.sub(r"(https?://[\w./%~-]{1,200}/)@(?=\w)", r"\1%40", text)  # still the same address
    return re.sub(r"(?<![A-Za-z0-9])@(?=\w)|<(?=[A-Za-z/!?])|&(?=#|commat;)|!(?=\[)", rf"\g<0>{JOINER}", text)


def _missing_closer(block: str) -> str:
    """An open fence would turn whatever follows it, our marker included, into code."""
    first, _, rest = block.partition("\n")
    opener = re.match(r"`{3,}|~{3,}", first)
    if not opener or re.fullmatch(rf" {{0,3}}{opener[0]}+[ \t]*", rest.rpartition("\n")[2]):
        return ""
    return "\n" + opener[0]
