"""The plain severity marks that many bots share. A word counts only where it is set as a label."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Severity
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import LEVELS, PRIORITIES, Point, Scale, first, grade, point
from sweeploop.reviewers.prose import Noise

WORDS: Scale = {
    **PRIORITIES,
    **LEVELS,
    "blocker": "critical",
    "major": "high",
    "important": "high",
    "error": "high",
    "moderate": "medium",
    "warning": "medium",
    "minor": "medium",
    "trivial": "low",
    "info": "low",
    "nit": "low",
    "nitpick": "low",
}
_DOTS: Scale = {"🔴": "high", "🟠": "high", "🟡": "medium", "🔵": "low", "🟢": "low"}

_ICON = r"(?::\w{1,30}:|[^\x00-\x7f\w]{1,3}) ?"
_WORD = r"(?P<word>\w{2,10})(?: (?:risk|severity|priority|issue|bug))?"
_FORMS = (
    rf"(?P<open>\*\*)?[\[(`]{_WORD}(?:[\])]|(?<=\d)`)(?!\()",  # [P1] Title, or **(P1) Title**
    rf"(?P<open>\*\*)?\[\w{{1,20}}\] ?\[{_WORD}\](?!\()",  # [Security][High] Title
    rf"(?:\*\*)?\w{{1,20}} \({_WORD}\)(?::\*\*|\*\*:|:)",  # **Bug (high):** Title
    rf"(?:\*\*|<b>)(?:{_ICON})?{_WORD}:?(?:\*\*|</b>)(?::|(?! (?-i:[a-z])))",  # **Warning:** Title
    rf"(?P<open>\*\*)?(?:{_ICON})?{_WORD}(?::| [-–—·](?= )|(?:</sub>)?$)",  # P2: Title
)
_LINE = (
    r"(?im)^[^\w\n]{0,8}(?:<\w{1,9}>){0,3}(?:Severity|Priority)(?: level)?\*{0,2}:(?:</\w{1,9}>|[^\w\n]){0,12}(\w+)"
    r"(?:[^\w\n]*$|\*{0,2} [|·] \**\w{1,20}\**:[^.\n]{0,80}$)"
)
_BOX = r"\A> ?\[!\w+\]\s*"
_PICTURE = r"!\[([^\[\]\n]*)\]|<img\b[^<>]*>"


def marked(text: str, noise: Noise, scale: Scale = WORDS) -> Point:
    """A finding, graded by the label that opens it, a "Severity:" line, or its first picture."""
    shown = prose.visible(text, noise)
    if re.match(_BOX, shown):
        shown = markdown.unquote(re.sub(_BOX, "", shown))
    shown = re.sub(r"\A<h\d>\s*([^\n]{1,400}?)</h\d>", r"# \1\n", shown)
    severity, shown = _leading(shown, scale)
    line = re.search(_LINE, markdown.mask(shown))
    if line and grade(line[1], scale) != "unknown":
        severity, shown = grade(line[1], scale), markdown.cut(shown, [line.span()])
    if severity == "unknown":
        severity = _pictured(text, scale)
    return point(shown, noise, severity=severity)


def _leading(text: str, scale: Scale) -> tuple[Severity, str]:
    """The grade that opens the text, and the text without it."""
    for form in _FORMS:
        label = re.match(rf"(?im)(?P<heading>#+ )?(?:<sub>)?(?:{_ICON})?{form}[ \t]*(?:[-–—·|] )?", text)
        if label and grade(label["word"], scale) != "unknown":
            title, _, rest = text[label.end() :].partition("\n")
            reopened = (label["heading"] or "") + (label.groupdict().get("open") or "")
            if not title.strip("* "):
                reopened = title = ""
            return grade(label["word"], scale), f"{reopened}{title}\n{rest}"
    if text[:1] in _DOTS:
        return _DOTS[text[0]], text[1:]
    return "unknown", text


def _pictured(text: str, scale: Scale) -> Severity:
    """By the text or file name of a picture that stands before the first word."""
    text = markdown.without(text, "comment")
    picture = re.search(_PICTURE, markdown.mask(text))
    if not picture or re.search(r"\w", re.sub(r"<[^<>]*>", "", text[: picture.start()])):
        return "unknown"
    name = picture[1] or first(r'alt="([^"]+)"', picture[0]) or first(r'/([\w-]+)\.\w+["?]', picture[0])
    grades = (grade(word, scale) for word in re.split(r"[\W_]", name or ""))
    return next((found for found in grades if found != "unknown"), "unknown")
