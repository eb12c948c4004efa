"""The one next step, which every script of the loop prints as `next`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Optional

from sweeploop.model import Json

Action = Literal[
    "choose_reviewer",
    "choose_profile",
    "fix",
    "fix_ci",
    "verify",
    "commit",
    "push",
    "answer",
    "request",
    "wait",
    "ask_user",
    "finish",
]

# Why a step was chosen, where code has to tell two steps with one action apart.
Cause = Literal["tests_weakened"]


class Option(NamedTuple):
    """One of the user's choices."""

    text: str
    restart_with: str = ""  # flags with which the run is started again, to take this option

    def worded(self, start_command: str) -> str:
        if self.restart_with:
            return f"{self.text}: {start_command} {self.restart_with}"
        return self.text


class Step(NamedTuple):
    action: Action
    reason: str
    command: str = ""  # of `ask_user`, the one that ends the run
    options: tuple[Option, ...] = ()
    cause: Optional[Cause] = None
    details: Mapping[str, object] = {}  # further keys of the JSON, such as `findings` or `checks`

    def as_json(self, start_command: str = "loop_status --start") -> Json:
        options = [option.worded(start_command) for option in self.options]
        if self.action == "ask_user" and self.command:
            options.append("Stop here: run the command.")
        fields = {"action": self.action, "reason": self.reason, "command": self.command, "options": options}
        return {key: value for key, value in {**fields, **self.details}.items() if value}
