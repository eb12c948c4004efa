"""The one-line findings, such as "Moderate (2 votes): ...", in a Copilot overview's file table and bullets.

Most of them retell a thread or a suppressed comment in other words. Some are stated nowhere else.
"""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import LEVELS, PLACE, Item, grade, item
from sweeploop.reviewers.prose import Noise

_VOTE = r"(?:\*\*)?\b([A-Za-z]{1,20}) \(\d{1,3} votes?(?: each)?\)(?::\*\*|\*\*:|:)"
_GRADES = {**LEVELS, "critical": "high", "moderate": "medium", "minor": "low", "nit": "low"}


def read(text: str, others: list[Item]) -> list[Item]:
    """Those that retell none of the review's `others`."""
    told = [(other.path, prose.stems(other.title + " " + other.body)) for other in others if not other.closed]
    found = []
    for line in re.finditer(r"(?m)^(?:\||[-*] ).*", markdown.mask(text)):
        for vote in _in_line(text[line.start() : line.end()]):
            said = prose.stems(f"{vote.title} {vote.body}")
            same_file = (
                n for n, (path, _) in enumerate(told[: prose.MOST_RETOLD]) if path in (None, vote.path or path)
            )
            if (twin := next((n for n in same_file if prose.retells(said, told[n][1])), None)) is None:
                found.append(vote)
            else:
                del told[twin]
    return found


def _in_line(line: str) -> list[Item]:
    votes = list(re.finditer(_VOTE, markdown.mask(line)))
    if not votes:
        return []
    lead = line[: votes[0].start()]
    place = re.match(rf"[|*-] *`{PLACE}`", lead) or re.match(r"[|*-] *`?(?P<path>[^\s`|]{1,300})(?:`| *\|)", lead)
    items = []
    for vote, rest in markdown.sections(line, votes):
        said = item(rest.strip(" |;"), Noise(), severity=grade(vote[1], _GRADES))
        items.append(said.at(place or re.match(f"`{PLACE}`", rest.lstrip()))._replace(retells="words"))
    return items
