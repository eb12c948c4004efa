"""Building HTML such that text cannot become markup: whatever is not `Html` is escaped on its way in."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from sweeploop import markdown


class Html(str):
    """Markup that we made ourselves."""

    __slots__ = ()


def join(*parts: object) -> Html:
    """Lists are flattened, and None, False and empty parts are left out."""
    return Html("".join(_flat(parts)))


def _flat(parts: Iterable[object]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, (list, tuple, Iterator)):
            yield from _flat(part)
        elif isinstance(part, Html):
            yield part
        elif part is not None and part is not False:
            yield html.escape(str(part), quote=False)


def tag(selector: str, *children: object, **attributes: object) -> Html:
    """`selector` is the element's name, then any classes, as in `span.chip.high`."""
    name, *classes = selector.split(".")
    written = ""
    for key, value in {"class": " ".join(filter(None, classes)), **attributes}.items():
        if value is True:
            written += f" {key}"
        elif value not in (None, "") and value is not False:
            written += f' {key.replace("_", "-")}="{html.escape(str(value))}"'
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def link(url: str | None, *children: object) -> Html:
    """A check's URL is a stranger's, so only web addresses become links."""
    if re.match(r"https?://", url or ""):
        return tag("a", *children, href=url, rel="noreferrer")
    return tag("span", *children)


def phrase(text: str) -> Html:
    """Of Markdown, only `code` and **bold** are drawn. Links, images and tags stay the text that they were."""
    return join(_inline(re.split(r"(`[^`\n]+`|\*\*(?!\s)[^*\n]*[^*\s]\*\*)", text)))


def _inline(parts: list[str]) -> Iterator[object]:
    yield parts[0]
    for marked, plain in zip(parts[1::2], parts[2::2]):
        if marked.startswith("`"):
            yield tag("code", marked[1:-1])
        else:
            yield tag("b", phrase(marked[2:-2]))
        yield plain


def prose(text: str) -> Html:
    """Paragraphs and fenced code."""
    blocks = []
    for is_code, pieces in groupby(markdown.pieces(markdown.normal(text)), lambda piece: piece.kind == "fence"):
        if is_code:
            blocks += [tag("pre", markdown.block(piece.text).code, tabindex=0) for piece in pieces]
        else:
            paragraphs = re.split(r"\n[ \t]*\n", "".join(piece.text for piece in pieces))
            blocks += [tag("p", phrase(paragraph.strip())) for paragraph in paragraphs if paragraph.strip()]
    return join(blocks)
