"""The loop's results as terminal text."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report.text import Style, page, table

_CLOSING_LISTS = {
    "needs_person": "Needs a person",
    "left_by_cap": "Left because of the cap",
    "left_open": "Left open",
    "unconfirmed_fixes": "Fixed, but not yet confirmed",
    "not_changed": "Declined or deferred",
}


def status(result: Json, style: Style) -> str:
    runs = [_run_row(run, style) for run in result.get("runs", ())]
    return page(result, style, table(runs), _facts(result, style), _reviewers(result, style), _trend(result, style))


def fetched(result: Json, style: Style) -> str:
    listed = [finding(entry, style) for entry in result.get("findings", ())]
    known = style.wrap(f"Known reviewers: {', '.join(result['known'])}", 2) if "known" in result else ""
    return page(result, style, _facts(result, style), _reviewers(result, style), known, *listed)


def pushed(result: Json, style: Style) -> str:
    rows = [[words.place(change["path"], change.get("line")), change["what"]] for change in result.get("weakened", ())]
    return page(result, style, table(rows), _facts(result, style))


def answered(result: Json, style: Style) -> str:
    rows = [
        [style.paint(a["id"], "dim"), style.state(a["decision"]), a["place"], a["title"], style.paint(a["done"], "dim")]
        for a in result.get("answers", ())
    ]
    refused = [[entry["id"], entry["reason"]] for entry in result.get("refused", ())]
    return page(result, style, table(rows), table(refused))


def receipt(result: Json, style: Style) -> str:
    blocks = [
        "\n".join([style.paint(title, "bold"), table([_closing_row(entry, style) for entry in result[key]])])
        for key, title in _CLOSING_LISTS.items()
        if key in result
    ]
    linked = {**result, "message": f"{result['message']} {result.get('url', '')}".rstrip()}
    return page(linked, style, result.get("receipt", ""), *blocks)


def question(result: Json, style: Style) -> str:
    said = result.get("answer") or result.get("comment", "")
    return page(result, style, style.wrap(said, 2), style.paint(result.get("url", ""), "dim"))


def finding(entry: Json, style: Style) -> str:
    span = "-".join(str(entry[key]) for key in ("start_line", "line") if key in entry)
    place = ":".join(filter(None, [entry.get("path"), span]))
    state = "" if entry["state"] == "open" else style.state(entry["state"])
    about = [style.paint(place, "cyan"), style.paint(f"{entry['reviewer']} {entry['id']}", "dim"), state]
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


def _closing_row(entry: Json, style: Style) -> list[str]:
    place = style.paint(words.place(entry["path"], entry["line"]), "cyan")
    said = entry["options"] or entry.get("reason")
    return [style.state(entry["severity"]), place, ": ".join(filter(None, [entry["title"], said]))]


def _facts(result: Json, style: Style) -> str:
    def counts(key: str) -> str:
        return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in result.get(key, {}).items())

    rounds, pr, run = result.get("rounds"), result.get("pr"), result.get("run")
    rows = {
        "verdict": style.state(result.get("verdict", "")),
        "head": pr and f"{pr['head'][:7]}  {style.paint(pr['url'], 'dim')}",
        "rounds": rounds and f"{rounds['used']} of {rounds['cap']} used",
        "open": counts("open"),
        "left out": counts("left_out"),
        "run": run and f"open since {run['started_at']}",
    }
    return table([[style.paint(name, "dim"), value] for name, value in rows.items() if value])


def _reviewers(result: Json, style: Style) -> str:
    def remark(entry: Json) -> str:
        asked_by = f"{entry['open']} open; asked by {entry['trigger'] or 'nothing known'}" if "open" in entry else ""
        return style.paint("; ".join(filter(None, [asked_by, entry.get("note")])), "dim")

    return table([[entry["name"], style.state(entry["state"]), remark(entry)] for entry in result.get("reviewers", ())])


def _trend(result: Json, style: Style) -> str:
    heading = [style.paint(name, "dim") for name in ("after round", "new", "carried over", "recurred", "diff lines")]
    return table([heading, *(list(row.values()) for row in result["trend"])]) if "trend" in result else ""
