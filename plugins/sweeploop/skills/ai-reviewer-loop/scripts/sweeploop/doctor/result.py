"""What one check of the doctor finds."""

from __future__ import annotations

from typing import NamedTuple


class Result(NamedTuple):
    state: str  # ok, warning, skipped, or failed if the loop cannot work without it
    detail: str
    fix: str = ""


def ok(detail: str) -> Result:
    return Result("ok", detail)


def skipped(detail: str) -> Result:
    return Result("skipped", detail)


def warning(detail: str, fix: str) -> Result:
    return Result("warning", detail, fix)


def failed(detail: str, fix: str) -> Result:
    return Result("failed", detail, fix)
