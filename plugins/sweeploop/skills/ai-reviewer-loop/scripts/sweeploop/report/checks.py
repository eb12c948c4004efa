"""Profiles and the results of their checks, for a terminal."""

from __future__ import annotations

from sweeploop import clock, words
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style
from sweeploop.verify.profiles import DEFAULT_TIMEOUT

_BASELINE = {
    "old": "It failed the same way before this run.",
    "new": "It did not fail this way before this run.",
    "mixed": "Some of its failures are older than this run, and some are new.",
    "unclear": "It failed before this run too, but not recognisably the same way.",
}


def proposal(result: Json, style: Style) -> str:
    blocks = []
    saved = result.get("profile") or {}
    if saved.get("checks"):
        about = saved["source"]
        if saved.get("parallel"):
            about += ", side by side"
        blocks.append(f"Profile ({about})\n{_checks(saved, style)}")
    if result.get("detected"):
        blocks.append(f"Detected\n{_checks({'checks': result['detected']}, style)}")
    if result.get("passed_over"):
        rows = [(each["command"], _folder(each), each["why"]) for each in result["passed_over"]]
        blocks.append(f"Passed over\n{text.table(rows)}")
    if result.get("options"):
        options = [_option(option, style) for option in result["options"]]
        blocks.append("\n".join(["Choose one", *options]))
    return text.page(result, style, *blocks)


def results(result: Json, style: Style) -> str:
    checks = result.get("checks", [])
    blocks = [text.table([_row(check, style) for check in checks])]
    if result.get("left_out"):
        left_out = f"Checked on the commit alone, without {words.listing(result['left_out'])}."
        blocks.append(style.paint(left_out, "dim"))
    blocks += [_failure(check, style) for check in checks if "log" in check]
    return text.page(result, style, *blocks)


def _option(option: Json, style: Style) -> str:
    return f"  {style.paint(option['label'], 'cyan')}\n    {style.paint(option['command'], 'dim')}"


def _folder(check: Json) -> str:
    folder = check.get("working_directory", ".")
    return "" if folder == "." else f"in {folder}"


def _checks(profile: Json, style: Style) -> str:
    rows = []
    for check in profile["checks"]:
        notes = [_folder(check)]
        if not check["required"]:
            notes.append("optional")
        timeout = check.get("timeout_seconds") or profile.get("timeout_seconds") or DEFAULT_TIMEOUT
        if timeout != DEFAULT_TIMEOUT:
            notes.append(f"at most {clock.duration(timeout)}")
        noted = style.paint(", ".join(filter(None, notes)), "dim")
        rows.append((check["name"], words.one_line(check["command"]), noted))
    return text.table(rows)


def _row(check: Json, style: Style) -> list[str]:
    name, command = check["name"], style.paint(words.one_line(check["command"]), "dim")
    if not check["required"]:
        name += " (optional)"
    if "status" not in check:  # a dry run
        return [name, command]
    return [style.state(check["status"]), name, _time(check), command]


def _time(check: Json) -> str:
    if check.get("reused"):
        return "earlier"
    if check["seconds"] < 60:
        return f"{check['seconds']:.1f}s"
    return clock.duration(check["seconds"])


def _failure(check: Json, style: Style) -> str:
    ending = f"exit code {check['exit_code']}" if "exit_code" in check else "timed out"
    lines = [style.paint(f"{check['name']}: {ending}", "bold")]
    bar = style.paint("│", "dim")
    lines += [f"  {bar} {line}".rstrip() for line in check.get("tail", "").splitlines()]
    if "waived" in check:
        lines.append(f"  Waived: {check['waived']}")
    if "baseline" in check:
        baseline = check["baseline"]
        lines.append(f"  {_BASELINE[baseline['verdict']]}")
        for age in ("new", "old"):
            lines += [f"    {age}  {name}" for name in baseline.get(age, ())]
    return "\n".join([*lines, f"  Full log: {style.paint(check['log'], 'dim')}"])
