"""A finding's title and body as they are shown: nothing is said twice, and a title is plain words.

This comes after ids are given, so that a better title changes no id.
"""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import prose

_WIDEST = 200  # a first sentence up to this long is the title
_SHORTEST_CLAUSE = 50
# Where to break a longer one, best first. The group is what the break replaces.
_BREAKS = (
    r"([;:] | [—–] |；)",
    r"(, )(?=(?:which|so|but|and|because|while|since|causing)\b)",
    r"(, |[，、])",
    r"( )",
)
_MARKUP = r"\A(?:#+|[-*]) +|(?<![\w/(])\*\*(?=[\w\0])|(?<=[\w\0.:)])\*\*(?![\w/])"


def shown(title: str, body: str) -> tuple[str, str]:
    if _was_cut_from(title, body):
        line, _, below = body.partition("\n")
        title, body = _split(line, below)
    else:
        end = prose.sentence_end(body)
        if prose.gist(body[:end]) == prose.gist(title) != "":
            body = body[end:]
    return _plain(title) or title, body.strip()


def _was_cut_from(title: str, body: str) -> bool:
    start = " ".join(body[: 4 * len(title)].split())
    if title.endswith("…"):
        return start.startswith(title[:-1]) and markdown.pieces(body)[0].kind != "fence"
    return body.partition("\n")[0].rstrip(" .:。") == title.rstrip(" .:。")


def _split(line: str, below: str) -> tuple[str, str]:
    """The first sentence of `line`, or its first clause, and all that follows."""
    end = prose.sentence_end(line)
    sentence = prose.link_words(line[:end])
    line, end = sentence + line[end:], len(sentence)
    if end == len(line) <= _WIDEST and below[:1].islower():  # the sentence is wrapped
        return f"{line}…", f"…{below}"
    if end <= _WIDEST:
        return line[:end].rstrip(" .:。"), f"{line[end:]}\n{below}"
    left, right = _break_in(line)
    return f"{line[:left]}…", f"…{line[right:]}\n{below}"


def _break_in(line: str) -> tuple[int, int]:
    """The last good place within a title's width, outside code, brackets and bold."""
    masked = markdown.mask(line)[: prose.TITLE_WIDTH]
    masked = re.sub(r"\([^()]*\)?|\*\*[^*]*\*{0,2}", lambda match: "\0" * len(match[0]), masked)
    for pattern in _BREAKS:
        places = [match.span(1) for match in re.compile(pattern).finditer(masked, _SHORTEST_CLAUSE)]
        if places:
            return places[-1]
    return prose.TITLE_WIDTH, prose.TITLE_WIDTH


def _plain(title: str) -> str:
    title = prose.link_words(title)
    marks = re.finditer(_MARKUP, markdown.mask(title))
    return markdown.cut(title, (mark.span() for mark in marks)).strip()
