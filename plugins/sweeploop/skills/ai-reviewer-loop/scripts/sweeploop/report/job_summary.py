"""The action's result, as a job summary and as lines for the log.

The summary is Markdown, but every block of it is HTML with no blank line inside. Markdown is not read there, so
escaping for HTML is all that it takes to keep a bot's text as text.
"""

from __future__ import annotations

from collections.abc import Sequence

from sweeploop import words
from sweeploop.model import SEVERITIES, Json
from sweeploop.report import text
from sweeploop.report.page.markup import Html, join, tag

MOST_ROWS = 100  # with the widths below, this stays under the 1 MiB that GitHub shows of a step's summary
_BODY_WIDTH = 600
_TITLES = {
    "clean": "✅ Clean",
    "filtered": "✅ Clean, but for what the filters hide",
    "findings": "❌ Findings are open",
    "unconfirmed": "⏳ Not confirmed clean",
    "no_reviewer": "⏳ No AI reviewer yet",
    "skipped": "Nothing to do",
    "dry_run": "Dry run",
    "waiting": "⏳ Still waiting for a review",
    "error": "❌ sweeploop failed",
}


def page(result: Json) -> str:
    findings = result.get("open", [])
    rows = [_finding(finding, result) for finding in findings[:MOST_ROWS]]
    warnings = [_warning(warning, result) for warning in result.get("warnings", ())]
    reviewers = [_reviewer(entry) for entry in result.get("reviewers", ())]
    blocks = [
        tag("h2", _title(result)),
        tag("p", _line(result["message"], 1000)),
        _list([_line(option, 1000) for option in advice(result)]),
        _list(warnings),
        _table(("Severity", "Finding", "Where", "Reviewer"), rows),
    ]
    if len(findings) > MOST_ROWS:
        blocks.append(tag("p", f"And {len(findings) - MOST_ROWS} more, none of them more severe."))
    blocks.append(_table(("Reviewer", "On this commit", "Note"), reviewers))
    if result.get("merge"):
        blocks += _merge(result["merge"])
    if "counts" in result:
        blocks.append(_footer(result))
    return "\n\n".join(filter(None, blocks)) + "\n"


def log(result: Json) -> str:
    rows = [
        [f["severity"], words.one_line(_place(f)), words.one_line(f["title"]), f["reviewer"], f["id"]]
        for f in result.get("open", ())
    ]
    lines = [result["message"], text.table(rows), *advice(result), result.get("brief")]
    return words.printable("\n".join(filter(None, lines)))


def advice(result: Json) -> list[str]:
    """What a person can do about it."""
    if "error" in result:
        return [result["error"]["fix"]]
    return list(result.get("next", {}).get("options", ()))


def _title(result: Json) -> str:
    if result["status"] == "ok":
        return _TITLES[result["verdict"]]
    return _TITLES.get(result["status"], "✋ This needs a person")


def _warning(warning: Json, result: Json) -> str:
    return join("⚠️ ", _link(warning["message"], warning.get("url"), result))


def _merge(merge: Json) -> list[str]:
    if merge["ready"]:
        return [tag("h3", "Ready to merge")]
    blockers = [_line(blocker["message"], 1000) for blocker in merge["blockers"]]
    return [tag("h3", "Not ready to merge"), _list(blockers)]


def _finding(finding: Json, result: Json) -> list[str]:
    state = finding["state"]
    if finding.get("needs_person"):
        state = "needs a person"
    title = join(_line(finding["title"]), state != "open" and tag("em", f" ({state})"))
    body = _line(finding["body"], _BODY_WIDTH)
    if body:
        title = tag("details", tag("summary", title), body)
    return [
        finding["severity"],
        title,
        _link(_place(finding) or "the review", finding.get("url"), result),
        _line(finding["reviewer"]),
    ]


def _reviewer(entry: Json) -> list[str]:
    note = entry.get("note", "")
    if "retry_at" in entry:
        note += f" It can be asked again at {entry['retry_at']}."
    return [_line(entry["name"]), entry["state"].replace("_", " "), _line(note)]


def _footer(result: Json) -> Html:
    pr = result["pr"]
    decided = {name: number for name, number in result["counts"].items() if name not in SEVERITIES}
    parts = [_link(f"{pr['repo']}#{pr['number']} at {pr['head'][:7]}", pr["url"], result)]
    for label, counts in (("Answered", decided), ("Not listed", result["left_out"])):
        listed = [f"{number} {name.replace('_', ' ')}" for name, number in counts.items() if number]
        if listed:
            parts.append(f" · {label}: {', '.join(listed)}")
    return tag("p", parts, "url" in result and [" · ", _link("The receipt", result["url"], result)])


def _place(finding: Json) -> str:
    return words.place(finding.get("path"), finding.get("line"))


def _line(value: str, width: int = 200) -> str:
    """A blank line would end the block of HTML."""
    return words.one_line(words.printable(value), width)


def _link(label: str, url: str | None, result: Json) -> str:
    """Only to the pull request itself."""
    if url and "pr" in result and url.startswith(result["pr"]["url"]):
        return tag("a", _line(label), href=_line(url, 400))
    return _line(label, 400)


def _list(items: Sequence[str]) -> str:
    if not items:
        return ""
    return tag("ul", [tag("li", item) for item in items[:MOST_ROWS]])


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    if not rows:
        return ""
    used = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    lines = [[tag("th", headings[index], align="left") for index in used]]
    lines += [[tag("td", row[index]) for index in used] for row in rows]
    return tag("table", [tag("tr", line) for line in lines])
