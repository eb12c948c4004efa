"""Turns a bot's decorated comment into the few lines that a fixer needs."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import markdown, words
from sweeploop.reviewers import folds

TITLE_WIDTH = 160
MOST_RETOLD = 30  # how many of a review's findings a one-line summary is compared with

_AGENT_FOLDS = (
    r"prompts? (?:for|to)\b|(?:ai |coding )?agents? (?:prompt|instructions)|(?:ai|fix) prompt|fix (?:it )?with ai"
)
_FRAMES = r"(?i)</?(?:picture|source|img|a|dl|dd|div|blockquote|h6)(?:\s[^<>]*)?/?>|<hr ?/?>"
_IMAGE = r"!\[[^\[\]\n]*\]\([^()\s]*\)"
# Only tags that bots use for layout, so that `List<String>` survives in a sentence.
_STYLES = r"(?i)</?(?:details|summary|su[bp]|b|i|em|strong|ins|s|p|pre|span|h\d|table|t[rdh]|tbody|ul|li)(?:\s[^<>]*)?>"
_LINK_TO_CODE = r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\]){1,200})\]\(https://[^()\s\[]*/(?:blob/|files#)[^()\s\[]*\)"


class Noise(NamedTuple):
    """A bot's boilerplate, as patterns for the start of a fold's label and for the start of a line."""

    folds: str = ""
    lines: str = ""


def visible(text: str, noise: Noise) -> str:
    """Without hidden text, prompts for agents, boilerplate, pictures and frames."""
    text = _without_marked_prompts(text)
    text = folds.without(markdown.without(text, "comment"), "|".join(filter(None, [_AGENT_FOLDS, noise.folds])))
    lines = "|".join(filter(None, [r"\[[^\]\n]{1,40}\]: (?:#|<>)", noise.lines]))
    pattern = rf"(?m)^[ \t]*(?:<su[bp]>\s?|<i>|[*_]){{0,3}}(?:{lines}).*|\[{_IMAGE}\]\([^()\s]*\)|{_IMAGE}"
    text = markdown.cut(text, (match.span() for match in re.finditer(pattern, markdown.mask(text))))
    return _in_prose(text, _FRAMES, "").strip()


def _without_marked_prompts(text: str) -> str:
    kept: list[str] = []
    inside: list[str] = []
    for kind, part in markdown.pieces(text):
        edge = kind == "comment" and re.match(r"<!-- ?ai-agent-prompt:(start|end)", part)
        if edge and edge[1] == "end":
            inside.clear()
        elif edge or inside:
            inside.append(part)
        else:
            kept.append(part)
    return "".join(kept + inside)  # a start without an end must not take later findings with it


def _in_prose(text: str, pattern: str, replacement: str) -> str:
    return "".join(
        re.sub(pattern, replacement, part) if kind == "prose" else part for kind, part in markdown.pieces(text)
    )


def flat(text: str) -> str:
    """Plain Markdown: folds are opened, HTML styling is dropped, and blank lines are squeezed."""
    text = markdown.cut(text, ((f.start, f.end) for f in folds.every(text) if _is_empty(f)))
    parts = [part if kind != "prose" else _plain(part) for kind, part in markdown.pieces(text)]
    return re.sub(r"\A(?:(?:-{3,}|\*{3,}|_{3,})(?:\s+|\Z))+", "", _without_last_rules("".join(parts).strip()))


def _is_empty(fold: folds.Fold) -> bool:
    return fold.inner_end - fold.inner_start < 80 and not re.sub(r"<br ?/?>", "", fold.inner).strip()


def _without_last_rules(text: str) -> str:
    lines = text.split("\n")
    while lines and lines[-1].strip() in ("", "---", "***", "___"):
        lines.pop()
    return "\n".join(lines)


def _plain(part: str) -> str:
    if "<" in part:
        part = re.sub(r"(?i)<b><i>|</i></b>|</?code>", "`", part)
        part = re.sub(r"(?i)<br ?/?>", "\n", part.replace("</summary>", ":\n"))
        part = re.sub(_STYLES, "", part)
    if "](" in part:
        part = re.sub(_LINK_TO_CODE, r"\1", part)
    if "&" in part:
        from html import unescape

        part = markdown.normal(re.sub(r"&#?\w{1,8};", lambda entity: unescape(entity[0]), part)).replace("\xa0", " ")
    *lines, last = part.split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join([*(line.rstrip() for line in lines), last]))


def readable(text: str, noise: Noise) -> str:
    return flat(visible(text, noise))


def take_suggestion(text: str) -> tuple[str, str | None]:
    """The text without its one `suggestion` block, and that block's code. Alternatives stay in the text."""
    parts = markdown.pieces(text)
    blocks = {n: markdown.block(part) for n, (kind, part) in enumerate(parts) if kind == "fence"}
    offered = {code for language, code in blocks.values() if language.startswith("suggestion")}
    if len(offered) != 1:
        return text, None
    code = offered.pop()
    lines = {line.strip() for line in code.split("\n")}
    spent = {n for n, (language, other) in blocks.items() if other == code or _says_no_more(language, other, lines)}
    return "".join(part for n, (_, part) in enumerate(parts) if n not in spent), code.rstrip("\n")


def _says_no_more(language: str, code: str, suggested: set[str]) -> bool:
    """Whether this is a one-hunk diff that adds only what the suggestion holds."""
    added = {line[1:].strip() for line in code.split("\n") if line.startswith("+") and not line.startswith("+++")}
    return language == "diff" and added <= suggested and len(re.findall(r"(?m)^@@", code)) < 2


def leading_title(text: str) -> tuple[str, str]:
    """The heading or bold phrase that opens the text, if any, and the rest."""
    text = text.strip()
    match = re.match(r"#{1,6} +(.+)|\*\*(?!\*)(.{1,400}?)\*\*", markdown.mask(text))
    if not match:
        return "", text
    title, rest = text[slice(*match.span(match.lastindex or 0))].strip(), text[match.end() :]
    is_label = title.endswith(":") or re.match(r":|,| [a-z]", rest)  # "**Note:** ...", or the start of a sentence
    return ("", text) if match[2] and is_label else (title, rest.lstrip(" .").strip())


def first_sentence(text: str) -> tuple[str, str]:
    """A title for a text that has none, and the rest. If the title had to be cut, the rest is the whole."""
    stop = re.search(
        r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!^\d)[.!?](?=\s|\Z)|[。！？]|(?=\n)|\Z", markdown.mask(text)
    )
    end = stop.end() if stop else len(text)
    whole = end <= TITLE_WIDTH and "\n" not in text[:end] and not text[:end].endswith(":")
    whole = whole and text[:end].count("**") % 2 == 0 and not re.match(r"\n[a-z]", text[end : end + 2])
    return (text[:end], text[end:].strip()) if whole else (_shortened(text[:end]), text)


def _shortened(sentence: str) -> str:
    """Cut between words, and not inside a code span."""
    line = words.one_line(sentence, 100)
    if not line.endswith("…"):
        return line
    kept = line.rpartition(" ")[0]
    kept = kept.rpartition("`")[0] if kept.count("`") % 2 else kept
    return kept.rstrip(" ,;:(") + "…" if len(kept) >= 50 else line


def as_title(text: str) -> str:
    title = " ".join(flat(text).split())
    return title if title.endswith("..") else title.rstrip(".:。")


def stems(text: str) -> set[str]:
    """The beginnings of the longer words, which a retelling in other grammar mostly keeps."""
    longer = re.findall(r"[^\W\d_]{4,}", text.casefold())
    return {re.sub(r"(?:ing|ie[sd]|e[sd]|[sye])$", "", word[:9])[:5] for word in longer}


def retells(short: set[str], long: set[str]) -> bool:
    """Whether a one-line summary, as its stems, is about that text."""
    return len(short & long) >= max(3, len(short) / 2)


def gist(text: str) -> str:
    """Only the letters, in one case: what survives new line numbers, markup and capitals."""
    return "".join(filter(str.isalpha, text.casefold()))
