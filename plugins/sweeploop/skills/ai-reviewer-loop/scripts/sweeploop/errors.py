"""Failures that a user can act on: a stable code, what happened, and the way forward."""

from __future__ import annotations

from typing import Any, Literal


class SweeploopError(Exception):
    exit_code = 3

    def __init__(
        self,
        code: str,
        problem: str,
        fix: str,
        *,
        nothing_was: Literal["changed", "posted"] | None = None,
    ) -> None:
        """`nothing_was` ends the message with an assurance, such as "Nothing was posted."."""
        self.code, self._problem, self.message, self.fix = code, problem, problem, fix
        if nothing_was:
            self.message += f" Nothing was {nothing_was}."
        super().__init__(self.message)

    @property
    def problem(self) -> str:
        """The message less its assurance, for those who report it beside other things."""
        return self._problem

    def as_json(self) -> dict[str, Any]:
        """`exit_code` is there so that the next script of a pipe can end the same way."""
        error = {"code": self.code, "message": self.message, "fix": self.fix, "exit_code": self.exit_code}
        return {"status": "error", "message": self.message, "error": error}


class UsageError(SweeploopError):
    """Bad usage, input or configuration."""

    exit_code = 2


class ServiceError(SweeploopError):
    """GitHub, git or an agent failed."""


def passed_on(result: dict[str, Any]) -> SweeploopError:
    """The failure that an earlier script of the pipe printed."""
    fields = result.get("error")
    if not isinstance(fields, dict):
        fields = {}
    code = str(fields.get("code", "earlier_step_failed"))
    is_usage = code.startswith(("bad_", "no_"))
    if "exit_code" in fields:
        is_usage = fields["exit_code"] == UsageError.exit_code
    kind = UsageError if is_usage else ServiceError
    return kind(
        code,
        str(fields.get("message", "An earlier command of the pipe failed.")),
        str(fields.get("fix", "Run that command alone to see why.")),
    )


def unwritable(path: object, cause: object) -> UsageError:
    return UsageError(
        "not_writable",
        f"Cannot write {path}: {cause}.",
        "In a sandbox (Codex's, or Claude's when enabled), run the command again with escalated permissions. "
        "Otherwise check that folder's permissions and free space.",
    )
