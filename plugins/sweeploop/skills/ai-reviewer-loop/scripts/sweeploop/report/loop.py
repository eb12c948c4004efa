"""The loop's results as terminal text."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report.text import Style, page, table


def status(result: Json, style: Style) -> str:
    runs = [_run_row(run, style) for run in result.get("runs", ())]
    pulls = [_pull_request(entry, style) for entry in result.get("pull_requests", ())]
    about_one = [show(result, style) for show in (_facts, _reviewers, merge, _trend)]
    return page(result, style, table(runs), *pulls, *about_one)


def fetched(result: Json, style: Style) -> str:
    listed = [finding(entry, style) for entry in result.get("findings", ())]
    known = ""
    if "known" in result:
        known = style.wrap(f"Known reviewers: {', '.join(result['known'])}", 2)
    return page(result, style, _facts(result, style), _reviewers(result, style), known, *listed)


def pushed(result: Json, style: Style) -> str:
    rows = [[words.place(change["path"], change.get("line")), change["what"]] for change in result.get("weakened", ())]
    return page(result, style, table(rows), _facts(result, style))


def question(result: Json, style: Style) -> str:
    said = result.get("answer") or result.get("comment", "")
    return page(result, style, style.wrap(said, 2), style.paint(result.get("url", ""), "dim"))


def finding(entry: Json, style: Style) -> str:
    span = "-".join(str(entry[key]) for key in ("start_line", "line") if key in entry)
    place = ":".join(filter(None, [entry.get("path"), span]))
    about = [style.paint(place, "cyan"), style.paint(f"{entry['reviewer']} {entry['id']}", "dim")]
    if entry["state"] != "open":
        about.append(style.state(entry["state"]))
    gap = " " * (10 - len(entry["severity"]))
    lines = [f"{style.state(entry['severity'])}{gap}{style.paint(entry['title'], 'bold')}"]
    lines += [" " * 10 + "  ".join(filter(None, about)), style.wrap(entry["body"], 10)]
    if "suggestion" in entry:
        lines += [style.paint(f"{' ' * 10}+ {line}", "green") for line in entry["suggestion"].splitlines()]
    remarks = [f"{reply['author']}: {words.one_line(reply['body'], 400)}" for reply in entry.get("replies", ())]
    if "reopened" in entry:
        remarks.append(f"Open again: {entry['reopened']}.")
    if earlier := entry.get("earlier"):
        remarks.append(f"Was {earlier['decision']} on {earlier['date']}: {earlier['reason']}")
    lines += [style.paint(style.wrap(f"> {remark}", 10), "yellow") for remark in remarks]
    for key in ("url", "hunk", "original"):
        if key in entry:
            lines += [f"\n{style.paint(key, 'bold')}", entry[key]]
    return "\n".join(filter(None, lines))


def _run_row(run: Json, style: Style) -> list[str]:
    progress = [run["elapsed"], words.count(run["rounds_used"], "round"), f"{run['undecided']} undecided"]
    return [run["pr"], *progress, style.paint(run["checkout"], "dim")]


def _pull_request(entry: Json, style: Style) -> str:
    pr = entry["pr"]
    name = style.paint(f"{pr['repo']}#{pr['number']}", "bold")
    heading = f"{name}  {words.one_line(pr['title'], 70)}"
    if "error" in entry:
        return f"{heading}\n{style.wrap('error: ' + entry['error']['message'], 2)}"
    facts, step = entry["merge"], entry["next"]
    readiness = _readiness(facts, style)
    codes = dict.fromkeys(blocker["code"].replace("_", " ") for blocker in facts.get("blockers", ()))
    if codes:
        readiness += f": {', '.join(codes)}"
    standing = [style.state(entry["verdict"]), _counts(entry["open"]), readiness]
    lines = [heading, "  " + "  ".join(filter(None, standing))]
    if step["action"] != "finish" or codes:
        lines.append(style.wrap(f"Next: {step['action']}  {step['reason']}", 2))
    return "\n".join(lines)


def merge(result: Json, style: Style) -> str:
    facts = result.get("merge")
    if not facts:
        return ""
    lines = [f"  {_readiness(facts, style)}"]
    for blocker in facts["blockers"]:
        lines.append(f"    - {blocker['message']}")  # not wrapped: it may end in a command
    return "\n".join(lines)


def _readiness(facts: Json, style: Style) -> str:
    said = style.paint("not ready to merge", "yellow")
    if facts.get("ready"):
        said = style.paint("ready to merge", "green")
    if facts.get("queued"):
        return f"{said} (in the merge queue)"
    if facts.get("auto_merge"):
        return f"{said} (auto-merge is armed)"
    return said


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())


def _facts(result: Json, style: Style) -> str:
    rounds, pr, run = result.get("rounds"), result.get("pr"), result.get("run")
    rows = {
        "verdict": style.state(result.get("verdict", "")),
        "head": pr and f"{pr['head'][:7]}  {style.paint(pr['url'], 'dim')}",
        "rounds": rounds and f"{rounds['used']} of {rounds['cap']} used",
        "open": _counts(result.get("open", {})),
        "left out": _counts(result.get("left_out", {})),
        "run": run and f"open since {run['started_at']}",
    }
    return table([[style.paint(name, "dim"), value] for name, value in rows.items() if value])


def _reviewers(result: Json, style: Style) -> str:
    def remark(entry: Json) -> str:
        asked_by = ""
        if "open" in entry:
            asked_by = f"{entry['open']} open; asked by {entry['trigger'] or 'nothing known'}"
        return style.paint("; ".join(filter(None, [asked_by, entry.get("note")])), "dim")

    return table([[entry["name"], style.state(entry["state"]), remark(entry)] for entry in result.get("reviewers", ())])


def _trend(result: Json, style: Style) -> str:
    if "trend" not in result:
        return ""
    names = ("after round", "new", "carried over", "recurred", "diff lines")
    heading = [style.paint(name, "dim") for name in names]
    return table([heading, *(list(row.values()) for row in result["trend"])])
