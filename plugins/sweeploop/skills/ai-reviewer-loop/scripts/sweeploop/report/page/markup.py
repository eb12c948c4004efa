"""Building HTML such that text cannot become markup: whatever is not `Html` is escaped on its way in."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator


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
        elif part is not None and part is not False:
            yield part if isinstance(part, Html) else html.escape(str(part), quote=False)


def tag(selector: str, *children: object, **attributes: object) -> Html:
    """`selector` is the element's name, then any classes, as in `span.chip.high`."""
    name, *classes = selector.split(".")
    wanted = {"class": " ".join(filter(None, classes)), **attributes}
    written = "".join(
        f" {key}" if value is True else f' {key.replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in wanted.items()
        if value not in (None, "") and value is not False
    )
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def link(url: str | None, *children: object) -> Html:
    """A check's URL is a stranger's, so only web addresses become links."""
    if re.match(r"https?://", url or ""):
        return tag("a", *children, href=url, rel="noreferrer")
    return tag("span", *children)


def phrase(text: str) -> Html:
    """Of Markdown, only `code` and **bold** are drawn. Links, images and tags stay the text that they were."""
    parts = re.split(r"(`[^`\n]+`|\*\*[^*\n]+\*\*)", text)
    return join(
        part if index % 2 == 0 else tag("code", part[1:-1]) if part[0] == "`" else tag("b", phrase(part[2:-2]))
        for index, part in enumerate(parts)
    )


def prose(text: str) -> Html:
    """Paragraphs and fenced code."""
    blocks: list[tuple[bool, list[str]]] = [(False, [])]
    fence = ""
    for line in text.splitlines():
        mark = re.fullmatch(r"(`{3,}|~{3,})[^`~]*", line.strip())
        if mark and (not fence or (mark[0] == mark[1] and mark[1].startswith(fence))):
            fence = "" if fence else mark[1]
            blocks.append((bool(fence), []))
        elif fence or line.strip():
            blocks[-1][1].append(line)
        else:
            blocks.append((False, []))
    filled = ((is_code, "\n".join(lines)) for is_code, lines in blocks if lines)
    return join(tag("pre", body, tabindex=0) if is_code else tag("p", phrase(body)) for is_code, body in filled)
