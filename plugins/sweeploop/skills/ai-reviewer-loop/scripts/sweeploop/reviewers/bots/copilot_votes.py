"""The one-line findings, such as "Moderate (2 votes): ...", in a Copilot overview's file table and bullets.

Most of them retell a thread or a suppressed comment in other words. Some are stated nowhere else.
"""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import LEVELS, PLACE, Point, Scale, grade, point
from sweeploop.reviewers.prose import Noise

_VOTE = r"(?:\*\*)?\b([A-Za-z]{1,20}) \(\d{1,3} votes?(?: each)?\)(?::\*\*|\*\*:|:)"
_GRADES: Scale = {**LEVELS, "critical": "high", "moderate": "medium", "minor": "low", "nit": "low"}
_BARE_PATH = r"[|*-] *`?(?P<path>[^\s`|]{1,300})(?:`| *\|)"


def read(text: str, others: list[Point]) -> list[Point]:
    """Those that retell none of the review's `others`."""
    untold = [(other.path, _stems(other)) for other in others if not other.closed]
    found = []
    for line in re.finditer(r"(?m)^(?:\||[-*] ).*", markdown.mask(text)):
        for vote in _in_line(text[line.start() : line.end()]):
            said = _stems(vote)
            for path, stems in untold[: prose.MOST_RETOLD]:
                same_file = path is None or vote.path in (None, path)
                if same_file and prose.retells(said, stems):
                    untold.remove((path, stems))
                    break
            else:
                found.append(vote)
    return found


def _stems(found: Point) -> set[str]:
    return prose.stems(f"{found.title} {found.body}")


def _in_line(line: str) -> list[Point]:
    votes = list(re.finditer(_VOTE, markdown.mask(line)))
    if not votes:
        return []
    lead = line[: votes[0].start()]
    shared_place = re.match(rf"[|*-] *`{PLACE}`", lead) or re.match(_BARE_PATH, lead)
    points = []
    for vote, rest in markdown.sections(line, votes):
        said = point(rest.strip(" |;"), Noise(), severity=grade(vote[1], _GRADES))
        place = shared_place or re.match(f"`{PLACE}`", rest.lstrip())
        points.append(said.at(place)._replace(retells="words"))
    return points
