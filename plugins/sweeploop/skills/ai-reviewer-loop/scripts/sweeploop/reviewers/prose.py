"""Turns a bot's decorated comment into the few lines that a fixer needs."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from sweeploop import markdown, words
from sweeploop.reviewers import folds

TITLE_WIDTH = 160
MOST_RETOLD = 30  # how many of a review's findings a one-line summary is compared with

_AGENT_FOLDS = (
    r"prompts? (?:for|to)\b|(?:ai |coding )?agents? (?:prompt|instructions)"
    r"|(?:ai|fix) prompt|fix (?:it )?with ai"
)
_HIDDEN_LINE = r"\[[^\]\n]{1,40}\]: (?:#|<>)"
_TARGET = r'\([^()\s\[]*(?: "[^"\n]{0,200}")?\)'
_IMAGE = rf"!\[[^\[\]\n]*\]{_TARGET}"
_LINK_WORDS = r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\]){1,200})\]"
_LINK_TO_CODE = rf"{_LINK_WORDS}\((?=[^()\s\[]*/(?:blob/|files#))https://[^()\s\[]*\)"
# Only tags that bots use for layout, so that `List<String>` survives in a sentence.
_FRAMES = "picture|source|img|a|dl|dd|div|blockquote|h6|hr"
_STYLES = r"details|summary|su[bp]|b|i|em|strong|ins|s|p|pre|span|kbd|h\d|table|t[rdh]|tbody|thead|ul|li"
_RULES = ("", "---", "***", "___")
_ABBREVIATIONS = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!^\d)"
_SENTENCE_END = rf"{_ABBREVIATIONS}[.!?](?=\s|\Z)|[。！？]|(?=\n)|\Z"


class Noise(NamedTuple):
    """A bot's boilerplate, as patterns for the start of a fold's label and of a line."""

    folds: str = ""
    lines: str = ""


def visible(text: str, noise: Noise) -> str:
    """Without hidden text, prompts for agents, boilerplate, pictures and frames."""
    text = markdown.without(_without_marked_prompts(text), "comment")
    text = folds.without(text, _either(_AGENT_FOLDS, noise.folds))
    line = rf"^[ \t]*(?:<su[bp]>\s?|<i>|[*_]){{0,3}}(?:{_either(_HIDDEN_LINE, noise.lines)}).*"
    unwanted = re.finditer(rf"(?m){line}|\[{_IMAGE}\]{_TARGET}|{_IMAGE}", markdown.mask(text))
    text = markdown.cut(text, (match.span() for match in unwanted))
    return _in_prose(text, _tag_remover(_FRAMES, text)).strip()


def _either(*patterns: str) -> str:
    return "|".join(filter(None, patterns))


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


def _in_prose(text: str, change: Callable[[str], str]) -> str:
    parts = []
    for kind, part in markdown.pieces(text):
        if kind == "prose":
            part = change(part)
        parts.append(part)
    return "".join(parts)


def _tag_remover(names: str, whole: str) -> Callable[[str], str]:
    """A bare tag in a sentence, which nothing in the `whole` closes, is what the sentence is about."""
    closed = set(re.findall(r"</(\w+)>", whole.lower()))

    def replacement(tag: re.Match[str]) -> str:
        is_a_word = tag["bare"] is not None and tag["name"].lower() not in closed
        if is_a_word:
            return tag[0]
        return ""

    pattern = rf"(?i)</?(?P<name>{names})(?:>(?P<bare>(?=[.,;:)?]| \w))?|(?:\s[^<>]*)?/?>)"
    return lambda part: re.sub(pattern, replacement, part)


def flat(text: str) -> str:
    """Plain Markdown: folds are opened, HTML styling is dropped, and blank lines are squeezed."""
    text = markdown.cut(text, ((fold.start, fold.end) for fold in folds.every(text) if _is_empty(fold)))
    without_styles = _tag_remover(_STYLES, text)
    text = _in_prose(text, lambda part: _plain(without_styles(_with_tags_spelled(part))))
    lines = text.strip().split("\n")
    while lines and lines[-1].strip() in _RULES:
        lines.pop()
    return re.sub(r"\A(?:(?:-{3,}|\*{3,}|_{3,})(?:\s+|\Z))+", "", "\n".join(lines))


def _is_empty(fold: folds.Fold) -> bool:
    return fold.inner_end - fold.inner_start < 80 and not re.sub(r"<br ?/?>", "", fold.inner).strip()


def _with_tags_spelled(part: str) -> str:
    """The tags that mean something in plain text."""
    part = re.sub(r"(?i)<b><i>|</i></b>|</?code>", "`", part)
    return re.sub(r"(?i)<br ?/?>", "\n", part.replace("</summary>", ":\n"))


def _plain(part: str) -> str:
    if "](" in part:
        part = re.sub(_LINK_TO_CODE, r"\1", part)
    if "&" in part:
        from html import unescape

        part = re.sub(r"&#?\w{1,8};", lambda entity: unescape(entity[0]), part)
        part = markdown.normal(part).replace("\xa0", " ")
    *lines, last = part.split("\n")
    trimmed = [line.rstrip() for line in lines]
    return re.sub(r"\n{3,}", "\n\n", "\n".join([*trimmed, last]))


def readable(text: str, noise: Noise) -> str:
    return flat(visible(text, noise))


def link_words(text: str) -> str:
    """With each link's words in place of the link."""
    kept = []
    for link in re.finditer(_LINK_WORDS + _TARGET, markdown.mask(text)):
        kept += [(link.start(), link.start(1)), (link.end(1), link.end())]
    return markdown.cut(text, kept)


def take_suggestion(text: str) -> tuple[str, str | None]:
    """The text without its one `suggestion` block, and that block's code. Alternatives stay."""
    parts = markdown.pieces(text)
    blocks = {part: markdown.block(part.text) for part in parts if part.kind == "fence"}
    offered = {code for language, code in blocks.values() if language.startswith("suggestion")}
    if len(offered) != 1:
        return text, None
    code = offered.pop()
    lines = {line.strip() for line in code.split("\n")}
    spent = {part for part, block in blocks.items() if block.code == code}
    spent |= {part for part, block in blocks.items() if _says_no_more(block, lines)}
    return "".join(part.text for part in parts if part not in spent), code.rstrip("\n")


def _says_no_more(block: markdown.Block, suggested: set[str]) -> bool:
    """Whether this is a one-hunk diff that adds only what the suggestion holds."""
    added = {line.strip() for line in re.findall(r"(?m)^\+(?!\+\+)(.*)", block.code)}
    hunks = len(re.findall(r"(?m)^@@", block.code))
    return block.language == "diff" and added <= suggested and hunks < 2


def leading_title(text: str) -> tuple[str, str]:
    """The heading or bold phrase that opens the text, if any, and the rest."""
    text = text.strip()
    match = re.match(r"#{1,6} +(.+)|\*\*(?!\*)(.{1,400}?)\*\*", markdown.mask(text))
    if not match:
        return "", text
    title = text[slice(*match.span(match.lastindex or 0))].strip()
    rest = text[match.end() :]
    is_bold = match[2] is not None
    sentence_goes_on = title.endswith(":") or re.match(r":|,| [a-z]", rest)  # as in "**Note:** ..."
    if is_bold and sentence_goes_on:
        return "", text
    return title, rest.lstrip(" .").strip()


def sentence_end(text: str) -> int:
    """Where the first sentence or line ends."""
    return next(re.finditer(_SENTENCE_END, markdown.mask(text))).end()


def first_sentence(text: str) -> tuple[str, str]:
    """A title for a text that has none, and the rest. If the title is cut, the rest is the whole."""
    end = sentence_end(text)
    sentence = text[:end]
    fits = end <= TITLE_WIDTH and "\n" not in sentence
    ends_in_bold = sentence.count("**") % 2
    goes_on = sentence.endswith(":") or re.match(r"\n[a-z]", text[end : end + 2])
    if fits and not ends_in_bold and not goes_on:
        return sentence, text[end:].strip()
    return _shortened(sentence), text


def _shortened(sentence: str) -> str:
    """Cut between words, and not inside a code span."""
    line = words.one_line(sentence, 100)
    if not line.endswith("…"):
        return line
    kept = line.rpartition(" ")[0]
    if kept.count("`") % 2:
        kept = kept.rpartition("`")[0]
    if len(kept) < 50:
        return line
    return kept.rstrip(" ,;:(") + "…"


def as_title(text: str) -> str:
    title = " ".join(flat(text).split())
    if title.endswith(".."):
        return title
    return title.rstrip(".:。")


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
