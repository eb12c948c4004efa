"""The review panel's results, as text."""

from __future__ import annotations

import json
from collections.abc import Callable

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import health, text
from sweeploop.report.text import Style

SECTIONS = {
    "needs_you": "Needs you",
    "ready": "Ready to post",
    "running": "In progress",
    "queue": "Queued",
    "recent": "Last 7 days",
}
_VERDICT_LOOKS = {"approve": "green", "comment": "yellow", "request_changes": "red"}
_PLACEMENTS = {"inline": "", "body": "outside the diff, so in the body", "thread": "still open from before"}


def page(result: Json, style: Style) -> str:
    if "reason" in result:
        return text.page(result, style, result["fix"])
    views: dict[str, Callable[[Json, Style], list[str]]] = {
        **dict.fromkeys(("pickup", "preview", "local"), _review),
        "status": _status,
        "check": _check,
        "doctor": lambda result, style: [health.table(result["checks"], style)],
        "recap": _recap,
        "replay": _replay,
        "setup": _setup,
        "post": _post,
        "service": lambda result, _: [result.get("definition", "").strip()],
    }
    return text.page(result, style, *views.get(result["verb"], lambda *_: [])(result, style))


def _verdict(verdict: str, style: Style) -> str:
    return style.paint(verdict.replace("_", " "), _VERDICT_LOOKS[verdict])


def _trouble(trouble: Json, style: Style, indent: int) -> list[str]:
    fix = [" " * indent + style.paint(line, "dim") for line in trouble.get("fix", "").splitlines()]
    return [style.paint(style.wrap(trouble["message"], indent), "yellow"), *fix]


def _problems(result: Json, style: Style) -> str:
    lines = (line for entry in result["problems"] for line in (f"  {entry['subject']}", *_trouble(entry, style, 4)))
    return "\n".join([style.paint("Problems", "bold"), *lines]) if result["problems"] else ""


def _status(result: Json, style: Style) -> list[str]:
    items = [item for name in SECTIONS for item in result[name]]
    rows = iter(text.table([_row(item, style) for item in items]).splitlines())  # one table, so that sections align
    blocks = [_problems(result, style)]
    for name, heading in SECTIONS.items():
        lines = [line for item in result[name] for line in (next(rows), *_details(item, style))]
        blocks.append("\n".join([style.paint(heading, "bold"), *lines]) if lines else "")
    return blocks


def _row(item: Json, style: Style) -> list[str]:
    state = _verdict(item["verdict"], style) if "verdict" in item else style.state(item["state"])
    title = words.one_line(item["title"], max(20, style.width - len(item["pr"]) - 34))
    return [item["pr"], style.paint(f"round {item['round']}", "dim"), state, title]


def _details(item: Json, style: Style) -> list[str]:
    lines = _trouble(item["trouble"], style, 4) if "trouble" in item else []
    if item["state"] in ("reviewing", "checking", "held") and item["agents"]:
        rows = [
            [agent["name"], style.state(agent["state"]), style.paint(agent["log"], "dim")] for agent in item["agents"]
        ]
        lines.append(text.table(rows, 4))
    return lines


def _review(result: Json, style: Style) -> list[str]:
    if "summary" not in result:
        return []
    risk = result.get("merge_risk")
    dropped = [style.wrap(f"{entry['title']}: {entry['reason']}", 2) for entry in result.get("dropped", ())]
    return [
        style.wrap(result["summary"]),
        style.wrap(f"Merge risk: {risk['level']}. {risk['reason']}") if risk else "",
        *(_finding(finding, style) for finding in result["findings"]),
        style.paint("\n".join(["Dropped by the checker:", *dropped]), "dim") if dropped else "",
    ]


def _finding(finding: Json, style: Style) -> str:
    finders = finding["found_by"] and f"found by {words.listing(finding['found_by'])}"
    notes = [
        words.place(finding["path"], finding.get("line")),
        finders,
        _PLACEMENTS[finding.get("placement", "inline")],
    ]
    labels = [
        style.paint(finding["id"], "dim"),
        style.state(finding["severity"]),
        style.paint(finding["title"], "bold"),
    ]
    lines = [
        "  ".join(labels),
        f"  {style.paint(' · '.join(filter(None, notes)), 'dim')}",
        style.wrap(finding["body"], 2),
        style.wrap(f"Evidence: {finding['evidence']}", 2) if finding.get("evidence") else "",
        *(style.paint(f"  + {line}", "green") for line in finding.get("suggestion", "").splitlines()),
    ]
    return "\n".join(filter(None, lines))


def _post(result: Json, style: Style) -> list[str]:
    comments = (
        f"{style.paint(words.place(c['path'], c['line']), 'bold')}\n{c['body']}" for c in result.get("comments", ())
    )
    return [result.get("body", ""), *comments]


def _check(result: Json, style: Style) -> list[str]:
    rows = [[entry["pr"], style.paint(entry["action"], "cyan"), entry["reason"]] for entry in result["decisions"]]
    return [text.table(rows), _problems(result, style)]


def _setup(result: Json, style: Style) -> list[str]:
    saved = (
        f"{style.paint(result['file'], 'dim')}\n{json.dumps({'panel': result['panel']}, indent=2, ensure_ascii=False)}"
    )
    return [saved, "\n  ".join(["Your briefs:", *result["briefs"]]) if result["briefs"] else ""]


def _replay(result: Json, style: Style) -> list[str]:
    def row(step: Json) -> list[str]:
        when, action = step["at"].replace("T", " ")[:16], step["action"].replace("none", "")
        return [style.paint(when, "dim"), step["event"], step["head"][:7], style.paint(action, "cyan"), step["reason"]]

    return [text.table([row(step) for step in result["steps"]])]


def _recap(result: Json, style: Style) -> list[str]:
    counts = [point["posted"] for point in result["series"]]
    sparkline = "".join("▁▂▃▄▅▆▇█"[-(-7 * count // max(*counts, 1))] for count in counts)
    pulls = [
        f"  {pull['pr']}  {words.one_line(pull['title'], 60)}  "
        f"{' → '.join([*(_verdict(verdict, style) for verdict in pull['verdicts']), *{pull['state']} - {'open'}])}"
        f"\n{style.paint(style.wrap(pull['summary'], 4), 'dim')}"
        for pull in result["pulls"]
    ]
    reviewers = [[row["name"], row["drafted"], row["kept"], row["alone"]] for row in result["reviewers"]]
    heading = [style.paint(word, "dim") for word in ("reviewer", "drafted", "kept", "found alone")]
    posted, *others = result["figures"]
    figures = text.table([posted, ("", style.paint(sparkline, "cyan")), *others])
    return [figures, "\n".join(pulls), text.table([heading, *reviewers]) if reviewers else ""]
