"""GitHub Copilot. Its threads are bare prose, and its headline ignores the findings that it folds away."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import (
    LEVELS,
    PLACE,
    Adapter,
    Item,
    Report,
    counted,
    first,
    grade,
    item,
    number,
    opening,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.bots import copilot_votes
from sweeploop.reviewers.prose import Noise, as_title, visible

NOISE = Noise(lines=r"(?:- \*\*)(?:Files reviewed|Comments generated|Review effort)|Previously missed \(\d+\)\*\*")
_REFUSED = (
    r"Copilot (?:encountered an error|(?:was|is) unable to review|wasn't able to review|could(?:n't| not) review)"
)
_NOTHING_READ = r"(?m)^(Copilot (?:wasn['’]t able to review any files|reviewed 0 out of).*)"
_OVERVIEW = r"(?i)(?:Pull request|PR|Copilot review) overview|Copilot reviewed \d|Reviewed changes"
_VERDICT = r"(?m)^#+ \W{0,4}(Approv|Changes recommended|Needs a closer look|Ready to approve|Not ready|Human review)"
_HIDDEN = r"(?:\d+ )?(?:Comments? (?:suppressed|skipped)|Suppressed comments?|Previously missed)"
_OPEN = r"Open (?:\w+ )?\(|\d+ open \w"
_RESOLVED = r"(?:\d+ (?:\w+ )?)?resolved since"
_HARMLESS = (
    r"Show a summary per file|(?:\d+ )?Files? (?:not reviewed|summaries|reviewed)|Review details|Pull request overview"
    r"|What changed|Reviewed changes|Changes|Overview"
)
_BADGE = r'alt="(\w+)(?: severity)?"'
_NOTHING = (
    r"generated (?:no|0) (?:new )?comments|\b(?:0|No) open (?:findings|issues)|Findings:\*\* None"
    r"|Comments generated:\*\* 0\b"
)


def post(text: str) -> Report | None:
    said, masked = opening(text), markdown.mask(text)
    if re.match(f"(?:(?:Pull request|Copilot review) overview )?{_REFUSED}", said):
        return refusal(text)
    headline = first(_VERDICT, masked)
    stated = re.search(r"(?m)^Copilot reviewed \d+ out of \d+", masked)
    if not (headline or stated or re.match(_OVERVIEW, said) or "ccr-overview" in markdown.comments(text)):
        return None if not folds.named(text, _HIDDEN) else verdict(_folded(text), clean=False)
    items = _folded(text) + _under_headings(text)
    items += copilot_votes.read(text, items)
    for level in (text, *(fold.inner for fold in folds.named(text, "Review details"))):
        items += unknown_folds(level, NOISE, f"{_HIDDEN}|{_OPEN}|{_RESOLVED}|{_HARMLESS}")
    if not items and (nothing_read := first(_NOTHING_READ, masked)):
        return refusal(nothing_read)
    threads = number(r"(?:in this pull request and generated|Comments generated:\*\*) (\d{1,5})\b", masked)
    still_open = number(r"(?:\*\*Findings:\*\* |\*\*(?=\d+ open \w))(\d{1,5})", masked)
    if not threads and all(found.closed for found in items) and (still_open or headline == "Changes recommended"):
        threads = still_open or 1
    content = not headline or headline.startswith(("Approv", "Ready"))
    return verdict(items, clean=content and bool(re.search(_NOTHING, masked)), threads=threads, doubtful=not content)


def _folded(text: str) -> list[Item]:
    items: list[Item] = []
    for fold in folds.named(text, f"{_HIDDEN}|{_OPEN}|{_RESOLVED}"):
        if fold.named(_RESOLVED):
            items += [link._replace(closed=True) for link in _links(fold.inner)]
            continue
        severity = "low" if "low confidence" in fold.label else "unknown"
        found = _links(fold.inner) + _listed(fold.inner, severity) + [_nested(f) for f in folds.top(fold.inner)]
        items += counted(found, number(r"(\d{1,5})", fold.label), fold.label, fold.inner, NOISE)
    return items


def _under_headings(text: str) -> list[Item]:
    """The layout in which a section is a heading inside "Review details"."""
    text = folds.without(text, _HIDDEN)
    items: list[Item] = []
    for heading, rest in markdown.sections(text, re.finditer(r"(?m)^#{2,4} (.*)|^</details>", markdown.mask(text))):
        label = heading[1] or ""
        if stated := number(r"\((\d{1,5})\)$", label.strip()):
            if re.match(f"(?i){_HIDDEN}", label) or _listed(rest, "unknown"):
                items += counted(
                    _listed(rest, "low" if "low confidence" in label else "unknown"), stated, label, rest, NOISE
                )
            elif not re.match(f"(?i){_HARMLESS}|{_RESOLVED}", label):
                items += _links(rest) or [unread(f'Unknown section "{label[:80]}"', rest, NOISE)]
    return items


def _listed(text: str, severity: str) -> list[Item]:
    """`**path:line**`, a bullet, and perhaps a copy of the flagged code, which the checkout has too."""
    items = []
    for place, rest in markdown.sections(text, re.finditer(rf"(?m)^\*\*{PLACE}\*\*[ \t]*$", folds.outline(text))):
        parts = list(markdown.pieces(re.sub(r"\A[*-] ", "", visible(rest, NOISE))))
        if len(parts) > 1 and parts[-1][0] == "fence" and not markdown.block(parts[-1][1])[0]:
            parts.pop()
        found = item("".join(part for _, part in parts), NOISE, severity=severity)
        items.append(found.at(place)._replace(original=rest.strip()))
    return items


def _nested(fold: folds.Fold) -> Item:
    inner = fold.inner.strip()
    place = re.match(rf"`{PLACE}`", inner) or re.match(r"`(?P<path>[^`\s]+)`(?=\n)", inner)
    title = re.sub(r"</?(?:picture|source|img)\b[^<>]*>", "", fold.summary)
    found = item(inner[place.end() :] if place else inner, NOISE, title=title.strip())
    return found.at(place)._replace(severity=grade(first(_BADGE, fold.summary), LEVELS))


def _links(text: str) -> list[Item]:
    """The overview's lists hold the title and the severity that the threads lack."""
    items = []
    for line in re.findall(r"(?m)^[-*] .*", folds.outline(text)):
        if link := re.search(r"\]\([^()\s\]]*#discussion_r(\d{1,18})\)", line):
            title = as_title(line[: link.start()].partition("[")[2])
            items.append(Item(title, "", grade(first(_BADGE, line), LEVELS), original=line, thread_id=int(link[1])))
    return items


ADAPTER = Adapter(lambda text: item(text, NOISE), post, NOISE)
