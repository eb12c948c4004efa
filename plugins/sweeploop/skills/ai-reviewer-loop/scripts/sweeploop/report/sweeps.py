"""Clusters and their siblings, as text."""

from __future__ import annotations

from collections import Counter

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style

_LABELS = {"high": ("sibling", "green"), "possible": ("possible", "yellow")}


def summary(sweeps: list[Json], searched: int, skipped: dict[str, int], *, after_fix: bool) -> str:
    """A sweep's one-line message."""
    confidences = Counter(sibling["confidence"] for sweep in sweeps for sibling in sweep.get("siblings", ()))
    extras = {
        "possible": confidences["possible"],
        "more cut by --limit": sum(sweep.get("more", 0) for sweep in sweeps),
        "named by a comment": sum(len(sweep.get("named", ())) for sweep in sweeps),
        "flagged but untouched": sum(len(sweep.get("untouched", ())) for sweep in sweeps),
        "recurred": sum("recurred" in sweep for sweep in sweeps),
    }
    found = [f"{words.count(confidences['high'], 'sibling')} {'left' if after_fix else 'found'}"]
    found += [f"{number} {what}" for what, number in extras.items() if number]
    if skipped:
        found.append(f"{words.count(sum(skipped.values()), 'file')} skipped")
    return f"{words.count(len(sweeps), 'cluster')}, {words.count(searched, 'file')} searched: {', '.join(found)}."


def brief(sweeps: list[Json]) -> list[Json]:
    """For a reader who already has the findings."""
    return [_brief(sweep) for sweep in sweeps if sweep.keys() & {"siblings", "named", "untouched", "recurred"}]


def _brief(sweep: Json) -> Json:
    """Where no finding was edited nothing is new, and the reader has seen those siblings too."""
    findings = [{key: f[key] for key in ("id", "path", "line") if key in f} for f in sweep["findings"]]
    if len(sweep.get("untouched", ())) == len(findings):
        sweep = {key: value for key, value in sweep.items() if key not in ("siblings", "more", "pattern", "named")}
    return {**sweep, "findings": findings}


def page(result: Json, groups: list[Json], style: Style) -> str:
    """`groups` are clusters, or sweeps."""
    blocks = [_group(group, style) for group in groups]
    skipped = [f"{number} {reason.replace('_', ' ')}" for reason, number in result.get("skipped_files", {}).items()]
    if skipped:
        blocks.append(style.paint(f"Skipped: {', '.join(skipped)}.", "dim"))
    return text.page(result, style, *blocks)


def _group(group: Json, style: Style) -> str:
    name, title = group.get("cluster") or group["id"], words.one_line(group.get("title", ""), style.width - 16)
    labels = [style.paint(str(name), "dim"), style.state(group.get("severity", "")), style.paint(title, "bold")]
    lines = ["  ".join(filter(None, labels))]
    if group.get("recurred"):
        lines.append(f"  {style.paint('recurred', 'red')}  An earlier round swept this. Fix the cause, not the site.")
    rows = [_finding(finding, group, style) for finding in group["findings"]]
    for sibling in group.get("siblings", ()):
        rows += _sibling(sibling, style)
    rows += [_site(style.paint("named", "cyan"), site, style) for site in group.get("named", ())]
    if group.get("siblings"):
        lines.append(f"  {style.paint('pattern ', 'dim')}  {group['pattern']}")
    lines.append(text.table(rows))
    if group.get("more"):
        lines.append(f"  and {group['more']} more; raise --limit to see them")
    if group.get("reason"):
        lines.append(style.paint(style.wrap(group["reason"], 2), "dim"))
    return "\n".join(filter(None, lines))


def _finding(finding: Json, group: Json, style: Style) -> list[str]:
    notes = [finding.get("id"), finding.get("reviewer"), finding.get("state") != "open" and finding.get("state")]
    label = style.paint("flagged ", "dim")
    if finding.get("id") in group.get("untouched", ()):
        label = style.paint("unedited", "yellow")
    place = words.place(finding.get("path"), finding.get("line")) or "(no file)"
    return [label, place, style.paint("  ".join(str(note) for note in notes if note), "dim")]


def _sibling(sibling: Json, style: Style) -> list[list[str]]:
    label, why = style.paint(*_LABELS[sibling["confidence"]]), sibling["why"]
    if sibling.get("preexisting"):
        why += "; older than this pull request"
    return [_site(label, sibling, style), ["", "", style.paint(why, "dim")]]


def _site(label: str, site: Json, style: Style) -> list[str]:
    place = words.place(site["path"], site.get("start_line") or site["line"])
    return [label, place, words.one_line(site["code"], max(style.width - len(place) - 16, 40))]


def stated(result: Json, style: Style) -> str:
    """What stated patterns found."""
    blocks = []
    for number, sweep in enumerate(result["sweeps"], 1):
        heading = style.paint(f"Pattern {number}", "bold")
        lines = [f"{heading}  {style.paint(' '.join(sweep['findings']), 'dim')}".rstrip()]
        for sibling in sweep["siblings"]:
            place = words.place(sibling["path"], sibling.get("start_line") or sibling["line"])
            lines.append(f"  {style.paint(place, 'green')}  {style.paint(sibling.get('in', ''), 'dim')}".rstrip())
            if sibling.get("preexisting"):
                lines.append(style.paint("      (older than this pull request)", "dim"))
            lines += [f"      {line}" for line in sibling["code"].split("\n")]
        if sweep["more"]:
            lines.append(f"  and {sweep['more']} more; raise --limit to see them")
        elif not sweep["siblings"]:
            lines.append("  no other site")
        blocks.append("\n".join(lines))
    return text.page(result, style, *blocks)
