"""Terminal text: colour, columns and wrapping."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from sweeploop import words
from sweeploop.model import Json

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_MEANINGS = {
    "green": "ok clean reviewed passed pushed up_to_date ready requested fixed posted approve",
    "red": "critical high error failed refused unverified tests_weakened capped blocked quota timed_out",
    "yellow": "medium findings unconfirmed waiting stale rate_limited paused disputed needs_human warning",
    "cyan": "low in_progress dry_run",
}
_ESCAPE = r"\x1b\[\d+m"


class Style(NamedTuple):
    colour: bool = False
    width: int = 100

    def paint(self, text: str, look: str) -> str:
        if not (self.colour and text):
            return text
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m"

    def state(self, word: str) -> str:
        """A status, state or severity, in the colour of its meaning."""
        return self.paint(word, next((look for look, known in _MEANINGS.items() if word in known.split()), "dim"))

    def wrap(self, text: str, indent: int = 0) -> str:
        import textwrap

        margin = " " * indent
        wrapper = textwrap.TextWrapper(self.width, margin, margin, break_long_words=False, break_on_hyphens=False)
        return "\n".join(wrapper.fill(line) for line in text.splitlines())


def harmless(value: Any) -> Any:
    """The same data, with every string in it printable."""
    if isinstance(value, str):
        return words.printable(value)
    if isinstance(value, dict):
        return {harmless(key): harmless(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [harmless(item) for item in value]
    return value


def table(rows: Sequence[Sequence[object]], indent: int = 2) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(_width(row[i]) for row in cells if i < len(row)) for i in range(max(map(len, cells), default=0))]
    padded = ("  ".join(cell + " " * (widths[i] - _width(cell)) for i, cell in enumerate(row)) for row in cells)
    return "\n".join((" " * indent + line).rstrip() for line in padded)


def _width(cell: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in re.sub(_ESCAPE, "", cell))


def page(result: Json, style: Style, *blocks: str) -> str:
    """The frame of every result: its message, the blocks that are not empty, then warnings and the next step."""
    headline = style.paint(result["message"], "bold")
    if result["status"] != "ok":
        headline = f"{style.state(result['status'])}  {headline}"
    warnings = "\n".join(_warning(warning, style) for warning in result.get("warnings", ()))
    return "\n\n".join(filter(None, [headline, *blocks, warnings, _next_step(result.get("next"), style)]))


def _warning(warning: Json, style: Style) -> str:
    details = " ".join(str(warning[key]) for key in ("id", "url") if warning.get(key))
    return f"{style.state('warning')}  {warning.get('message', '')} {style.paint(details, 'dim')}".rstrip()


def _next_step(step: Json | None, style: Style) -> str:
    if not step:
        return ""
    lines = [f"{style.paint('Next:', 'bold')} {style.paint(step['action'], 'cyan')}  {step.get('reason', '')}".rstrip()]
    lines += [f"  - {option}" for option in step.get("options", ())]
    for check in step.get("checks", ()):
        lines += _check(check, style)
    if step.get("command"):
        lines.append(f"  {style.paint(step['command'], 'dim')}")
    return "\n".join(lines)


def _check(check: Json, style: Style) -> list[str]:
    said = check.get("summary", "").splitlines()
    for note in check.get("annotations", ()):
        said.append(f"{words.place(note['path'], note.get('line'))}  {note.get('message', '')}")
    said += check.get("log", "").splitlines()
    heading = f"  {style.paint(check['name'], 'red')}  {check.get('url', '')}"
    return [heading.rstrip(), *(f"    {line}" for line in said)]


def failure(result: Json, style: Style) -> str:
    error = result["error"]
    explained = f"{style.state('error')}  {error['message']}\n{style.paint('fix', 'bold')}    {error['fix']}"
    return "\n\n".join(filter(None, [result.get("receipt"), explained]))
