"""The frame around either kind of page."""

from __future__ import annotations

from pathlib import Path

from sweeploop import __version__
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.page import parts, pull, repository
from sweeploop.report.page.markup import Html, tag

# Should any text ever get through as markup, the browser would still run nothing and fetch nothing.
_HEAD = """<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
"""


def render(given: Json) -> str:
    story = text.harmless(given)
    if "pulls" in story:
        name, body = story["repo"], repository.body(story)
    else:
        name, body = pull.name(story), pull.body(story)
    style = tag("style", Html(Path(__file__).with_name("page.css").read_text(encoding="utf-8")))
    head = tag("head", Html(_HEAD), tag("title", f"{name} · review report"), style)
    footer = tag("footer", f"Written by sweeploop {__version__}, as of ", parts.moment(story["as_of"]), ".")
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', body), footer), lang='en')}\n"
