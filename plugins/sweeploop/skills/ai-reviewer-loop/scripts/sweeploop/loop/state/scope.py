"""The flags that say what a command is about. A run keeps those that it was started with."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.model import SEVERITIES, Json, Severity


class Scope(NamedTuple):
    pr: str | None = None
    repo: str | None = None
    reviewer: list[str] | None = None
    review_trigger_mention: str | None = None
    min_severity: Severity | None = None
    drop_unknown_severity: bool = False
    humans: bool = False
    max_rereview_requests: int | None = None
    ignore_check: list[str] | None = None

    @classmethod
    def of(cls, args: object) -> Scope:
        """From parsed arguments, which need not have every flag."""
        return cls(**{name: getattr(args, name) for name in cls._fields if hasattr(args, name)})

    def given(self) -> Json:
        return {name: value for name, value in self._asdict().items() if value is not None and value is not False}

    def options(self) -> Json:
        """What a run keeps."""
        return self._replace(pr=None, repo=None).given()

    def over(self, options: Json) -> Scope:
        """These flags replace a run's, except that ignored checks add up."""
        kept = {name: value for name, value in options.items() if name in self._fields}
        ignored = dict.fromkeys([*kept.get("ignore_check", ()), *(self.ignore_check or ())])
        return Scope(**{**kept, **self.given(), "ignore_check": list(ignored) or None})

    def flags(self) -> list[str]:
        """As a command line, so that a suggested command is about the same thing."""
        words: list[str] = []
        for name, value in self.given().items():
            flag = f"--{name.replace('_', '-')}"
            if value is True:
                words.append(flag)
            elif isinstance(value, list):
                for item in value:
                    words += [flag, item]
            else:
                words += [flag, str(value)]
        return words

    def hides(self, severity: Severity) -> str | None:
        """The reason why a finding of this severity is left out, if it is."""
        if severity == "unknown":
            if self.drop_unknown_severity:
                return "unknown_severity"
        elif self.min_severity and SEVERITIES.index(severity) > SEVERITIES.index(self.min_severity):
            return "below_min_severity"
        return None
