"""The review panel's results, as text."""

from __future__ import annotations

import json
import math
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
_PLACEMENTS = {"inline": "", "body": "in the review's body", "thread": "still open from before"}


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
    message = trouble["message"]
    if trouble.get("post_failed"):
        message = f"The post failed. {message}"
    fix = [" " * indent + style.paint(line, "dim") for line in trouble["fix"].splitlines()]
    return [style.paint(style.wrap(message, indent), "yellow"), *fix]


def _under(heading: str, lines: list[str]) -> str:
    """Nothing, if there are no lines."""
    if not lines:
        return ""
    return "\n".join([heading, *lines])


def _problems(result: Json, style: Style) -> str:
    lines = []
    for problem in result["problems"]:
        lines += [f"  {problem['subject']}", *_trouble(problem, style, 4)]
    return _under(style.paint("Problems", "bold"), lines)


def _status(result: Json, style: Style) -> list[str]:
    cells = []
    for name in SECTIONS:
        cells += [_row(item, style) for item in result[name]]
    rows = iter(text.table(cells).splitlines())  # one table, so that sections align
    blocks = [_problems(result, style)]
    for name, heading in SECTIONS.items():
        lines = []
        for item in result[name]:
            lines += [next(rows), *_details(item, style)]
        blocks.append(_under(style.paint(heading, "bold"), lines))
    if result["posts_itself"]:
        blocks.append(f"Reviews post themselves in {words.listing(result['posts_itself'])}.")
    return blocks


def _row(item: Json, style: Style) -> list[str]:
    state = style.state(item["state"])
    if "verdict" in item and not item.get("in_flight"):
        state = _verdict(item["verdict"], style)
    title = words.one_line(item["title"], max(20, style.width - len(item["pr"]) - 34))
    return [item["pr"], style.paint(f"round {item['round']}", "dim"), state, title]


def _details(item: Json, style: Style) -> list[str]:
    lines = []
    if "trouble" in item:
        lines += _trouble(item["trouble"], style, 4)
    elif item.get("restarts"):
        lines.append(f"    The author pushed, so the round restarted at {item['head'][:7]}.")
    if item["state"] in ("reviewing", "checking", "held") and item["agents"]:
        lines.append(text.table([_agent(agent, style) for agent in item["agents"]], 4))
    return lines


def _agent(agent: Json, style: Style) -> list[str]:
    return [agent["name"], style.state(agent["state"]), style.paint(agent["log"], "dim")]


def _review(result: Json, style: Style) -> list[str]:
    if "summary" not in result:
        return []
    blocks = [style.wrap(result["summary"])]
    risk = result.get("merge_risk")
    if risk:
        blocks.append(style.wrap(f"Merge risk: {risk['level']}. {risk['reason']}"))
    blocks += [_finding(finding, style) for finding in result["findings"]]
    omitted = result.get("left_out", ())
    aside = [_finding(finding, style) for finding in omitted if finding["id"] in result["set_aside"]]
    left_out = [f"  {one['id']}  {one['title']}" for one in omitted if one["id"] not in result["set_aside"]]
    blocks.append(_under("Your words that fit no finding on this commit (`post --keep ID` posts one):", aside))
    dropped = [style.wrap(f"{entry['title']}: {entry['reason']}", 2) for entry in result.get("dropped", ())]
    blocks.append(style.paint(_under("Left out by you (`post --keep ID` puts one back):", left_out), "dim"))
    blocks.append(style.paint(_under("Dropped by the checker:", dropped), "dim"))
    return blocks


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
    ]
    if finding.get("evidence"):
        lines.append(style.wrap(f"Evidence: {finding['evidence']}", 2))
    lines += [style.paint(f"  + {line}", "green") for line in finding.get("suggestion", "").splitlines()]
    return "\n".join(lines)


def _post(result: Json, style: Style) -> list[str]:
    blocks = [result.get("body", "")]
    for comment in result.get("comments", ()):
        place = words.place(comment["path"], comment["line"])
        blocks.append(f"{style.paint(place, 'bold')}\n{comment['body']}")
    return blocks


def _check(result: Json, style: Style) -> list[str]:
    rows = [[entry["pr"], style.paint(entry["action"], "cyan"), entry["reason"]] for entry in result["decisions"]]
    return [text.table(rows), _problems(result, style)]


def _setup(result: Json, style: Style) -> list[str]:
    saved = json.dumps({"panel": result["panel"]}, indent=2, ensure_ascii=False)
    briefs = [f"  {brief}" for brief in result["briefs"]]
    return [f"{style.paint(result['file'], 'dim')}\n{saved}", _under("Your briefs:", briefs)]


def _replay(result: Json, style: Style) -> list[str]:
    def row(step: Json) -> list[str]:
        when, action = step["at"].replace("T", " ")[:16], step["action"].replace("none", "")
        return [style.paint(when, "dim"), step["event"], step["head"][:7], style.paint(action, "cyan"), step["reason"]]

    return [text.table([row(step) for step in result["steps"]])]


def _recap(result: Json, style: Style) -> list[str]:
    counts = [point["posted"] for point in result["series"]]
    most = max(*counts, 1)
    sparkline = "".join("▁▂▃▄▅▆▇█"[math.ceil(7 * count / most)] for count in counts)
    posted, *others = result["figures"]
    blocks = [text.table([posted, ("", style.paint(sparkline, "cyan")), *others])]
    blocks.append("\n".join(_recapped_pull(pull, style) for pull in result["pulls"]))
    if result["reviewers"]:
        heading = [style.paint(word, "dim") for word in ("reviewer", "drafted", "kept", "found alone")]
        rows = [[row["name"], row["drafted"], row["kept"], row["alone"]] for row in result["reviewers"]]
        blocks.append(text.table([heading, *rows]))
    return blocks


def _recapped_pull(pull: Json, style: Style) -> str:
    story = [_verdict(verdict, style) for verdict in pull["verdicts"]]
    if pull["state"] != "open":
        story.append(pull["state"])
    summary = style.paint(style.wrap(pull["summary"], 4), "dim")
    return f"  {pull['pr']}  {words.one_line(pull['title'], 60)}  {' → '.join(story)}\n{summary}"
