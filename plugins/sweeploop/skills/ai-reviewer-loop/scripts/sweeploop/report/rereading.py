"""A reread fix and the repository's rules, as text."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style


def checked(result: Json, style: Style) -> str:
    blocks = [_note(note, style) for note in result["notes"]]
    blocks += [_finding(finding, style) for finding in result.get("findings", ())]
    if "brief" in result:
        blocks.append(f"{style.paint('brief', 'dim')}  {result['brief']}")
    return text.page(result, style, *blocks)


def rules(result: Json, style: Style) -> str:
    return text.page(result, style, *(_rule(rule, style) for rule in result["rules"]))


def _note(note: Json, style: Style) -> str:
    place = style.paint(words.place(note["path"], note.get("line")), "cyan")
    lines = [f"{place}  {note.get('code', '')}".rstrip(), style.wrap(note["message"], 2)]
    if "more" in note:
        lines.append(f"  It matches in {words.count(note['more'], 'more place')}.")
    return "\n".join(lines)


def _finding(finding: Json, style: Style) -> str:
    place = style.paint(words.place(finding["path"], finding.get("line")), "cyan")
    heading = f"{place}  {style.state(finding['severity'])}  {style.paint(finding['title'], 'bold')}"
    return f"{heading}\n{style.wrap(finding['body'], 2)}"


def _rule(rule: Json, style: Style) -> str:
    whose = "the team's" if rule["source"] == "team" else "yours"
    heading = f"{style.paint(rule['id'], 'cyan')}  {style.paint(rule['title'], 'bold')}  {style.paint(whose, 'dim')}"
    shown = {**rule, "files": ", ".join(rule.get("files", ()))}
    keys = [key for key in ("like", "unless", "within", "files", "tests") if shown.get(key)]
    return f"{heading}\n{text.table([[style.paint(key, 'dim'), shown[key]] for key in keys], 8)}"
