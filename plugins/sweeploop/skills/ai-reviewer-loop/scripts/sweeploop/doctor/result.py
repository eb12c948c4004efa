"""What a check of the doctor finds, and how a list of checks is run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from sweeploop import redaction, words
from sweeploop.errors import SweeploopError
from sweeploop.model import Json


class Diagnosis(NamedTuple):
    state: Literal["ok", "warning", "skipped", "failed"]  # failed: nothing works without it
    detail: str
    fix: str = ""


class Probe(NamedTuple):
    name: str
    look: Callable[[], Diagnosis]
    needs: tuple[str, ...] = ()  # the names of earlier probes that it rests on


def ok(detail: str) -> Diagnosis:
    return Diagnosis("ok", detail)


def skipped(detail: str) -> Diagnosis:
    return Diagnosis("skipped", detail)


def warning(detail: str, fix: str) -> Diagnosis:
    return Diagnosis("warning", detail, fix)


def failed(detail: str, fix: str) -> Diagnosis:
    return Diagnosis("failed", detail, fix)


def run(plan: Iterable[Probe], env: Mapping[str, str], all_well: str) -> Json:
    """In order. A probe that rests on a failed one is skipped, so that each fault is reported once."""
    rows: list[Json] = []
    at_fault: dict[str, str] = {}  # by each probe that cannot be relied on, the one to blame
    for probe in plan:
        causes = [at_fault[need] for need in probe.needs if need in at_fault]
        if causes:
            result = skipped(f"Not checked until {causes[0]} is mended.")
            at_fault[probe.name] = causes[0]
        else:
            result = _tried(probe)
        if result.state == "failed":
            at_fault[probe.name] = probe.name
        told = {key: redaction.redact(text, env) for key, text in result._asdict().items() if text}
        rows.append({"name": probe.name, **told})
    return _summary(rows, all_well)


def _tried(probe: Probe) -> Diagnosis:
    try:
        return probe.look()
    except SweeploopError as error:
        return failed(error.problem, error.fix)
    except OSError as error:
        return failed(f"{error}.", "Check its permissions.")


def _summary(rows: list[Json], all_well: str) -> Json:
    failures = [row["name"] for row in rows if row["state"] == "failed"]
    if failures:
        message = f"{words.count(len(failures), 'check')} failed: {words.listing(failures)}."
        return {"status": "failed", "message": message, "checks": rows}
    warnings = sum(row["state"] == "warning" for row in rows)
    if warnings:
        all_well += f", with {words.count(warnings, 'warning')}"
    return {"status": "ok", "message": f"{all_well}.", "checks": rows}
