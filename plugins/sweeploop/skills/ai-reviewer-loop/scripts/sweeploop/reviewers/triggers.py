"""Keeps the text that we post from waking anybody, and spots a trigger that someone is about to post."""

from __future__ import annotations

import functools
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
    safe = ""
    for kind, part in parts:
        if kind == "prose" or not trusted:
            part = _inert(part)
        safe += part
    if parts and parts[0].kind == "fence":
        safe = "\n" + safe  # a fence is one only at the start of a line, whatever is put before it
    if parts and parts[-1].kind == "fence":
        safe += _missing_closer(parts[-1].text)
    return safe


def mute(body: str, bots: Json) -> str:
    """A finished comment, with the triggers of the settings' own bots broken too. They can be any words at all."""
    for reviewer in roster.everyone(bots):
        if reviewer not in roster.KNOWN and reviewer.trigger:
            phrase = _spaced(reviewer.trigger)
            body = re.sub(rf"(?i)(?<![\w:\"/])(?={phrase}(?!\w)).", rf"\g<0>{JOINER}", body)
    return body


@functools.cache
def _wakers() -> str:
    """Matches the first character of each thing that a bot, or our own marker reader, would react to."""
    wakers = ["<!--"]
    for reviewer in roster.KNOWN:
        wakers += [*reviewer.handles, *(f"@{login}" for login in reviewer.logins)]
    commands = [re.escape(waker) for waker in (*wakers, "/review") if waker.startswith("/")]
    phrases = [waker for waker in wakers if not waker.startswith("/")]
    phrases += [reviewer.trigger for reviewer in roster.KNOWN if reviewer.trigger]
    return (
        rf"(?im)^[ \t>]*(?:/(?=[a-z][\w-]*(?:\s|$))|q(?=odo\b))"
        rf"|(?={'|'.join(map(_spaced, phrases))}).|(?<![\w/.])(?={'|'.join(commands)})."
    )


def _spaced(phrase: str) -> str:
    """A pattern for the phrase, with any space between its words."""
    return r"\s+".join(map(re.escape, phrase.split()))


def _code_is_certain(parts: tuple[markdown.Piece, ...]) -> bool:
    """False where GitHub might pair the backticks differently: in lists, tables and addresses."""
    for index, (kind, part) in enumerate(parts):
        is_indented_fence = kind == "fence" and part[0] not in "`~"
        is_in_a_table = kind == "span" and "|" in part
        has_a_mark_over = kind == "prose" and ("`" in part or "~~~" in part)
        is_in_an_address = kind == "span" and index > 0 and _ends_in_an_address(parts[index - 1])
        if is_indented_fence or is_in_a_table or has_a_mark_over or is_in_an_address:
            return False
    return True


def _ends_in_an_address(piece: markdown.Piece) -> bool:
    if piece.kind != "prose":
        return False
    word = re.split(r"\s", piece.text)[-1]
    return "://" in word or "www." in word or piece.text.rfind("](") > piece.text.rfind(")")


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
