"""How the panel's verbs say what to do next, and how they say no."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sweeploop.errors import SweeploopError
from sweeploop.ledger.panel import Trouble
from sweeploop.model import Json

PanelAction = Literal["doctor", "up", "resume", "pickup", "preview", "ask_user"]


class PanelStep(NamedTuple):
    action: PanelAction
    reason: str
    command: str

    def as_json(self) -> Json:
        return self._asdict()


class Hold(SweeploopError):
    """A guard says no, or the user must decide. Nothing failed."""

    exit_code = 1

    def as_refusal(self) -> Json:
        status = "capped" if self.code == "capped" else "refused"
        return {"status": status, "message": self.message, "reason": self.code, "fix": self.fix}


def trouble(error: SweeploopError) -> Trouble:
    return {"code": error.code, "message": error.message, "fix": error.fix}


def explained(error: Exception) -> SweeploopError:
    """The watcher and the dashboard outlive any one failure, foreseen or not."""
    if isinstance(error, SweeploopError):
        return error
    message = f"{type(error).__name__}: {error}"
    return SweeploopError("internal_error", message, "Try again. If it persists, report it.")
