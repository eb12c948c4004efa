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
    saved, detected = result.get("profile") or {}, result.get("detected")
    options = [
        f"  {style.paint(option['label'], 'cyan')}\n    {style.paint(option['command'], 'dim')}"
        for option in result.get("options", ())
    ]
    passed_over = [
        (each["command"], f"in {each['working_directory']}".removesuffix("in ."), each["why"])
        for each in result.get("passed_over", ())
    ]
    manner = ", side by side" if saved.get("parallel") else ""
    return text.page(
        result,
        style,
        f"Profile ({saved['source']}{manner})\n{_checks(saved, style)}" if saved.get("checks") else "",
        f"Detected\n{_checks({'checks': detected}, style)}" if detected else "",
        f"Passed over\n{text.table(passed_over)}" if passed_over else "",
        "\n".join(["Choose one", *options]) if options else "",
    )


def _checks(profile: Json, style: Style) -> str:
    def notes(check: Json) -> str:
        timeout = check.get("timeout_seconds") or profile.get("timeout_seconds") or DEFAULT_TIMEOUT
        found = [
            f"in {check['working_directory']}" if "working_directory" in check else "",
            "" if check["required"] else "optional",
            f"at most {clock.duration(timeout)}" if timeout != DEFAULT_TIMEOUT else "",
        ]
        return style.paint(", ".join(filter(None, found)), "dim")

    return text.table([(c["name"], words.one_line(c["command"]), notes(c)) for c in profile["checks"]])


def results(result: Json, style: Style) -> str:
    checks = result.get("checks", [])
    rows = [
        (
            style.state(check["status"]) if "status" in check else "",
            check["name"] + ("" if check["required"] else " (optional)"),
            _time(check["seconds"]) if "seconds" in check else "",
            style.paint(words.one_line(check["command"]), "dim"),
        )
        for check in checks
    ]
    table = text.table([list(filter(None, row)) for row in rows])
    return text.page(result, style, table, *(_failure(check, style) for check in checks if "log" in check))


def _time(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 60 else clock.duration(seconds)


def _failure(check: Json, style: Style) -> str:
    ending = f"exit code {check['exit_code']}" if "exit_code" in check else "timed out"
    lines = [style.paint(f"{check['name']}: {ending}", "bold")]
    lines += [f"  {style.paint('│', 'dim')} {line}".rstrip() for line in check.get("tail", "").splitlines()]
    if "waived" in check:
        lines.append(f"  Waived: {check['waived']}")
    if baseline := check.get("baseline"):
        lines.append(f"  {_BASELINE[baseline['verdict']]}")
        lines += [f"    {age}  {name}" for age in ("new", "old") for name in baseline.get(age, ())]
    return "\n".join([*lines, f"  Full log: {style.paint(check['log'], 'dim')}"])
